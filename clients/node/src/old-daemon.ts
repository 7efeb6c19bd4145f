/** Tells a mistake from a word that this client knows and the daemon does not know yet. */
import type { AnyReply } from './replies';
import type { Request } from './requests';
import { WORDS } from './vocabulary';

export const TOO_OLD = 'The headcount daemon is too old for ';

const knows = (place = '', word = '') => WORDS[place]?.includes(word);

function findNovelty(request: Request, { message = '', field, step }: AnyReply) {
  const refused = step && 'steps' in request ? request.steps[step - 1] : request;
  // The message lists the words that the daemon takes.
  const isNew = (place: string, word = '') =>
    knows(place, word) && !message.split(/\W+/).includes(word);

  const op = /^\w+ is not a field of (\w+)/.exec(message)?.[1];
  if (knows(op, field)) return `the field ${field} of ${op}`;
  if (message.startsWith('op must be') && isNew(step ? 'step' : 'op', refused?.op)) {
    return `the op ${refused?.op}${step ? ' as a step' : ''}`;
  }
  const condition = /^only_if (\w+) is neither/.exec(message)?.[1];
  if (knows('only_if', condition)) return `${condition} in only_if`;
  if (!(message.startsWith('override must be') && refused && 'override' in refused)) return;
  const rule = [refused.override].flat().find((word) => isNew('override', word));
  return rule && `the override ${rule}`;
}

/** The same reply, with a plainer message if the daemon's age is its cause. */
export function explainAge(request: Request, reply: AnyReply): AnyReply {
  const novelty = reply.status === 'invalid' && findNovelty(request, reply);
  if (!novelty) return reply;
  return { ...reply, message: `${TOO_OLD}${novelty}. Upgrade it to this client's version.` };
}
