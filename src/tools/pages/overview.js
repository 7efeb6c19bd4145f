// The first page, the rejected messages, and the choice of an event for the door.

import { get } from './api.js';
import { fillBar, trafficChart } from './charts.js';
import { h } from './dom.js';
import { createEvent } from './event-forms.js';
import { count, limit, moment, number } from './format.js';
import { live } from './live.js';
import {
  card, changeButton, empty, heading, link, note, pager, searchBox, searchCard, table,
} from './parts.js';
import { sentence } from './refusals.js';
import { saleState } from './words.js';

const SHOWN_REJECTIONS = 3;

/** @param {EventSummary} event */
function fillCell(event) {
  const { capacity, confirmed, held, waiting, entered } = event;
  const words = [
    `${number(confirmed)}${capacity === null ? '' : ` of ${number(capacity)}`} confirmed`,
    held && `${number(held)} on hold`,
    event.short && `${number(event.short)} short`,
    waiting && `${number(waiting)} waiting`,
    entered && count(entered, 'entry', 'entries'),
  ];
  return [fillBar(event), h('small', {}, words.filter(Boolean).join(' · '))];
}

/** @param {Page} page @param {Answers['events']} answer @param {string[]} tab */
function drawEvents(page, { events, next }, tab) {
  const isSearch = Boolean(page.params.get('search'));
  const nothing = isSearch ? 'No event has that in its name. Try a shorter part of it.'
    : 'There are no events yet. Create one, or let your application do so.';
  return [
    events.length ? table([
      ['Event', (event) => link(event.name, 'event', event.name, ...tab), 'main'],
      ['State', saleState, 'bare'],
      ['Places', fillCell, 'wide bare'],
      ['Free', (event) => limit(event.available), 'number'],
    ], events) : !next && empty(page.params.get('from') ? 'There are no more.' : nothing),
    isSearch && next && note('Only a part of the events has been searched so far.'),
    pager(page, next, isSearch ? 'Search further' : 'Next page'),
  ];
}

/** @param {Page} page @param {string[]} tab Where in an event its link leads. */
async function eventList(page, ...tab) {
  const list = await live(page, {
    load: () => get('events', Object.fromEntries(page.params)),
    render: (answer) => drawEvents(page, answer, tab),
  });
  return searchCard(searchBox(page, 'Search events', list.refresh), null, list.element);
}

/** @param {string} json @returns {{at?: string, reason?: string, message?: string}} */
function readRejection(json) {
  try {
    return Object(JSON.parse(json));
  } catch {
    return { message: json };
  }
}

/** @param {string[]} entries */
function rejectionTable(entries) {
  return table([
    ['Reason', ({ reason }) => sentence(String(reason ?? 'unknown')), 'main'],
    ['When', ({ at }) => (Date.parse(at ?? '') ? moment(Date.parse(at ?? '')) : ''), 'time'],
    ['Message', ({ message }) => h('code', {}, message), 'wide bare'],
  ], entries.map(readRejection));
}

const WHAT_REJECTED_MEANS = 'An application sent these, and they could not be answered. ' +
  'Show them to whoever looks after it.';

/** @param {Page} page */
export async function overviewPage(page) {
  const [traffic, events, rejected] = await Promise.all([
    live(page, {
      load: () => get('traffic'),
      render: ({ samples }) => h('div', { class: 'pair traffic' },
        trafficChart('Requests a second', samples.map(([ms, answered]) => [ms, answered])),
        trafficChart('Waiting for an answer', samples.map(([ms, , backlog]) => [ms, backlog]))),
    }),
    eventList(page),
    live(page, {
      // The events are worth showing while Redis is away, which the banner says.
      load: () => get('rejected').catch(() => ({ entries: [] })),
      render: ({ entries }) => entries.length > 0 && card('Rejected messages',
        entries.length > SHOWN_REJECTIONS && link('See more', 'rejected'),
        note(WHAT_REJECTED_MEANS), rejectionTable(entries.slice(0, SHOWN_REJECTIONS))),
      pauseMs: 10000,
    }),
  ]);
  return [heading(null, 'Events', null, changeButton('New event', createEvent, 'primary')),
    traffic.element, events, rejected.element];
}

/** @param {Page} page */
export async function rejectedPage(page) {
  const list = await live(page, {
    load: () => get('rejected'),
    render: ({ entries }) => (entries.length
      ? [note(WHAT_REJECTED_MEANS, ' At most the newest 50 are shown.'), rejectionTable(entries)]
      : empty('No message has been rejected.')),
    pauseMs: 10000,
  });
  return [heading(link('Events'), 'Rejected messages', null),
    h('section', { class: 'card' }, list.element)];
}

/** @param {Page} page */
export async function doorChoicePage(page) {
  return [heading(null, 'Door', null), note('Choose the event to check people in to.'),
    await eventList(page, 'door')];
}
