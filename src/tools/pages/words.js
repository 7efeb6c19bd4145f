// What staff call things. Goods are shipped, and guests are checked in.

import { h } from './dom.js';
import { dateAndTime, number } from './format.js';
import { badge } from './parts.js';

/** @type {Record<string, [words: string, tone: string]>} */
const STATES = {
  confirmed: ['Confirmed', 'good'],
  held: ['On hold', 'warn'],
  waiting: ['Waiting', 'info'],
  entered: ['In the lottery', 'info'],
  cancelled: ['Cancelled', 'bad'],
  expired: ['Expired', 'plain'],
  free: ['Free', 'plain'],
  blocked: ['Blocked', 'bad'],
  issued: ['Given out', 'good'],
  redeemed: ['Used', 'info'],
  passed_on: ['Passed on', 'plain'],
  void: ['Withdrawn', 'bad'],
};

const FOR_GUESTS = {
  unit: 'place', units: 'Places', use: 'Check in', used: 'checked in', go: 'Let in',
  unuse: 'Undo the check-in', undone: 'Check-in undone', unused: 'Still to check in',
  ifReturned: 'Yes: put the places on sale again', ifKept: 'No: the places are used up',
};

/** @type {typeof FOR_GUESTS} */
const FOR_GOODS = {
  unit: 'item', units: 'Items', use: 'Ship', used: 'shipped', go: 'Hand over',
  unuse: 'Undo the shipment', undone: 'Shipment undone', unused: 'Still to ship',
  ifReturned: 'Yes, fit to sell: put them on sale again', ifKept: 'No, or broken: write them off',
};

/** The kinds of change, by op. @type {Record<string, string>} */
const CHANGES = {
  register: 'Registered', hold: 'Put on hold', confirm: 'Confirmed', extend: 'Hold extended',
  release: 'Let go', cancel: 'Cancelled', change: 'Changed', admit: 'Admitted', expiry: 'Ran out',
  promotion: 'Got a place', draw: 'Lottery drawn', erase: 'Person erased',
  set_event: 'Settings changed', restock: 'Restocked', add_seats: 'Seats added',
  block_seats: 'Seats blocked or unblocked', add_codes: 'Codes added',
  remove_seats: 'Seats removed', void_codes: 'Codes withdrawn', cancel_event: 'Event cancelled',
  delete_event: 'Event deleted', archive: 'Archived', set_order: 'Order edited',
  confirm_order: 'Order paid', release_order: 'Order released', cancel_order: 'Order refunded',
};

/** @param {{is_goods: number}} thing An event, or a registration in one. */
export const wordsFor = (thing) => (thing.is_goods ? FOR_GOODS : FOR_GUESTS);

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} op Or another cause of a change. @param {{is_goods: number}} [event] */
export function changeWords(op, event) {
  const words = event && wordsFor(event);
  if (op.startsWith('redeem')) return capital(words?.used ?? 'checked in or shipped');
  if (op === 'unredeem') return words?.undone ?? 'Check-in or shipment undone';
  return CHANGES[op] ?? 'Changed';
}

/** Enough for the user to recognise a change that they sent. @param {Change} change */
export function describeChange(change) {
  const { op, quantity, user, registration, order, event } = change.steps?.at(-1) ?? change;
  const parts = [quantity, user, registration, order, event].filter(Boolean);
  return `${changeWords(op)}: ${parts.join(' · ')}`;
}

/** @param {string} status */
export const stateWords = (status) => STATES[status]?.[0] ?? status;

/** @param {string} status */
export const stateBadge = (status) => badge(stateWords(status), STATES[status]?.[1] ?? 'plain');

/** @param {Pick<Registration, 'status' | 'redeemed' | 'quantity' | 'is_goods'>} registration */
export function registrationBadge(registration) {
  const { status, redeemed, quantity } = registration;
  const { used } = wordsFor(registration);
  if (status !== 'confirmed' || !redeemed) return stateBadge(status);
  if (redeemed >= quantity) return badge(`✓ ${capital(used)}`, 'good');
  return badge(`✓ ${number(redeemed)} of ${number(quantity)} ${used}`, 'good');
}

/** Whether the event can be restocked. @param {EventSummary} event */
export const hasSupply = (event) => !event.seats && !event.codes && event.capacity !== null;

/** @param {EventSummary} event @returns {[words: string, tone: string, detail?: string]} */
function describeSale(event) {
  const { sale, now, opens_at: opens, closes_at: closes, entries_until: entries } = event;
  if (sale === 'cancelled') return ['Cancelled', 'bad'];
  if (sale === 'not_open') {
    return opens !== null && now < opens ? ['Not open yet', 'warn', `Opens ${dateAndTime(opens)}`]
      : ['Awaiting the draw', 'warn'];
  }
  if (sale === 'closed') {
    return closes !== null && now >= closes ? ['Closed', 'plain', `Since ${dateAndTime(closes)}`]
      : ['Codes expired', 'plain'];
  }
  if (entries !== null && now < entries) {
    return ['Taking entries', 'info', `Until ${dateAndTime(entries)}`];
  }
  if (event.capacity === 0) return ['Nothing to sell', 'plain'];
  if (event.available === 0) {
    return [event.waitlist ? 'Waitlist only' : 'Sold out', 'info'];
  }
  return ['On sale', 'good', closes === null ? undefined : `Until ${dateAndTime(closes)}`];
}

/** @param {EventSummary} event */
export function saleState(event) {
  const [words, tone, detail] = describeSale(event);
  return h('span', { class: 'state' }, badge(words, tone), detail && h('small', {}, detail));
}
