// The tabs that list an event's rows, a page at a time.

import { get } from './api.js';
import { h } from './dom.js';
import { addCodes } from './event-forms.js';
import { limit, moment, names, number } from './format.js';
import { live } from './live.js';
import {
  PAGE_ROWS, actingButton, card, changeButton, empty, filter, note, pager, personLink,
  registrationLink, searchBox, searchCard, table,
} from './parts.js';
import { admit } from './registration-forms.js';
import { restock } from './stock.js';
import {
  capital, changeWords, registrationBadge, stateBadge, stateWords, wordsFor,
} from './words.js';

/** @typedef {import('./event.js').EventPage} EventPage */

/** @param {EventDetails} event */
const stateFilters = (event) => [
  ['', 'Every state'],
  ...['confirmed', 'held', 'waiting', 'entered', 'cancelled', 'expired']
    .map((state) => [state, stateWords(state)]),
  ['checked_in', capital(wordsFor(event).used)],
  ['not_checked_in', wordsFor(event).unused],
];

/**
 * @template {keyof Answers} Path
 * @param {EventPage} eventPage
 * @param {Path} path
 * @param {(answer: Answers[Path]) => import('./dom.js').Child} render
 */
function liveList({ page, name, version }, path, render) {
  const load = () => get(path, { ...Object.fromEntries(page.params), event: name });
  return live(page, { load, render, version, holdsStill: true });
}

/** @param {EventPage} eventPage @param {Answers['registrations']} answer */
function drawRegistrations({ page, name, current }, { rows, exact = [], unsearched }) {
  const exactNames = new Set(exact.map((row) => row.name));
  const shown = [...exact, ...rows.slice(0, PAGE_ROWS).filter((row) => !exactNames.has(row.name))];
  const next = rows[PAGE_ROWS]?.from;
  const isFiltered = ['search', 'status', 'option'].some((key) => page.params.get(key));
  const nothing = page.params.get('from') ? 'There are no older ones. Earlier pages had the rest.'
    : isFiltered ? 'No registration matches. Try fewer letters, or no filter.'
      : 'Nobody has registered yet. Registrations will show here as they are made.';
  return [
    shown.length ? table([
      ['Registration', (row) => registrationLink(name, row.name), 'main'],
      ['State', (row) => registrationBadge({ ...current(), ...row }), 'bare'],
      ['Person', (row) => personLink(row.user)],
      current().options.length > 0 && ['Options', (row) => names(row.options).join(', ')],
      [wordsFor(current()).units, (row) => number(row.quantity), 'number'],
      ['Made', (row) => moment(row.created_at), 'time'],
    ], shown) : !unsearched && empty(nothing),
    !next && Boolean(unsearched) && note('Older registrations have not been looked through yet. ' +
      'A whole name, person, seat or code is found however old it is.'),
    pager(page, next ?? unsearched, next ? 'Older' : 'Look through older ones'),
  ];
}

/** @param {EventPage} eventPage */
export async function registrationsTab(eventPage) {
  const { page, current } = eventPage;
  const { element, refresh } = await liveList(eventPage, 'registrations',
    (answer) => drawRegistrations(eventPage, answer));
  const options = current().options.map(({ name }) => [name, name]);
  const extra = current().seats ? 'seat' : current().codes ? 'code' : 'detail';
  return searchCard(searchBox(page, `Search by person, registration or ${extra}`, refresh), [
    filter(page, 'status', 'State', stateFilters(current()), refresh),
    options.length > 0 &&
      filter(page, 'option', 'Option', [['', 'Every option'], ...options], refresh),
  ], element);
}

/** @param {EventPage} eventPage */
export async function lineTab(eventPage) {
  const { page, name, current } = eventPage;
  const list = await liveList(eventPage, 'line', ({ rows, ahead }) => [
    rows.length ? table([
      ['Registration', (row) => registrationLink(name, row.name), 'main'],
      ahead !== undefined && ['Turn', (row) => number(ahead + rows.indexOf(row) + 1), 'number'],
      ['Person', (row) => personLink(row.user)],
      ['Places', (row) => number(row.quantity), 'number'],
      rows.some((row) => row.wants ?? row.options) &&
        ['Waits for', (row) => names(row.wants ?? row.options).join(', ')],
      ['Made', (row) => moment(row.created_at), 'time'],
      ['', (row) => changeButton('Admit', () => admit(current(), row), 'quiet'), 'buttons'],
    ], rows.slice(0, PAGE_ROWS))
      : empty('Nobody is waiting. People join the line when they find no room.'),
    pager(page, rows[PAGE_ROWS]?.from),
  ]);
  return card('The line', null, list.element);
}

/** @param {EventPage} eventPage */
export async function supplyTab(eventPage) {
  const list = await liveList(eventPage, 'supply', ({ rows }) => [
    rows.length ? table([
      ['When', (row) => moment(row.created_at), 'main'],
      ['Supplier', (row) => row.producer],
      ['Change', (row) => (row.quantity > 0 ? '+' : '') + number(row.quantity), 'number'],
    ], rows.slice(0, PAGE_ROWS))
      : empty('Nothing is recorded yet. Restock to record a delivery, a loss or a count.'),
    pager(eventPage.page, rows[PAGE_ROWS]?.from, 'Older'),
  ]);
  return card('Supply', actingButton('Restock', () => restock(eventPage.name), 'primary'),
    list.element);
}

/** @param {EventPage} eventPage */
export async function codesTab(eventPage) {
  const { page, name, current } = eventPage;
  const list = await liveList(eventPage, 'codes', ({ rows }) => [
    rows.length ? table([
      ['Code', (row) => h('code', {}, row.code), 'main'],
      ['State', (row) => stateBadge(row.status), 'bare'],
      ['Registration', (row) => row.registration && registrationLink(name, row.registration)],
      ['Used', (row) => row.redeemed_at && moment(row.redeemed_at), 'time'],
    ], rows.slice(0, PAGE_ROWS))
      : empty(page.params.get('search') ? 'There is no such code. Type the whole of it.'
        : 'There are no codes yet. Add some to start handing them out.'),
    pager(page, rows[PAGE_ROWS]?.from),
  ]);
  return searchCard(searchBox(page, 'Find a whole code', list.refresh),
    changeButton('Add codes', () => addCodes(current()), 'primary'), list.element);
}

/** @param {EventDetails} event @param {Answers['feed']} answer */
function drawChanges(event, { entries, searched }) {
  if (!searched) {
    return empty('The change feed is empty or off. The daemon’s setting feed.enabled turns it on.');
  }
  /** @type {FeedEntry[]} */
  const changes = entries.map((entry) => JSON.parse(entry));
  return [
    changes.length ? table([
      ['What happened', ({ cause }) => changeWords(cause, event), 'main'],
      ['State', ({ status }) => status && stateBadge(status), 'bare'],
      ['Registration', ({ registration: name }) => name && registrationLink(event.name, name)],
      ['Free after', ({ available }) => limit(available ?? null), 'number'],
      ['When', ({ at }) => moment(Date.parse(at)), 'time'],
    ], changes) : empty('This event has not changed lately.'),
    changes.length < PAGE_ROWS &&
      note(`This looks through the latest ${number(searched)} changes of all events.`),
  ];
}

/** @param {EventPage} eventPage */
export async function changesTab({ page, name, current }) {
  // The feed follows a change by a moment, so the event's version cannot tell when to read it.
  const list = await live(page, {
    load: () => get('feed', { event: name }),
    render: (answer) => drawChanges(current(), answer),
    pauseMs: 5000,
    holdsStill: true,
  });
  return card('Latest changes', null, list.element);
}
