// Questions to the server. Changes are in send.js.

import { h } from './dom.js';
import { post } from './post.js';
import { Refusal, refusalOf, sentence } from './refusals.js';
import { signIn } from './sign-in.js';

/** The window gets this event after any change, so that the page can catch up. */
export const CHANGED = 'changed';

/** A download ends with a NUL byte and the server's word on how it went. */
const LONGEST_ENDING_BYTES = 2048;

/** As post(), but it has the user sign in when that is needed. @type {typeof post} */
export async function call(...parts) {
  try {
    return await post(...parts);
  } catch (error) {
    if (!(error instanceof Refusal) || error.httpStatus !== 401) throw error;
    await signIn();
    return post(...parts);
  }
}

/**
 * @template {keyof Answers} Path
 * @param {Path} path @param {Record<string, string | undefined>} values @param {number} [timeoutMs]
 * @returns {Promise<Answers[Path]>}
 */
export const get = (path, values = {}, timeoutMs) => call(`api/${path}`, values, timeoutMs);

/** @param {string} event @param {number} [timeoutMs] @returns {Promise<EventDetails>} */
export async function getEvent(event, timeoutMs) {
  const { events, options } = await get('event', { event }, timeoutMs);
  return { ...events[0], options, read_at: Date.now() };
}

/** @param {string} event @param {string} name @param {number} [timeoutMs]
 * @returns {Promise<Registration>} */
export async function getRegistration(event, name, timeoutMs) {
  const { rows, ...more } = await get('registration', { event, name }, timeoutMs);
  return { ...rows[0], ...more };
}

export function newId() {
  const bytes = [...crypto.getRandomValues(new Uint8Array(16))];
  return `console-${bytes.map((byte) => byte.toString(16).padStart(2, '0')).join('')}`;
}

/** Has the daemon answer a request that only reads, and throws if it refuses.
 * @param {Change} request @param {number} [timeoutMs] */
export async function ask(request, timeoutMs) {
  /** @type {Reply} */
  const reply = await call('api/ask', { id: newId(), ...request }, timeoutMs);
  if (reply.message) throw refusalOf(reply, request);
  return reply;
}

/** Saves a file, but only if all of it has come.
 * @param {string} path @param {Record<string, string>} values @param {string} fileName */
export async function download(path, values, fileName) {
  const blob = await call(`download/${path}`, values, Infinity, (response) => response.blob());
  const tail = new Uint8Array(await blob.slice(-LONGEST_ENDING_BYTES).arrayBuffer());
  const nul = tail.indexOf(0);
  const ending = nul < 0 ? 'it was cut short' : new TextDecoder().decode(tail.slice(nul + 1));
  if (ending !== 'ok') throw new Refusal(sentence(ending));
  const href = URL.createObjectURL(blob.slice(0, nul - tail.length));
  h('a', { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
