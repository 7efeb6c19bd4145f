// A registration's page.

import { getEvent, getRegistration } from './api.js';
import { h } from './dom.js';
import { address, dateAndTime, names, number, query } from './format.js';
import { live } from './live.js';
import { card, changeButton, factList, heading, link, personLink } from './parts.js';
import { admit, cancel, change, checkInOrOut, confirm, passOn } from './registration-forms.js';
import { registrationBadge } from './states.js';

/** @param {Registration} it @param {EventDetails} event */
function drawActions(it, event) {
  const is = (/** @type {string[]} */ ...states) => states.includes(it.status);
  const isLive = !is('cancelled', 'expired');
  return [
    is('held', 'expired') && changeButton('Confirm', () => confirm(it), 'primary'),
    (is('waiting', 'entered') || it.wants !== null) &&
      changeButton('Admit', () => admit(event, it), 'primary'),
    is('confirmed') && it.redeemed < it.quantity &&
      changeButton('Check in', () => checkInOrOut(it, 'redeem'), 'primary'),
    is('confirmed') && it.redeemed > 0 &&
      changeButton('Undo the check-in', () => checkInOrOut(it, 'unredeem')),
    isLive && changeButton('Change', () => change(it, event)),
    isLive && changeButton('Pass on', () => passOn(it)),
    !is('cancelled') && changeButton('Cancel', () => cancel(it), 'risky'),
  ];
}

/** @param {Registration} it */
function drawFacts(it) {
  const seats = it.seats.map(({ name }) =>
    h('a', { href: address('event', it.event, 'seats') + query({ seat: name }) }, name));
  const codes = it.codes.map((code) => h('code', {}, code.name, code.is_used > 0 && ' (used)'));
  const isInLine = it.status === 'waiting' || it.wants !== null;
  return factList([
    ['Person', personLink(it.user)],
    ['Places', number(it.quantity)],
    it.options !== null && ['Options', names(it.options).join(', ')],
    seats.length > 0 && ['Seats', h('span', { class: 'several' }, seats)],
    codes.length > 0 && ['Codes', h('span', { class: 'several' }, codes)],
    it.wants !== null && ['Would rather have', names(it.wants).join(', ')],
    isInLine && ['Turn in line', it.ahead === undefined ? 'Past 10,000' : number(it.ahead + 1)],
    it.priority !== null && ['Priority in the lottery', number(it.priority)],
    ['Made', dateAndTime(it.created_at)],
    it.expires_at !== null &&
      [it.status === 'held' ? 'On hold until' : 'Ran out', dateAndTime(it.expires_at)],
    it.redeemed > 0 && ['Checked in', `${number(it.redeemed)} of ${number(it.quantity)}` +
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
  const { element } = await live(page, {
    load: () => getRegistration(eventName, name),
    render: (it) => [
      heading(trail(), name, registrationBadge(it), drawActions(it, event)),
      card('Registration', null, drawFacts(it)),
      it.data !== null && it.data !== '{}' && card('Details', null, drawData(it.data)),
    ],
  });
  return element;
}
