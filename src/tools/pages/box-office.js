// The box office: selling or holding places for someone who stands at the counter.

import { pageForm } from './dialog.js';
import { h } from './dom.js';
import { address } from './format.js';
import { liveHall } from './hall.js';
import { note } from './parts.js';
import { Refusal } from './refusals.js';
import { overrideField } from './registration-forms.js';
import { allOf } from './requests.js';
import { SeatMap } from './seat-map.js';
import { findSeat } from './seat-plan.js';
import { send } from './send.js';
import { hasSupply, wordsFor } from './words.js';

/** @typedef {import('./event.js').EventPage} EventPage */
/** @typedef {import('./fields.js').Field} Field */

/** @param {EventDetails} event @returns {(Field | false)[]} */
function saleFields(event) {
  /** @type {Field['isShown']} */
  const hasNoPicks = (typed) => !typed('seats').trim();
  const classes = event.options.filter((option) => option.seat_count);
  const others = event.options.filter((option) => !option.seat_count);
  /** @returns {[string, string][]} */
  const choices = (/** @type {EventOption[]} */ options) => options.map(({ name }) => [name, name]);
  return [
    {
      name: 'user', label: 'Person', kind: 'text', isOptional: true,
      hint: 'Write them as your application knows them, or leave it empty for a walk-in.',
    },
    event.seats > 0 && {
      name: 'seats', label: 'Seats', kind: 'lines', isOptional: true, max: 100,
      hint: 'Pick them on the map, or leave this empty for the best free ones.',
    },
    {
      name: 'quantity', label: wordsFor(event).units, kind: 'whole', value: 1, min: 1,
      isShown: hasNoPicks,
    },
    classes.length > 0 && {
      name: 'priceClass', label: 'Price class', kind: 'select', isShown: hasNoPicks,
      choices: [...choices(classes), ['', 'Seats without a class']],
    },
    others.length > 0 &&
      { name: 'options', label: 'Options', kind: 'checkboxes', choices: choices(others) },
    {
      name: 'op', label: 'Make it', kind: 'radios', value: 'register',
      choices: [['register', 'A sale'], ['hold', 'A hold, to confirm later']],
    },
    {
      name: 'seconds', label: 'Hold for (minutes)', kind: 'minutes', value: event.hold_seconds,
      isShown: (typed) => typed('op') === 'hold',
    },
    overrideField(event),
    hasSupply(event) && !event.is_goods && {
      name: 'adds', label: 'Add places for this guest', kind: 'flag',
      hint: 'This raises the limit of the event, and of the chosen options.',
    },
  ];
}

/** @param {EventDetails} event @param {import('./dialog.js').Values} values */
async function sell({ name: event }, values) {
  const { op, user, seats, quantity, priceClass, seconds, override, adds } = values;
  const options = [...values.options ?? [], ...(priceClass ? [priceClass] : [])];
  const sale = {
    op, event, user: user || null, quantity, options, seconds, override, wait: false,
    seats: seats?.length ? seats : null,
  };
  // As one request, so that the added places never reach the head of the line.
  const reply = await send(adds
    ? allOf({ op: 'restock', event, quantity, options },
      { ...sale, override: [...override, 'line'] })
    : sale);
  const { registration = '', status } = reply.steps?.at(-1) ?? reply;
  location.hash = address('event', event, 'registration', registration);
  return { confirmed: 'It is sold.', held: 'It is on hold.' }[status] ?? 'It is in the lottery.';
}

/** A map whose picks are the lines of a form's box, so that they can also be typed.
 * @param {EventPage} eventPage @param {HTMLTextAreaElement} box */
function pickingMap({ page }, box) {
  const map = new SeatMap(page.signal, (name) => {
    const wasPicked = map.picked.delete(name);
    if (!wasPicked && findSeat(map.plan, name)?.state === 'free') map.picked.add(name);
    map.cursor = name;
    box.value = [...map.picked].join('\n');
    box.dispatchEvent(new Event('input', { bubbles: true }));
  }, (name) => map.moveTo(name));
  box.addEventListener('input', () => {
    const lines = box.value.split('\n').map((line) => line.trim()).filter(Boolean);
    map.picked = new Set(lines.map((line) => findSeat(map.plan, line)?.name ?? line));
    map.draw();
  });
  return map;
}

/** @param {SeatMap} map */
function checkPicks(map) {
  const classes = new Set([...map.picked].flatMap((name) => {
    const seat = findSeat(map.plan, name);
    return seat ? [seat.option] : [];
  }));
  if (classes.size > 1) {
    throw new Refusal('Sell the seats of one price class at a time.', { fields: ['seats'] });
  }
}

/** @param {EventPage} eventPage */
export async function boxOfficeTab(eventPage) {
  const event = eventPage.current();
  const form = pageForm({
    title: 'Sell or hold',
    intro: 'This takes no payment.',
    action: 'Book it',
    fields: saleFields(event),
    check: () => (map ? checkPicks(map) : undefined),
    submit: (values) => sell(event, { ...values, seats: map && [...map.picked] }),
  });
  const seatBox = form.querySelector('textarea');
  /** @type {SeatMap | null} */
  const map = seatBox && pickingMap(eventPage, seatBox);
  const hall = map && await liveHall(eventPage, map);
  return [
    h('div', { class: 'read-only' }, note('This console is read-only, so it sells nothing.')),
    hall && h('section', { class: 'card changes' },
      h('div', { class: 'tools' }, hall.tools), hall.legend, map.element),
    h('section', { class: 'card changes' }, form),
  ];
}
