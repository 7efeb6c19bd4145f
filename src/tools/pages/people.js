// Finding a person, and a person's page.

import { CHANGED, call, get } from './api.js';
import { openDialog } from './dialog.js';
import { h } from './dom.js';
import { moment, names, number } from './format.js';
import { live } from './live.js';
import {
  PAGE_ROWS, card, changeButton, downloadButton, empty, heading, link, note, pager, personLink,
  registrationLink, searchBox, searchCard, table,
} from './parts.js';
import { sentence } from './refusals.js';
import { registrationBadge } from './words.js';

/** @param {FoundRegistration[]} rows @param {boolean} showsPerson */
function registrationTable(rows, showsPerson) {
  return table([
    ['Registration', (row) => registrationLink(row.event, row.name), 'main'],
    ['State', registrationBadge, 'bare'],
    ['Event', (row) => link(row.event, 'event', row.event)],
    showsPerson && ['Person', (row) => personLink(row.user)],
    rows.some((row) => row.options) && ['Options', (row) => names(row.options).join(', ')],
    ['How many', (row) => number(row.quantity), 'number'],
    ['Made', (row) => moment(row.created_at), 'time'],
  ], [...rows].sort((a, b) => b.created_at - a.created_at));
}

/** @param {Answers['people'] | null} answer */
function drawPeople(answer) {
  if (!answer) {
    return empty('Type the start of a person’s name or address, or a whole order number.');
  }
  const { rows, registrations, only_latest: onlyLatest } = answer;
  return [
    registrations.length > 0 && registrationTable(registrations, true),
    rows.length > 0 && [
      table([['Person', ({ name }) => personLink(name), 'main']], rows.slice(0, PAGE_ROWS)),
      note('If the person is not among these, type more of their name.'),
    ],
    !rows.length && !registrations.length && empty('Nobody’s name starts like that. ' +
      'To search within names and details, open an event’s Registrations.'),
    !rows.length && onlyLatest && note('Registrations by name, and people who have passed theirs ' +
      `on, are looked for only in the newest ${number(onlyLatest)} events.`),
  ];
}

/** @param {Page} page */
export async function peoplePage(page) {
  const search = () => page.params.get('search')?.trim();
  const list = await live(page, {
    load: async () => (search() ? get('people', { search: search() }) : null),
    render: drawPeople,
    version: () => search() ?? '',
  });
  const input = searchBox(page, 'Search people and registrations', list.refresh);
  input.autofocus = true;
  return [heading(null, 'People', null), searchCard(input, null, list.element)];
}

/** @param {string} user */
function erase(user) {
  openDialog({
    title: 'Erase this person?',
    intro: 'Their name and details are removed from every event. This cannot be undone.',
    action: 'Erase',
    isFinal: true,
    fields: [{
      name: 'places', label: 'Their registrations', kind: 'radios', value: 'withdraw',
      choices: [
        ['withdraw', 'Keep the confirmed ones, and cancel the others'],
        ['cancel', 'Cancel them all'],
        ['keep', 'Keep them all, even those in line'],
      ],
    }],
    retype: user,
    submit: async ({ places }) => {
      const { message } = await call('api/erase', { user, places }, Infinity);
      dispatchEvent(new Event(CHANGED));
      return sentence(message);
    },
  });
}

/** @param {Page} page @param {Answers['person']} answer */
function drawRegistrations(page, { rows, passed_on: passedOn = [] }) {
  return [
    h('section', { class: 'card' },
      rows.length ? registrationTable(rows.slice(0, PAGE_ROWS), false)
        : empty('No registration has this person.',
          !passedOn.length && ' They may be erased, or spelled another way.'),
      pager(page, rows[PAGE_ROWS]?.from)),
    passedOn.length > 0 && card('Passed on to others', null, registrationTable(passedOn, true)),
  ];
}

/** @param {Page} page @param {string} name */
export async function personPage(page, name) {
  const list = await live(page, {
    load: () => get('person', { name, from: page.params.get('from') ?? '' }),
    render: (answer) => drawRegistrations(page, answer),
    pauseMs: 5000,
  });
  return [
    heading(link('People', 'people'), name, null,
      downloadButton('Download their data', 'person', { name }, `${name}.jsonl`),
      changeButton('Erase', () => erase(name), 'risky')),
    list.element,
  ];
}
