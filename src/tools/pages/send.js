// The one way in which a form sends a change.
//
// A change is noted in the tab's storage before it is sent, and the note goes when its reply comes.
// If none comes, the change is unsettled: it may or may not have been made. No other change is sent
// until the server has found out which, and if it was made, until the user has seen that too.

import { CHANGED, call, newId } from './api.js';
import { find, h, update } from './dom.js';
import { moment } from './format.js';
import { Refusal, reasonOf, refusalOf } from './refusals.js';
import { describeChange } from './words.js';

/** @typedef {{request: Change, atMs: number, wasMade?: boolean}} Note */

const KEY = `unsettled ${location.pathname}`;
const RETRY_MS = 2000;
const NOT_SENT_STATUSES = [400, 401, 403, 413, 421, 503];

/** Changes and settlements take turns. @type {Promise<unknown>} */
let lastTurn = Promise.resolve();

/** @template T @param {() => Promise<T>} act */
function inTurn(act) {
  const result = lastTurn.then(act);
  lastTurn = result.catch(() => {});
  return result;
}

/** @returns {Note | null} */
const readNote = () => JSON.parse(sessionStorage.getItem(KEY) ?? 'null');

/** @param {Note} note */
const writeNote = (note) => sessionStorage.setItem(KEY, JSON.stringify(note));

function dropNote() {
  sessionStorage.removeItem(KEY);
  showNote();
}

function showNote() {
  const note = readNote();
  const title = note?.wasMade === undefined ? 'Finding out whether your earlier change was made'
    : `Your earlier change was ${note.wasMade ? 'made' : 'not made'}`;
  update(find('#unsettled'), note && h('p', {}, h('strong', {}, `${title}. `),
    h('bdi', {}, `${describeChange(note.request)}, sent at ${moment(note.atMs)}. `),
    note.wasMade !== undefined && h('button', { onclick: dropNote }, 'Understood')));
}

async function settle() {
  const note = readNote();
  if (!note || note.wasMade !== undefined) return;
  /** @type {Reply} */
  const reply = await call('api/settle', note.request);
  writeNote({ ...note, wasMade: !reply.message });
  showNote();
  dispatchEvent(new Event(CHANGED));
}

/** Goes on trying until there is an answer. */
export function settleInBackground() {
  showNote();
  inTurn(settle).catch(() => setTimeout(settleInBackground, RETRY_MS));
}

async function refuseUnlessSettled() {
  await settle().catch((error) => {
    throw new Refusal('This was not sent, because it is not yet known whether your earlier ' +
      `change was made. ${reasonOf(error)}`);
  });
  if (readNote()?.wasMade) {
    throw new Refusal('Your earlier change was made, so this one was not sent. ' +
      'See the top of the page.', { endsForm: true });
  }
  dropNote();
}

/** Whether the server itself has said that it did not pass a change on. @param {unknown} error */
const wasNotSent = (error) =>
  error instanceof Refusal && NOT_SENT_STATUSES.includes(error.httpStatus ?? 0);

/** Has the daemon decide a change, and throws a Refusal unless it succeeds.
 * @param {Change} change @returns {Promise<Reply>} */
export const send = (change) => inTurn(async () => {
  await refuseUnlessSettled();
  const request = { id: newId(), ...change };
  writeNote({ request, atMs: Date.now() });
  /** @type {Reply} */
  const reply = await call('api/change', request).catch((error) => {
    if (wasNotSent(error)) {
      dropNote();
      throw new Refusal(`Nothing was changed. ${error.message}`);
    }
    settleInBackground();
    throw new Refusal(`No answer came, so this may or may not have been done. ${error.message} ` +
      'The page finds that out before it sends anything else.');
  });
  dropNote();
  dispatchEvent(new Event(CHANGED));
  if (reply.message) throw refusalOf(reply, change);
  return reply;
});
