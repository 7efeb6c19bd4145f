// The list of goods, and the form that records what happens to them.

import { get, getEvent } from './api.js';
import { openDialog } from './dialog.js';
import { h } from './dom.js';
import { limit, number } from './format.js';
import { live } from './live.js';
import {
  actingButton, addressWith, empty, heading, link, pager, table,
} from './parts.js';
import { Refusal } from './refusals.js';
import { send } from './send.js';
import { hasSupply } from './words.js';

/** @type {[status: string, label: string, ifNone: string][]} */
const LISTS = [
  ['', 'All goods', 'There are no goods yet. Create an event that hands out goods in stock.'],
  ['short', 'Short', 'Nothing is short.'],
  ['incoming', 'On their way', 'Nothing is on its way.'],
];

/** @param {EventSummary} event @param {import('./dialog.js').Values} values */
function restockFields(event, { kind, quantity, on_shelf: counted, producer, options }) {
  switch (kind) {
    case 'add': return { quantity, options, producer: producer || null };
    case 'expect': return { incoming: quantity, producer: producer || null };
    case 'arrive': return { arrived: quantity };
    case 'call off': return { incoming: -quantity };
    case 'remove':
      return { quantity: -quantity, options, only_free: !shortAfter(event, -quantity) };
    default: return { on_shelf: counted, was_on_shelf: event.on_shelf };
  }
}

/** How many that are sold or on hold would be lacking. @param {EventSummary} event
 * @param {number} change */
const shortAfter = (event, change) =>
  Math.max(event.confirmed + event.held - (event.capacity ?? 0) - change, 0);

/** It reads the event anew, because a count is compared with the shelf as of the form's opening.
 * @param {string} name */
export async function restock(name) {
  const event = await getEvent(name);
  if (document.querySelector('dialog.form')) return;
  /** @param {string[]} kinds @returns {import('./fields.js').Field['isShown']} */
  const isFor = (...kinds) => (typed) => kinds.includes(typed('kind'));
  const limited = event.options.filter((option) => option.capacity !== null);
  const onShelf = event.on_shelf ?? 0;
  /** @type {[string, string][]} */
  const aboutIncoming = [['arrive', 'Some that were on their way have arrived'],
    ['call off', 'Some that were on their way will not come']];
  openDialog({
    title: `Restock “${event.name}”`,
    intro: `There are ${number(onShelf)} on the shelf, and ${number(event.incoming)} on their way.`,
    action: 'Record it',
    fields: [
      {
        name: 'kind', label: 'What happened?', kind: 'radios',
        value: event.incoming ? undefined : 'add',
        choices: [...(event.incoming ? aboutIncoming : []),
          ['add', event.incoming ? 'Others came in, unannounced' : 'More came in'],
          ['expect', 'More are on their way, and may be sold now'],
          ['remove', 'Some are lost or written off'], ['count', 'I counted the shelf']],
      },
      {
        name: 'quantity', label: 'How many', kind: 'whole', min: 1,
        isShown: (typed) => typed('kind') !== 'count',
      },
      {
        name: 'on_shelf', label: 'On the shelf', kind: 'whole', isShown: isFor('count'),
        hint: 'Count what is sold but not yet shipped too. Whatever is shipped or delivered ' +
          'while this form is open is allowed for, so open it when you count.',
      },
      {
        name: 'producer', label: 'Supplier (optional)', kind: 'text', isOptional: true,
        isShown: isFor('add', 'expect'),
      },
      limited.length > 0 && {
        name: 'options', label: 'Also in these options', kind: 'checkboxes',
        choices: limited.map((option) => [option.name, option.name]),
        isShown: isFor('add', 'remove'),
      },
    ],
    check: ({ kind, quantity, on_shelf: counted }) => {
      const change = kind === 'count' ? counted - onShelf
        : kind === 'remove' || kind === 'call off' ? -quantity : 0;
      if (kind === 'remove' && quantity > onShelf) {
        throw new Refusal(`There are only ${number(onShelf)} on the shelf.`,
          { fields: ['quantity'] });
      }
      const isPossible = kind !== 'call off' || quantity <= event.incoming;
      return change < 0 && isPossible && shortAfter(event, change) > 0 &&
        `That leaves ${number(shortAfter(event, change))} short of what is sold or on hold.`;
    },
    submit: async (values) => {
      const fields = restockFields(event, values);
      await send({ op: 'restock', event: event.name, create: false, ...fields });
      return 'The stock is updated.';
    },
  });
}

/** The server looks through only so many events at a time, so this goes on until it has found some.
 * @param {Page} page */
async function loadStock(page) {
  const asked = Object.fromEntries(page.params);
  let answer = await get('stock', asked);
  while (!answer.events.length && answer.next) {
    answer = await get('stock', { ...asked, from: answer.next });
  }
  return answer;
}

/** @param {Page} page */
export async function stockPage(page) {
  const shown = page.params.get('status') ?? '';
  const nothing = page.params.get('from') ? 'There are no more.'
    : LISTS.find(([status]) => status === shown)?.[2];
  const list = await live(page, {
    load: () => loadStock(page),
    render: ({ events, next }) => [
      events.length ? table([
        ['Item', ({ name }) => link(name, 'event', name), 'main'],
        ['On the shelf', (event) => limit(event.on_shelf), 'number'],
        ['On their way', (event) => number(event.incoming), 'number'],
        ['For sale', (event) => limit(event.available), 'number'],
        ['Short', ({ short }) => h('span', { class: short > 0 && 'short' }, number(short)),
          'number'],
        ['', (event) => hasSupply(event) &&
          actingButton('Restock', () => restock(event.name), 'quiet'), 'buttons'],
      ], events) : empty(nothing),
      pager(page, next),
    ],
    pauseMs: 5000,
    holdsStill: true,
  });
  return [
    heading(null, 'Stock', null),
    h('nav', { class: 'tabs', 'aria-label': 'Lists' }, LISTS.map(([status, label]) => h('a', {
      href: addressWith(page, { status, from: '' }), 'aria-current': status === shown && 'page',
    }, label))),
    h('section', { class: 'card' }, list.element),
  ];
}
