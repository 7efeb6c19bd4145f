// A registration's ticket, as a QR code that can be printed.

import { ask, get } from './api.js';
import { h, svg } from './dom.js';
import { count, names } from './format.js';
import { liveAtOnce } from './live.js';
import { card, changeButton } from './parts.js';
import { replaceTicket } from './registration-forms.js';
import { wordsFor } from './words.js';

/** A scanner needs this many empty modules around a code. */
const MARGIN = 4;

/** @param {string[]} rows */
function drawCode(rows) {
  const size = rows.length + 2 * MARGIN;
  const squares = rows.flatMap((row, y) =>
    [...row].map((module, x) => (module === '#' ? `M${x + MARGIN} ${y + MARGIN}h1v1h-1z` : '')));
  return svg('svg', { viewBox: `0 0 ${size} ${size}`, role: 'img', 'aria-label': 'QR code' },
    svg('path', { d: squares.join('') }));
}

/** @param {Registration} it */
async function loadTicket(it) {
  if (it.status !== 'confirmed') return null;
  const { ticket, user } =
    await ask({ op: 'get_registration', event: it.event, registration: it.name });
  if (!ticket) return null;
  return { it, ticket, user, ...await get('barcode', { name: ticket }) };
}

/** @param {Awaited<ReturnType<typeof loadTicket>>} loaded */
function drawTicket(loaded) {
  if (!loaded) return null;
  const { it, ticket, user, rows } = loaded;
  const lines = [user, count(it.quantity, wordsFor(it).unit), names(it.options).join(', '),
    it.seats.map(({ name }) => name).join(', ')];
  return card(it.is_goods ? 'Ticket for collecting it' : 'Ticket', [
    h('button', { type: 'button', onclick: () => print() }, 'Print the ticket'),
    changeButton('Replace the ticket', () => replaceTicket(it)),
  ], h('div', { class: 'ticket' }, drawCode(rows),
    h('div', {}, h('strong', {}, h('bdi', {}, it.event)),
      lines.map((line) => line && h('p', {}, h('bdi', {}, line))), h('code', {}, ticket))));
}

/** Only the daemon can tell a ticket, so the rest of the page does not wait for this part.
 * @param {Page} page @param {() => Promise<Registration>} loadRegistration */
export const liveTicket = (page, loadRegistration) => liveAtOnce(page, {
  load: async () => loadTicket(await loadRegistration()), render: drawTicket, pauseMs: 5000,
});
