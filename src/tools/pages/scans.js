// The door's scans, kept in the browser until each has an answer.
//
// A scan is stored before anything is asked. It is then looked up, which gives either its outcome
// or a request. That request is stored too, and sent under the scan's id until a reply comes, so it
// takes effect once. The scan gets a new id only after a refusal, when the old id can do nothing
// more. Every tab works on every scan, and drops its result if another tab has stored one first.

import { call, newId } from './api.js';
import { plan } from './door-checks.js';
import { Refusal, reasonOf, refusalOf } from './refusals.js';
import { SIGNED_IN } from './sign-in.js';

/** The window gets this event when a scan has changed. Its `detail` is the scan, if this tab has
 * just found its outcome. */
export const SCANS_CHANGED = 'scans-changed';

const KEY_START = `scan ${location.pathname} `;
const KEPT_MS = 12 * 3600 * 1000;
const KEPT_SCANS = 1000;
const FIRST_TIMEOUT_MS = 3000;
const LONGEST_TIMEOUT_MS = 20000;
const RETRY_PAUSE_MS = 1000;

/** A browser opens only six connections to a host. The others are left for new scans. */
const MOST_RETRIES_AT_ONCE = 3;

/** A refusal mostly means that another door was quicker. A new look-up says that more clearly. */
const MOST_REFUSALS = 3;

/** A copy of what is stored, by key. @type {Map<string, Scan>} */
const scans = new Map();

/** @type {Map<string, {isBusy: boolean, failures: number, dueMs: number, reason: string}>} */
const tries = new Map();

/** @param {string} key */
function load(key) {
  const text = localStorage.getItem(key);
  if (text) scans.set(key, JSON.parse(text));
  else scans.delete(key);
  return text;
}

/** @param {Scan} [answered] */
const announce = (answered) => dispatchEvent(new CustomEvent(SCANS_CHANGED, { detail: answered }));

/** Stores changes to a scan, unless it has changed since it was read. Returns whether it did.
 * @param {Scan} scan @param {Partial<Scan>} changes */
export function revise(scan, changes) {
  const isCurrent = load(scan.key) === JSON.stringify(scan);
  if (isCurrent) {
    localStorage.setItem(scan.key, JSON.stringify({ ...scan, ...changes }));
    load(scan.key);
  }
  announce(isCurrent && changes.outcome ? scans.get(scan.key) : undefined);
  queueMicrotask(startTries);
  return isCurrent;
}

/** Oldest first. */
export const allScans = () => [...scans.values()].sort((a, b) => a.atMs - b.atMs);

/** Why the scans that are waiting have no answer yet, if that is known. */
export const delayReason = () => [...tries.values()].find((state) => state.reason)?.reason;

/** @param {(scan: Scan, index: number, all: Scan[]) => unknown} isForgotten */
function forget(isForgotten) {
  for (const { key } of allScans().filter(isForgotten)) {
    localStorage.removeItem(key);
    scans.delete(key);
  }
  announce();
}

export const forgetAnsweredScans = () => forget((scan) => scan.outcome);

/** A refusal that nobody has dismissed is not pushed out by newer scans. */
const forgetOldScans = () => forget(({ outcome, atMs, isDismissed }, index, all) => outcome &&
  (atMs < Date.now() - KEPT_MS ||
    (index < all.length - KEPT_SCANS && (isDismissed || outcome.tone === 'good'))));

/** Throws if the browser will not store it.
 * @param {Pick<Scan, 'event' | 'text' | 'asked' | 'acceptsNames' | 'holder' | 'undoes'>} given */
export function addScan(given) {
  const id = newId();
  const key = KEY_START + id;
  const atMs = Math.max(Date.now(), (allScans().at(-1)?.atMs ?? 0) + 1);
  localStorage.setItem(key, JSON.stringify({ ...given, key, id, atMs, refusals: 0 }));
  load(key);
  startTries();
  return key;
}

/** @param {Scan} scan @param {string} reason @returns {Partial<Scan>} */
const failed = (scan, reason) =>
  ({ outcome: { tone: 'bad', title: 'That did not work', lines: [scan.text, reason] } });

/** @param {Scan} scan @param {number} timeoutMs @returns {Promise<Partial<Scan>>} */
async function takeStep(scan, timeoutMs) {
  if (!scan.planned) {
    const { request, outcome } = scan.undoes ?? await plan(scan, timeoutMs);
    return request ? { planned: { request, outcome } } : { outcome };
  }
  const { request, outcome } = scan.planned;
  /** @type {Reply} */
  const reply = await call('api/change', { id: scan.id, ...request }, timeoutMs);
  if (!reply.message) return { outcome, planned: undefined };
  const refusals = scan.refusals + Number(reply.status !== 'too_late');
  return refusals < MOST_REFUSALS ? { id: newId(), planned: undefined, refusals }
    : failed(scan, refusalOf(reply, request).message);
}

/** Whether asking again would get the same answer. @param {unknown} error */
const isLasting = (error) => error instanceof Refusal &&
  (error.reply ? error.reply.status !== 'too_late'
    : [400, 403, 404].includes(error.httpStatus ?? 0));

/** @param {Scan} scan @param {number} failures */
async function tryScan(scan, failures) {
  tries.set(scan.key, { reason: '', dueMs: 0, ...tries.get(scan.key), isBusy: true, failures });
  try {
    const timeoutMs = Math.min(FIRST_TIMEOUT_MS * (failures + 1), LONGEST_TIMEOUT_MS);
    const changes = await takeStep(scan, timeoutMs).catch((error) => {
      if (!isLasting(error)) throw error;
      return failed(scan, reasonOf(error));
    });
    tries.delete(scan.key);
    revise(scan, changes);
  } catch (error) {
    tries.set(scan.key, {
      isBusy: false, failures: failures + 1, dueMs: Date.now() + RETRY_PAUSE_MS,
      reason: reasonOf(error),
    });
    announce();
  }
}

function startTries() {
  const waiting = allScans().filter((scan) => !scan.outcome);
  for (const key of tries.keys()) {
    if (!waiting.some((scan) => scan.key === key)) tries.delete(key);
  }
  let room = MOST_RETRIES_AT_ONCE - [...tries.values()].filter((state) => state.isBusy).length;
  const dueMs = (/** @type {Scan} */ scan) => tries.get(scan.key)?.dueMs ?? 0;
  for (const scan of waiting.sort((a, b) => dueMs(a) - dueMs(b))) {
    const { isBusy = false, failures = 0 } = tries.get(scan.key) ?? {};
    const isNew = !failures && scan.atMs > Date.now() - FIRST_TIMEOUT_MS;
    if (isBusy || dueMs(scan) > Date.now() || (!isNew && room-- <= 0)) continue;
    tryScan(scan, failures);
  }
}

/** Takes up the stored scans, and goes on for as long as the window is open, on any page. */
export function watchScans() {
  Object.keys(localStorage).filter((key) => key.startsWith(KEY_START)).forEach(load);
  addEventListener('storage', ({ key }) => {
    if (!key?.startsWith(KEY_START)) return;
    load(key);
    announce();
  });
  // A password manager types as fast as a scanner, so the password may have been taken for a scan.
  addEventListener(SIGNED_IN, (event) => forget((scan) =>
    event instanceof CustomEvent && scan.text === event.detail.trim()));
  forgetOldScans();
  setInterval(forgetOldScans, 60000);
  setInterval(startTries, RETRY_PAUSE_MS / 2);
  startTries();
}
