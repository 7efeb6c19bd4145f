// Calls to the server. Paths are relative, so the console works under any folder of a proxy.

import { openDialog, toast } from './dialog.js';
import { query } from './format.js';
import { Refusal, refusalOf, sentence } from './refusals.js';

const PATIENCE_MS = 60000;

/** For this long, asking for an unanswered change again means a retry, and not a second one. */
const RETRY_MS = 600000;
const UNANSWERED = 'unanswered';

/** The window gets this event after anything was sent, so that the page can catch up. */
export const CHANGED = 'changed';

/** @type {Promise<unknown> | null} */
let signingIn = null;

/** @param {string} path @param {object} [body] With one, it is a POST. */
async function callOnce(path, body) {
  const post = body && {
    method: 'POST', headers: { 'X-Headcount-Console': '1' }, body: JSON.stringify(body),
  };
  let response, answer;
  try {
    response = await fetch(path, post ?? { signal: AbortSignal.timeout(PATIENCE_MS) });
    answer = await response.json();
  } catch {
    throw new Refusal('The console cannot be reached. Check your connection.');
  }
  if (!response.ok) throw new Refusal(sentence(answer.message), { httpStatus: response.status });
  return answer;
}

/** Asks for the password over the page, so that a half-filled form is not lost. */
async function signInAgain() {
  const isSignedIn = await openDialog({
    title: 'Sign in again',
    intro: 'Your sign-in has run out, or the console was restarted.',
    action: 'Sign in',
    fields: [{ name: 'password', label: 'Password', type: 'password' }],
    submit: async (values) => {
      await callOnce('login', { password: values.text('password') });
    },
  });
  if (isSignedIn) signingIn = null;
  else location.reload();
}

/** @param {string} path @param {object} [body] */
export async function call(path, body) {
  try {
    return await callOnce(path, body);
  } catch (error) {
    if (!(error instanceof Refusal) || error.httpStatus !== 401) throw error;
    await (signingIn ??= signInAgain());
    return callOnce(path, body);
  }
}

/**
 * @template {keyof Answers} Path
 * @param {Path} path
 * @param {Parameters<typeof query>[0]} values
 * @returns {Promise<Answers[Path]>}
 */
export const get = (path, values = {}) => call(`api/${path}${query(values)}`);

/** @param {string} event @returns {Promise<EventDetails>} */
export async function getEvent(event) {
  const { events, options } = await get('event', { event });
  return { ...events[0], options };
}

/** @param {string} event @param {string} name @returns {Promise<Registration>} */
export async function getRegistration(event, name) {
  const { rows, ...more } = await get('registration', { event, name });
  return { ...rows[0], ...more, event };
}

function newId() {
  const bytes = [...crypto.getRandomValues(new Uint8Array(16))];
  return `console-${bytes.map((byte) => byte.toString(16).padStart(2, '0')).join('')}`;
}

/**
 * Has the daemon decide a request, and throws a Refusal unless it succeeds. Until its reply has
 * come, the same request keeps the same id, even across a reload, and so takes effect once.
 * @param {{op: string} & Record<string, unknown>} request
 * @returns {Promise<Reply>}
 */
export async function send(request) {
  const text = JSON.stringify(request);
  const earlier = JSON.parse(sessionStorage.getItem(UNANSWERED) ?? '{}');
  const isRetry = earlier.text === text && Date.now() < earlier.untilMs;
  const id = isRetry ? earlier.id : newId();
  sessionStorage.setItem(UNANSWERED, JSON.stringify({ text, id, untilMs: Date.now() + RETRY_MS }));
  /** @type {Reply} */
  const reply = await call('api/change', { id, ...request }).catch((error) => {
    if (isRetry || !error.httpStatus || error.httpStatus === 504) {
      throw new Refusal(`No answer came, so this may or may not have been done. ${error.message} ` +
        'It is safe to try again now: it takes effect only once.');
    }
    sessionStorage.removeItem(UNANSWERED);
    throw new Refusal(`Nothing was changed. ${error.message}`);
  });
  sessionStorage.removeItem(UNANSWERED);
  dispatchEvent(new Event(CHANGED));
  if (reply.message) throw refusalOf(reply, text.includes('"only_if":'));
  // The user may have meant a second one, such as another delivery of the same size.
  if (isRetry && reply.replayed) {
    toast('Your earlier try had worked, so it was done only once.', 'warn');
  }
  return reply;
}

/** The members of a request that applies to a registration only while it is as the user saw it.
 * @param {string} event @param {RegistrationRow} seen */
export function guarded(event, seen) {
  const { name, status, user, quantity, redeemed, options } = seen;
  return {
    event,
    registration: name,
    only_if: { state: status, user, quantity, redeemed, options: JSON.parse(options ?? '[]') },
  };
}
