// One request to the server. Paths are relative, so the console works under any folder of a proxy.

import { Refusal, sentence } from './refusals.js';

/** Longer than the server waits for the daemon. */
const PATIENCE_MS = 20000;

/**
 * Throws a Refusal unless the server says yes. One without an `httpStatus` means that no answer of
 * the console's came back.
 * @template T
 * @param {string} path @param {object} body
 * @param {number} timeoutMs Or Infinity.
 * @param {(response: Response) => Promise<T>} read
 */
export async function post(path, body, timeoutMs = PATIENCE_MS, read = (answer) => answer.json()) {
  let response, message;
  try {
    response = await fetch(path, {
      method: 'POST',
      headers: { 'X-Headcount-Console': '1' },
      body: JSON.stringify(body),
      signal: timeoutMs === Infinity ? null : AbortSignal.timeout(timeoutMs),
    });
    if (response.ok) return await read(response);
    message = sentence((await response.json()).message);
  } catch {
    throw new Refusal('The console cannot be reached. Check your connection.');
  }
  throw new Refusal(message, { httpStatus: response.status });
}
