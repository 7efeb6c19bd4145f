// An event's page: its counts, and a tab for each side of it.

import { getEvent } from './api.js';
import { boxOfficeTab } from './box-office.js';
import { fillBar } from './charts.js';
import { h } from './dom.js';
import { changesTab, codesTab, lineTab, registrationsTab, supplyTab } from './event-lists.js';
import { settingsTab, summaryTab } from './event-summary.js';
import { address, limit, number } from './format.js';
import { hallTab } from './hall.js';
import { live } from './live.js';
import { downloadButton, factList, heading, link, note } from './parts.js';
import { Refusal } from './refusals.js';
import { capital, hasSupply, saleState, wordsFor } from './words.js';

/**
 * What a tab gets.
 * @typedef {object} EventPage
 * @property {Page} page
 * @property {string} name
 * @property {() => EventDetails} current
 * @property {() => number} version It rises whenever the event changes.
 */

/** @param {EventDetails} event */
const hasLine = (event) => event.waitlist > 0 || event.waiting > 0;

/**
 * @type {{
 *   path: string, label: string, applies?: (event: EventDetails) => unknown,
 *   draw: (eventPage: EventPage) => Promise<import('./dom.js').Child>
 * }[]}
 */
const TABS = [
  { path: '', label: 'Summary', draw: summaryTab },
  { path: 'registrations', label: 'Registrations', draw: registrationsTab },
  { path: 'sell', label: 'Box office', draw: boxOfficeTab, applies: (event) => !event.cancelled },
  { path: 'seats', label: 'Seats', draw: hallTab, applies: (event) => event.seats },
  { path: 'codes', label: 'Codes', draw: codesTab, applies: (event) => event.codes },
  { path: 'line', label: 'Line', draw: lineTab, applies: hasLine },
  { path: 'supply', label: 'Supply', draw: supplyTab, applies: hasSupply },
  { path: 'changes', label: 'Changes', draw: changesTab },
  { path: 'settings', label: 'Settings', draw: settingsTab },
];

/** @param {EventDetails} event */
function drawCounts(event) {
  const { available, room, capacity } = event;
  const isSetAside = !event.cancelled && !event.seats && !event.codes &&
    (room ?? 0) < (available ?? 0);
  return h('section', { class: 'card', 'aria-label': 'Counts' },
    factList([
      ['Confirmed', [number(event.confirmed),
        capacity !== null && h('small', {}, ` of ${number(capacity)}`)]],
      ['On hold', number(event.held)],
      ['Free', limit(available)],
      event.entered ? ['Entries', number(event.entered)]
        : hasLine(event) && ['Waiting', number(event.waiting)],
      event.redeemed > 0 && [capital(wordsFor(event).used), number(event.redeemed)],
      event.is_goods > 0 && event.on_shelf !== null && ['On the shelf', number(event.on_shelf)],
      event.incoming > 0 && ['On their way', number(event.incoming)],
      event.short > 0 && ['Short', h('span', { class: 'short' }, number(event.short))],
    ], 'figures'),
    capacity !== null && fillBar(event),
    event.short > 0 && note(`${number(event.short)} more are sold or on hold than there are.`),
    isSetAside && note(`Anyone can take ${number(room ?? 0)} of the free places. ` +
      'The others are kept for an option or for the line.'));
}

/** @param {EventDetails} event @param {string} shownPath */
function drawTop(event, shownPath) {
  const tabs = TABS.filter((tab) => tab.path === shownPath || (tab.applies?.(event) ?? true));
  return [
    heading(link('Events'), event.name, saleState(event),
      !event.is_goods &&
        h('a', { class: 'button', href: address('event', event.name, 'door') }, 'Check people in'),
      downloadButton('Download the roster', 'roster', { event: event.name }, `${event.name}.csv`)),
    drawCounts(event),
    h('nav', { class: 'tabs', 'aria-label': 'This event' }, tabs.map(({ path, label }) => h('a', {
      href: address('event', event.name, ...(path ? [path] : [])),
      'aria-current': path === shownPath && 'page',
      class: path === 'sell' && 'changes',
    }, label))),
  ];
}

/** @param {Page} page @param {string} name @param {string} path Of the tab. */
export async function eventPage(page, name, path) {
  const tab = TABS.find((candidate) => candidate.path === path);
  if (!tab) throw new Refusal('An event has no such page.', { httpStatus: 404 });
  const top = await live(page, {
    load: () => getEvent(name),
    render: (event) => drawTop(event, path),
  });
  const body = await tab.draw({
    page, name, current: () => top.data, version: () => top.data.last_change,
  });
  return h('div', { class: 'stack' }, top.element, body);
}
