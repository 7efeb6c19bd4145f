// A registration's page.

import { getEvent, getRegistration } from './api.js';
import { h } from './dom.js';
import { address, dateAndTime, names, number, query } from './format.js';
import { live } from './live.js';
import { card, changeButton, factList, heading, link, personLink } from './parts.js';
import {
  admit, cancel, change, confirm, passOn, undoCancel, unuse, use,
} from './registration-forms.js';
import { usedCount } from './requests.js';
import { liveTicket } from './ticket.js';
import { capital, registrationBadge, wordsFor } from './words.js';

/** @param {Registration} it @param {EventDetails} event */
function drawActions(it, event) {
  const is = (/** @type {string[]} */ ...states) => states.includes(it.status);
  const isLive = !is('cancelled', 'expired');
  // Until an order is paid, its parts are changed only through the order.
  if (it.order && !is('confirmed')) return null;
  return [
    is('held', 'expired') && changeButton('Confirm', () => confirm(it, event), 'primary'),
    (is('waiting', 'entered') || it.wants !== null) &&
      changeButton('Admit', () => admit(event, it), 'primary'),
    is('confirmed') && usedCount(it) < it.quantity &&
      changeButton(wordsFor(it).use, () => use(it), 'primary'),
    is('confirmed') && usedCount(it) > 0 && changeButton(wordsFor(it).unuse, () => unuse(it)),
    isLive && changeButton('Change', () => change(it, event)),
    isLive && changeButton('Pass on', () => passOn(it, event)),
    !is('cancelled') && changeButton('Cancel', () => cancel(it, event), 'risky'),
    is('cancelled') && Boolean(it.was_sold) && !it.was_erased && !event.codes && !event.cancelled &&
      changeButton('Undo the cancel', () => undoCancel(it, event)),
  ];
}

/** @param {Registration} it */
function drawFacts(it) {
  const seats = it.seats.map(({ name }) =>
    h('a', { href: address('event', it.event, 'seats') + query({ seat: name }) }, name));
  const codes = it.codes.map((code) => h('code', {}, code.name, code.is_used > 0 && ' (used)'));
  const isInLine = it.status === 'waiting' || it.wants !== null;
  return factList([
    ['Person', [personLink(it.user),
      it.was_passed_on > 0 && h('small', {}, ' (passed on to them)')]],
    [wordsFor(it).units, number(it.quantity)],
    it.order !== null && ['Order', link(it.order, 'order', it.order)],
    it.options !== null && ['Options', names(it.options).join(', ')],
    seats.length > 0 && ['Seats', h('span', { class: 'several' }, seats)],
    codes.length > 0 && ['Codes', h('span', { class: 'several' }, codes)],
    it.wants !== null && ['Would rather have', names(it.wants).join(', ')],
    isInLine && ['Turn in line', it.ahead === undefined ? 'Past 10,000' : number(it.ahead + 1)],
    it.priority !== null && ['Priority in the lottery', number(it.priority)],
    ['Made', dateAndTime(it.created_at)],
    it.expires_at !== null &&
      [it.status === 'held' ? 'On hold until' : 'Ran out', dateAndTime(it.expires_at)],
    it.redeemed > 0 && [capital(wordsFor(it).used),
      `${number(it.redeemed)} of ${number(it.quantity)}` +
      (it.redeemed_at ? `, last at ${dateAndTime(it.redeemed_at)}` : '')],
  ]);
}

/** @param {unknown} value */
const asText = (value) => (typeof value === 'string' ? value : JSON.stringify(value));

/** @param {string} json */
function drawData(json) {
  const data = JSON.parse(json);
  const members = data?.constructor === Object ? Object.entries(data) : [];
  return members.length ? factList(members.map(([key, value]) => [key, asText(value)]))
    : h('code', {}, json);
}

/** @param {Page} page @param {string} eventName @param {string} name */
export async function registrationPage(page, eventName, name) {
  const event = await getEvent(eventName);
  const trail = () => [link('Events'), link(eventName, 'event', eventName, 'registrations')];
  const load = () => getRegistration(eventName, name);
  const { element } = await live(page, {
    load,
    render: (it) => [
      heading(trail(), name, registrationBadge(it), drawActions(it, event)),
      card('Registration', null, drawFacts(it)),
      it.data !== null && it.data !== '{}' && card('Details', null, drawData(it.data)),
    ],
  });
  return [element, liveTicket(page, load)];
}
