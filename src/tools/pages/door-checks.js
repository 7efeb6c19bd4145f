// What happens to a typed or scanned name at the door.

import { get, getRegistration, guarded, send } from './api.js';
import { count, moment, names, number } from './format.js';
import { Refusal } from './refusals.js';
import { stateWords } from './states.js';

const MOST_CHOICES = 8;

/**
 * @typedef {object} Outcome
 * @property {'good' | 'warn' | 'bad' | 'info'} tone
 * @property {string} title
 * @property {(string | false | null | undefined)[]} lines
 * @property {string} [registration]
 * @property {RegistrationRow[]} [choices] Where a name fits several, or only in part.
 * @property {() => Promise<Outcome>} [undo]
 */

/** @type {Record<string, string>} */
const ADVICE = {
  held: 'It is on hold, and was not confirmed.',
  waiting: 'It is still waiting for a place.',
  entered: 'It is only a lottery entry.',
  cancelled: 'It was cancelled.',
  expired: 'It was on hold, and ran out.',
};

/** @param {Registration} it */
const describe = (it) => [
  it.user ?? it.name,
  [...names(it.options), it.seats.map(({ name }) => name).join(', ')].filter(Boolean).join(' · '),
];

/** @param {Registration} it @param {number} quantity @returns {() => Promise<Outcome>} */
function undoer(it, quantity) {
  return async () => {
    await send({ op: 'unredeem', ...guarded(it.event, it), quantity });
    return { tone: 'info', title: 'Check-in undone', lines: describe(it), registration: it.name };
  };
}

/** @param {Registration} it @param {number | null} asked @returns {Outcome | null} */
function refuse(it, asked) {
  const left = it.quantity - it.redeemed;
  const about = (/** @type {string | undefined} */ line) =>
    ({ lines: [...describe(it), line], registration: it.name });
  if (it.status !== 'confirmed') {
    return { tone: 'bad', title: 'Not valid', ...about(ADVICE[it.status]) };
  }
  if (left <= 0) {
    return {
      tone: 'warn', title: 'Already checked in', undo: undoer(it, it.redeemed),
      ...about(it.redeemed_at ? `At ${moment(it.redeemed_at)}` : undefined),
    };
  }
  return (asked ?? 0) <= left ? null : {
    tone: 'warn', title: `Only ${number(left)} left`,
    ...about('Nobody was checked in. Ask for fewer places.'),
  };
}

/** @param {string} event @param {string} name
 * @param {number | null} asked All that are left, if null.
 * @returns {Promise<Outcome>} */
export async function checkIn(event, name, asked) {
  const it = await getRegistration(event, name);
  const refusal = refuse(it, asked);
  if (refusal) return refusal;
  const quantity = asked ?? it.quantity - it.redeemed;
  try {
    await send({ op: 'redeem', ...guarded(event, it), quantity });
  } catch (error) {
    // Another door was quicker, perhaps.
    const later = error instanceof Refusal && error.reply &&
      refuse(await getRegistration(event, name), asked);
    if (!later) throw error;
    return later;
  }
  const now = { ...it, redeemed: it.redeemed + quantity };
  return {
    tone: 'good',
    title: it.quantity === 1 ? 'Let in' : `Let in ${number(quantity)}`,
    lines: [...describe(it),
      now.redeemed < it.quantity && `${count(it.quantity - now.redeemed, 'place')} still to come`],
    registration: name,
    undo: undoer(now, quantity),
  };
}

/** @param {string} event @param {CodeRow} row @returns {Promise<Outcome>} */
async function useCode(event, { code, status, registration, redeemed_at: usedMs }) {
  const about = { lines: [code], registration: registration ?? undefined };
  const undo = async () => {
    await send({ op: 'unredeem', event, code });
    return /** @type {Outcome} */ ({ tone: 'info', title: 'Good to use again', ...about });
  };
  if (status === 'redeemed') {
    const lines = [code, usedMs !== null && `At ${moment(usedMs)}`];
    return { tone: 'warn', title: 'Already used', ...about, lines, undo };
  }
  if (status !== 'issued' && status !== 'free') {
    return { tone: 'bad', title: 'Not valid', ...about, lines: [code, stateWords(status)] };
  }
  await send({ op: 'redeem', event, code });
  return { tone: 'good', title: 'Code accepted', ...about, undo };
}

/** Only a registration's own name or a code checks in at once. A person's name gives a choice.
 * @param {EventDetails} event @param {string} text @param {number | null} asked
 * @returns {Promise<Outcome>} */
export async function scan({ name: event, codes }, text, asked) {
  const [code] = codes ? (await get('codes', { event, search: text })).rows : [];
  if (code) return useCode(event, code);
  try {
    return await checkIn(event, text, asked);
  } catch (error) {
    if (!(error instanceof Refusal) || error.httpStatus !== 404) throw error;
  }
  const { exact = [], rows, unsearched } = await get('registrations', { event, search: text });
  const found = exact.length ? exact : rows;
  if (!found.length) {
    const advice = unsearched ? 'Try their whole name or address.' : 'Try a part of their name.';
    return { tone: 'bad', title: 'Not found', lines: [text, advice] };
  }
  found.sort((a, b) => Number(b.status === 'confirmed') - Number(a.status === 'confirmed'));
  return {
    tone: 'info',
    title: found.length === 1 ? 'Is this them?' : 'Which one?',
    lines: [found.length > MOST_CHOICES && 'Not listed? Try a fuller name.'],
    choices: found.slice(0, MOST_CHOICES),
  };
}
