// The tab with an event's seats: the map, and the seat that is picked on it.

import { get, send } from './api.js';
import { h } from './dom.js';
import { addSeats } from './event-forms.js';
import { live } from './live.js';
import {
  actingButton, changeButton, empty, filter, note, personLink, registrationLink, setParams,
} from './parts.js';
import { isMissing } from './refusals.js';
import { CLASS_COLOURS, SeatMap } from './seat-map.js';
import { layOut } from './seat-plan.js';
import { stateBadge, stateWords } from './states.js';

/** @typedef {import('./event.js').EventPage} EventPage */

/** @param {string} event @param {Seat} seat */
function blockButton(event, seat) {
  const blocked = seat.status === 'free';
  return actingButton(blocked ? 'Block' : 'Unblock', async () => {
    await send({ op: 'block_seats', event, seats: [seat.name], blocked });
    return `${seat.name} is ${blocked ? 'off' : 'back on'} sale.`;
  });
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
  const render = (/** @type {Seat | string} */ seat) => h('div', { class: 'seat', role: 'status' },
    typeof seat === 'string' ? h('span', { class: 'muted' }, seat) : [
      h('strong', {}, `Seat ${seat.name}`), seat.option && h('bdi', {}, seat.option),
      stateBadge(seat.status),
      ...(seat.registration ? [personLink(seat.user), registrationLink(event, seat.registration)]
        : [blockButton(event, seat)]),
    ]);
  return live(page, { load, render, version });
}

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

/** @param {EventPage} eventPage */
export async function hallTab(eventPage) {
  const { page, name, version, current } = eventPage;
  const picked = await livePickedSeat(eventPage);
  const input = h('input', {
    type: 'search', placeholder: 'Find a seat, such as A-12', 'aria-label': 'Find a seat',
    maxlength: 255, value: page.params.get('seat'),
  });
  const pick = (/** @type {string} */ seat) => {
    input.value = seat;
    setParams(page, { seat });
    map.pick(seat);
    picked.refresh();
  };
  const map = new SeatMap(page.signal, pick);
  const showClass = () => {
    map.shownClass = page.params.get('class') ?? '';
    map.draw();
  };
  map.picked = input.value;
  input.onchange = () => pick(input.value.trim());
  const legend = await live(page, {
    load: () => get('hall', { event: name }),
    render: (hall) => {
      map.plan = layOut(hall);
      showClass();
      return drawLegend(hall, map.plan.classes);
    },
    version,
  });
  const classes = map.plan.classes.map((option) => [option, option]);
  return h('section', { class: 'card' },
    h('div', { class: 'tools' }, input,
      classes.length > 0 &&
        filter(page, 'class', 'Price class', [['', 'Every class'], ...classes], showClass),
      h('button', { 'aria-label': 'Zoom out', onclick: () => map.zoom(1 / 1.5) }, '−'),
      h('button', { 'aria-label': 'Zoom in', onclick: () => map.zoom(1.5) }, '+'),
      changeButton('Add seats', () => addSeats(current()))),
    picked.element, legend.element, map.element);
}
