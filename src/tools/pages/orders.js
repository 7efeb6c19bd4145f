// Finding an order, and an order's page.

import { ask, get, getEvent } from './api.js';
import { h } from './dom.js';
import { dateAndTime, number } from './format.js';
import { live } from './live.js';
import { refundOrder, releaseOrder, shipOrder } from './order-forms.js';
import {
  PAGE_ROWS, card, changeButton, empty, factList, heading, link, pager, personLink,
  registrationLink, searchBox, table,
} from './parts.js';
import { isMissing } from './refusals.js';
import { capital, registrationBadge, stateBadge, wordsFor } from './words.js';

/** @param {Page} page */
export async function ordersPage(page) {
  const list = await live(page, {
    load: () => get('orders', Object.fromEntries(page.params)),
    render: ({ rows }) => [
      rows.length
        ? table([['Order', ({ name }) => link(name, 'order', name), 'main']],
          rows.slice(0, PAGE_ROWS))
        : empty(page.params.get('search') ? 'No order’s name starts like that.'
          : 'There are no orders yet. Your application makes them.'),
      pager(page, rows[PAGE_ROWS]?.from),
    ],
    pauseMs: 10000,
    holdsStill: true,
  });
  const input = searchBox(page, 'Search orders', list.refresh);
  input.autofocus = true;
  return [heading(null, 'Orders', null),
    h('section', { class: 'card' }, h('div', { class: 'tools' }, input), list.element)];
}

/** @param {string} order */
const getOrder = async (order) => /** @type {Order} */ (await ask({ op: 'get_order', order }));

/** @param {Order} order */
const partsOf = (order) => Object.values(order.lines).flatMap((line) => line.parts);

/** @param {Order} order @param {{is_goods: number}} kind */
function drawActions(order, kind) {
  const lines = Object.values(order.lines);
  if (order.status === 'held' || order.status === 'expired') {
    return changeButton('Release', () => releaseOrder(order), 'risky');
  }
  return order.status === 'confirmed' && [
    lines.some((line) => line.quantity > (line.redeemed ?? 0)) &&
      changeButton(wordsFor(kind).use, () => shipOrder(order, kind), 'primary'),
    changeButton('Refund', () => refundOrder(order, kind), 'risky'),
  ];
}

/** @param {Order} order @param {Set<string>} goods The events that are goods. */
function drawOrder(order, goods) {
  const kindOf = (/** @type {OrderPart[]} */ ...parts) =>
    ({ is_goods: Number(parts.some(({ event }) => goods.has(event))) });
  const kind = kindOf(...partsOf(order));
  const rows = Object.entries(order.lines).flatMap(([line, { parts }]) =>
    parts.map((part, i) => ({ quantity: 0, redeemed: 0, ...part, line: i ? '' : line })));
  return [
    heading(link('Orders', 'orders'), `Order ${order.order}`, stateBadge(order.status),
      drawActions(order, kind)),
    card('Order', null, factList([
      ['Person', personLink(partsOf(order).find((part) => part.user)?.user ?? null)],
      order.expires_at !== undefined &&
        ['On hold until', dateAndTime(Date.parse(order.expires_at))],
    ])),
    card('Lines', null, rows.length ? table([
      ['Line', ({ line }) => line && h('bdi', {}, line), 'main'],
      ['From', ({ event }) => link(event, 'event', event)],
      ['State', (row) => registrationBadge({ ...row, ...kindOf(row) }), 'bare'],
      ['How many', ({ quantity }) => number(quantity), 'number'],
      [capital(wordsFor(kind).used), ({ redeemed }) => number(redeemed), 'number'],
      ['', (row) => registrationLink(row.event, row.registration, 'Open'), 'buttons'],
    ], rows) : empty('This order has no lines.')),
  ];
}

/** @param {string} name Of an event, which may have been deleted. */
const hasGoods = (name) => getEvent(name).then((event) => event.is_goods, (error) => {
  if (!isMissing(error)) throw error;
});

/** @param {Page} page @param {string} name */
export async function orderPage(page, name) {
  const known = new Set(), goods = new Set();
  const load = async () => {
    const order = await getOrder(name);
    await Promise.all([...new Set(partsOf(order).map(({ event }) => event))].map(async (event) => {
      if (!known.has(event) && await hasGoods(event)) goods.add(event);
      known.add(event);
    }));
    return order;
  };
  const render = (/** @type {Order} */ order) => drawOrder(order, goods);
  return (await live(page, { load, render, pauseMs: 3000 })).element;
}
