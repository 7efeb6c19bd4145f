// What the states of events, registrations, seats and codes are called.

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
  void: ['Withdrawn', 'bad'],
};

/** @param {string} status */
export const stateWords = (status) => STATES[status]?.[0] ?? status;

/** @param {string} status */
export const stateBadge = (status) => badge(stateWords(status), STATES[status]?.[1] ?? 'plain');

/** @param {RegistrationRow} registration */
export function registrationBadge({ status, redeemed, quantity }) {
  if (status !== 'confirmed' || !redeemed) return stateBadge(status);
  if (redeemed >= quantity) return badge('✓ Checked in', 'good');
  return badge(`✓ ${number(redeemed)} of ${number(quantity)} checked in`, 'good');
}

/** Whether it can be restocked. @param {EventSummary} event */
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
