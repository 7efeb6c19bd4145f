// A live map of a hall with its tools, and the tab that shows whose a seat is.

import { get } from './api.js';
import { h } from './dom.js';
import { addSeats } from './event-forms.js';
import { live } from './live.js';
import {
  actingButton, changeButton, empty, filter, note, personLink, registrationLink, setParams,
} from './parts.js';
import { isMissing } from './refusals.js';
import { CLASS_COLOURS, SeatMap } from './seat-map.js';
import { findSeat, layOut } from './seat-plan.js';
import { send } from './send.js';
import { stateBadge, stateWords } from './words.js';

/** @typedef {import('./event.js').EventPage} EventPage */

/** @param {Hall} hall @param {string[]} classes */
function drawLegend(hall, classes) {
  if (!hall.rows.length) return empty('This hall has no seats yet. Add its best row first.');
  return [
    h('ul', { class: 'legend' },
      ['free', 'held', 'confirmed', 'blocked'].map((state) =>
        h('li', {}, h('i', { class: state }), stateWords(state))),
      classes.map((name, i) =>
        h('li', {}, h('i', { class: `class-${i % CLASS_COLOURS}` }), h('bdi', {}, name)))),
    hall.is_partial && note('This hall is too large to show whole. Find any seat by its name.'),
  ];
}

/** Keeps the map up to date, and gives its legend and its tools.
 * @param {EventPage} eventPage @param {SeatMap} map */
export async function liveHall({ page, name, version }, map) {
  const showClass = () => {
    map.shownClass = page.params.get('class') ?? '';
    map.draw();
  };
  const { element: legend } = await live(page, {
    load: () => get('hall', { event: name }),
    render: (hall) => {
      map.plan = layOut(hall);
      showClass();
      return drawLegend(hall, map.plan.classes);
    },
    version,
  });
  const classes = map.plan.classes.map((option) => [option, option]);
  const tools = [
    classes.length > 0 &&
      filter(page, 'class', 'Price class', [['', 'Every class'], ...classes], showClass),
    h('button', { 'aria-label': 'Zoom out', onclick: () => map.zoom(1 / 1.5) }, '−'),
    h('button', { 'aria-label': 'Zoom in', onclick: () => map.zoom(1.5) }, '+'),
  ];
  return { legend, tools };
}

/** @param {string} event @param {Seat | string} seat Or what to say in place of one. */
function drawSeat(event, seat) {
  if (typeof seat === 'string') return h('span', { class: 'muted' }, seat);
  const blocked = seat.status === 'free';
  const isUnsold = blocked || seat.status === 'blocked';
  return [
    h('strong', {}, `Seat ${seat.name}`), seat.option && h('bdi', {}, seat.option),
    stateBadge(seat.status),
    seat.registration && personLink(seat.user),
    seat.registration && registrationLink(event, seat.registration),
    isUnsold && actingButton(blocked ? 'Block' : 'Unblock', async () => {
      await send({ op: 'block_seats', event, seats: [seat.name], blocked });
      return `${seat.name} is ${blocked ? 'off' : 'back on'} sale.`;
    }),
  ];
}

/** @param {EventPage} eventPage */
function livePickedSeat({ page, name: event, version }) {
  const load = async () => {
    const name = page.params.get('seat');
    if (!name) return 'Pick a seat to see whose it is, or to block it.';
    try {
      return (await get('seat', { event, name })).rows[0];
    } catch (error) {
      if (!isMissing(error)) throw error;
      return `There is no seat “${name}”. Type its row, a dash and its number, as in A-12.`;
    }
  };
  return live(page, {
    load,
    render: (seat) => h('div', { class: 'seat', role: 'status' }, drawSeat(event, seat)),
    version,
  });
}

/** @param {EventPage} eventPage */
export async function hallTab(eventPage) {
  const { page, current } = eventPage;
  const picked = await livePickedSeat(eventPage);
  const input = h('input', {
    type: 'search', placeholder: 'Find a seat, such as A-12', 'aria-label': 'Find a seat',
    maxlength: 255, value: page.params.get('seat'),
  });
  const pick = (/** @type {string} */ typed) => {
    const seat = findSeat(map.plan, typed);
    const name = input.value = seat?.name ?? typed;
    setParams(page, { seat: name });
    map.moveTo(name);
    // The map's own knowledge shows at once, so that no button stays behind for the seat before.
    picked.show(seat ? { ...seat, status: seat.state, registration: null, user: null } : '', null);
    picked.refresh();
  };
  const map = new SeatMap(page.signal, pick);
  map.cursor = input.value;
  input.onchange = () => pick(input.value.trim());
  const { legend, tools } = await liveHall(eventPage, map);
  return h('section', { class: 'card' },
    h('div', { class: 'tools' }, input, tools,
      changeButton('Add seats', () => addSeats(current()))),
    picked.element, legend, map.element);
}
