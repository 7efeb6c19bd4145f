// The door: one box for a scanner or a thumb, and an answer that can be read at arm's length.

import { getEvent } from './api.js';
import { checkIn, scan } from './door-checks.js';
import { h } from './dom.js';
import { count, moment, number } from './format.js';
import { live } from './live.js';
import { changeButton, heading, link, note, registrationLink } from './parts.js';
import { reasonOf } from './refusals.js';
import { registrationBadge } from './states.js';

/** @typedef {import('./door-checks.js').Outcome} Outcome */

const SIGNS = { good: '✓', warn: '!', bad: '✕', info: '' };
const KEPT_OUTCOMES = 5;

class Door {
  input = h('input', {
    id: 'scan', autofocus: true, autocomplete: 'off', autocapitalize: 'none', spellcheck: 'false',
    enterkeyhint: 'go', maxlength: 255,
  });

  places = h('input', {
    id: 'places', inputmode: 'numeric', pattern: '[1-9][0-9]*', placeholder: 'All',
    autocomplete: 'off',
  });

  answer = h('div', { 'aria-live': 'assertive' });
  history = h('ol', { class: 'history', 'aria-label': 'Latest answers' });

  /** A scanner may be quicker than the server, so scans take turns. */
  #turns = Promise.resolve();

  /** @param {string} event */
  constructor(event) {
    this.event = event;
  }

  /** The number of places that was asked for, which holds for one scan. */
  takePlaces() {
    const asked = Number(this.places.value) || null;
    this.places.value = '';
    return asked;
  }

  /** @param {string} text What it is about. @param {() => Promise<Outcome>} act */
  run(text, act) {
    this.input.focus();
    this.#turns = this.#turns.then(async () => {
      this.answer.replaceChildren(h('div', { class: 'answer' }, h('p', {}, 'Checking…')));
      /** @type {Outcome} */
      const outcome = await act().catch((error) =>
        ({ tone: 'bad', title: 'That did not work', lines: [text, reasonOf(error)] }));
      this.answer.replaceChildren(this.#drawOutcome(outcome));
      if (!outcome.choices) this.#remember(outcome);
      if (outcome.tone === 'bad' || outcome.tone === 'warn') navigator.vibrate?.([150, 80, 150]);
    });
  }

  /** @param {Outcome} outcome */
  #remember({ title, lines }) {
    this.history.prepend(h('li', {}, h('strong', {}, title), h('bdi', {}, lines[0]),
      h('small', {}, moment(Date.now()))));
    this.history.children[KEPT_OUTCOMES]?.remove();
  }

  /** @param {RegistrationRow} row */
  #drawChoice(row) {
    const act = () => {
      const asked = this.takePlaces();
      this.run(row.name, () => checkIn(this.event, row.name, asked));
    };
    const isLeft = row.redeemed < row.quantity;
    return h('li', {},
      h('div', {}, h('bdi', {}, row.user ?? row.name),
        h('small', {}, `${row.name} · ${count(row.quantity, 'place')}`), registrationBadge(row)),
      row.status === 'confirmed' &&
        changeButton(isLeft ? 'Check in' : 'Look', act, isLeft ? 'primary' : ''));
  }

  /** @param {Outcome} outcome */
  #drawOutcome({ tone, title, lines, registration, choices, undo }) {
    return h('div', { class: `answer ${tone}` },
      h('h2', {}, SIGNS[tone] && h('span', { 'aria-hidden': 'true' }, SIGNS[tone]), title),
      lines.map((line) => line && h('p', {}, h('bdi', {}, line))),
      choices && h('ul', {}, choices.map((row) => this.#drawChoice(row))),
      h('div', { class: 'actions' },
        undo && changeButton('Undo', () => this.run(String(lines[0]), undo)),
        registration && registrationLink(this.event, registration)));
  }
}

/** @param {Page} page @param {string} name */
export async function doorPage(page, name) {
  const top = await live(page, {
    load: () => getEvent(name),
    render: (event) => heading(link('Door', 'door'), name, null, h('p', { class: 'muted' },
      event.codes ? `${number(event.confirmed)} given out`
        : `${number(event.redeemed)} of ${number(event.confirmed)} checked in`)),
    pauseMs: 5000,
  });
  const door = new Door(name);
  const form = h('form', { class: 'changes' },
    h('div', { class: 'field' },
      h('label', { for: 'scan' }, 'Scan a ticket, or type a name'), door.input),
    h('div', { class: 'field' }, h('label', { for: 'places' }, 'Places'), door.places),
    h('button', { class: 'primary' }, 'Check'));
  form.onsubmit = (event) => {
    event.preventDefault();
    const text = door.input.value.trim();
    if (!text) return door.input.focus();
    const asked = door.takePlaces();
    door.input.value = '';
    door.run(text, () => scan(top.data, text, asked));
  };
  return h('div', { class: 'stack door' }, top.element, form,
    h('div', { class: 'read-only' }, note('This console is read-only, so it checks nobody in.')),
    door.answer, door.history);
}
