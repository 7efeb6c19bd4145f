// The door: one box for a scanner or a thumb, and an answer that can be read at arm's length.

import { getEvent } from './api.js';
import { h, update } from './dom.js';
import { count, moment, number } from './format.js';
import { liveAtOnce } from './live.js';
import { changeButton, heading, link, note, registrationLink } from './parts.js';
import { catchScans } from './scanner.js';
import { SCANS_CHANGED, addScan, allScans, delayReason, revise } from './scans.js';
import { play } from './sounds.js';
import { registrationBadge, wordsFor } from './words.js';

const SIGNS = { good: '✓', warn: '!', bad: '✕', info: '?', plain: '' };
const LISTED_SCANS = 10;

/** After this, green gives way, so that it cannot be taken for the next guest's. */
const GREEN_MS = 10000;

/** Some scanners end with two Enters, and the second must not answer a question. */
const SECOND_ENTER_MS = 150;

/** Whether staff have yet to see a refusal, or to answer a question. @param {Scan} scan */
const needsStaff = ({ outcome, isDismissed }) =>
  outcome && !isDismissed && outcome.tone !== 'good' && outcome.tone !== 'plain';

class Door {
  input = h('input', {
    id: 'scan', autofocus: true, autocomplete: 'off', autocapitalize: 'none', spellcheck: 'false',
    enterkeyhint: 'go', maxlength: 255,
  });

  acceptsNames = h('input', { type: 'checkbox' });
  places = h('output', { 'aria-label': 'Places' });
  element = h('div', { class: 'stack changes' });

  /** How many places the next scan uses, or 0 for all. */
  #asked = 0;
  /** The key of the scan that is shown large. */
  #latest = '';
  #scannedMs = 0;
  #greenTimer = 0;
  #listsAll = false;
  /** @type {Outcome | null} */
  #trouble = null;

  /** @param {string} event @param {AbortSignal} signal */
  constructor(event, signal) {
    const setting = `accepts names ${location.pathname} ${event}`;
    this.event = event;
    this.acceptsNames.checked = Boolean(localStorage.getItem(setting));
    this.acceptsNames.onchange = () => {
      localStorage.setItem(setting, this.acceptsNames.checked ? 'yes' : '');
      this.input.focus();
    };
    catchScans(this.input, this.scan, signal);
    addEventListener(SCANS_CHANGED, this.#onScansChanged, { signal });
    addEventListener('blur', () => this.#setTrouble('Scans cannot get here',
      'Another window has the keyboard. Click this page.'), { signal });
    addEventListener('focus', () => this.#setTrouble(), { signal });
    this.#draw();
  }

  /** @param {string} [title] @param {string[]} lines */
  #setTrouble(title, ...lines) {
    this.#trouble = title ? { tone: 'bad', title, lines } : null;
    this.#draw();
  }

  /** @param {Event} event */
  #onScansChanged = (event) => {
    /** @type {Scan | undefined} */
    const answered = event instanceof CustomEvent ? event.detail : undefined;
    const isLatest = answered?.key === this.#latest;
    // The good sound of an earlier scan would be taken for that of the guest who stands here now.
    if (answered?.outcome && (isLatest || needsStaff(answered))) play(answered.outcome.tone);
    if (isLatest && answered.outcome?.tone === 'good') {
      this.#greenTimer = setTimeout(() => this.#show(''), GREEN_MS);
    }
    this.#draw();
  };

  /** @param {string} key */
  #show(key) {
    clearTimeout(this.#greenTimer);
    this.#latest = key;
    this.#draw();
  }

  /** @param {string} text @param {Partial<Scan>} more */
  #add(text, more = {}) {
    const { event, acceptsNames: { checked: acceptsNames } } = this;
    const asked = this.#asked || more.asked || null;
    this.#asked = 0;
    this.#trouble = null;
    this.input.focus();
    try {
      this.#show(addScan({ event, text, acceptsNames, ...more, asked }));
    } catch {
      play('bad');
      this.#setTrouble('Not checked', text, 'This browser’s storage is full or turned off.');
    }
  }

  /** Without a text, it answers the question that is shown. @param {string} text */
  scan = (text) => {
    if (document.body.classList.contains('is-read-only')) return;
    const latest = allScans().find(({ key }) => key === this.#latest);
    if (text.trim()) {
      this.#scannedMs = performance.now();
      this.#add(text.trim());
    } else if (latest && needsStaff(latest) && latest.outcome?.holder !== undefined &&
        performance.now() - this.#scannedMs > SECOND_ENTER_MS) {
      this.#choose(latest, latest.text, latest.outcome.holder);
    }
  };

  /** @param {Scan} scan @param {string} registration @param {string} holder */
  #choose(scan, registration, holder) {
    if (revise(scan, { isDismissed: true })) this.#add(registration, { holder, asked: scan.asked });
  }

  /** @param {Scan[]} scans */
  #dismiss(...scans) {
    for (const scan of scans) revise(scan, { isDismissed: true });
    this.input.focus();
  }

  /** @param {number} step */
  changePlaces(step) {
    this.#asked = Math.max(this.#asked + step, 0);
    this.input.focus();
    this.#draw();
  }

  /** @param {Scan} scan @param {FoundRegistration} row */
  #drawChoice(scan, row) {
    const isLeft = row.status === 'confirmed' && row.redeemed < row.quantity;
    const { use, unit } = wordsFor(row);
    return h('li', {},
      h('div', {}, h('bdi', {}, row.user ?? row.name),
        h('small', {}, `${row.name} · ${count(row.quantity, unit)}`,
          row.was_passed_on > 0 && ' · passed on to them'),
        registrationBadge(row)),
      isLeft && changeButton(use, () => this.#choose(scan, row.name, row.user ?? ''), 'primary'));
  }

  /** @param {Scan} scan @param {Outcome} outcome */
  #drawActions(scan, { undo, holder, registration, lines }) {
    const onUndo = () => revise(scan, { isUndone: true }) &&
      this.#add(lines[0] ?? '', { undoes: undo });
    return h('div', { class: 'actions' },
      holder !== undefined && needsStaff(scan) &&
        changeButton('Yes, it is', () => this.#choose(scan, scan.text, holder), 'primary'),
      undo && !scan.isUndone && changeButton('Undo', onUndo),
      needsStaff(scan) && changeButton('Dismiss', () => this.#dismiss(scan)),
      registration && registrationLink(this.event, registration, 'Open'));
  }

  /** @param {Outcome} outcome @param {Scan} [scan] @param {string} style */
  #drawOutcome(outcome, scan, style = 'answer') {
    const { tone, title, lines, choices, holder } = outcome;
    return h('div', { class: `${style} ${tone}` },
      h('h2', {}, SIGNS[tone] && h('span', { 'aria-hidden': 'true' }, SIGNS[tone]), title),
      lines.map((line) => line && h('p', {}, h('bdi', {}, line))),
      holder !== undefined && style === 'answer' && h('small', {}, 'Press Enter if it is.'),
      scan && choices && h('ul', {}, choices.map((row) => this.#drawChoice(scan, row))),
      scan && this.#drawActions(scan, outcome));
  }

  /** @param {Scan} [scan] */
  #drawLatest(scan) {
    if (this.#trouble) return this.#drawOutcome(this.#trouble);
    if (!scan || scan.isDismissed) {
      return this.#drawOutcome({ tone: 'plain', title: 'Ready', lines: [] });
    }
    return scan.outcome ? this.#drawOutcome(scan.outcome, scan) : this.#drawOutcome({
      tone: 'plain', title: 'Not checked yet', lines: ['This scan is kept until it has an answer.'],
    });
  }

  /** @param {Scan[]} scans */
  #drawHistory(scans) {
    const listAll = () => {
      this.#listsAll = true;
      this.#draw();
    };
    return [
      h('ol', { class: 'history', 'aria-label': 'Answers' },
        scans.slice(this.#listsAll ? 0 : -LISTED_SCANS).reverse().map((scan) => scan.outcome &&
          h('li', { 'data-key': scan.key }, h('strong', {}, scan.outcome.title),
            h('bdi', {}, scan.outcome.lines[0]), scan.isUndone && h('em', {}, 'undone'),
            h('small', {}, moment(scan.atMs)), this.#drawActions(scan, scan.outcome)))),
      !this.#listsAll && scans.length > LISTED_SCANS && changeButton('Show all', listAll),
    ];
  }

  #draw() {
    const scans = allScans().filter(({ event }) => event === this.event);
    const unchecked = scans.filter((scan) => !scan.outcome).length;
    const latest = scans.find(({ key }) => key === this.#latest);
    const open = scans.filter((scan) => needsStaff(scan) && (scan !== latest || this.#trouble));
    this.places.value = this.#asked ? number(this.#asked) : 'All';
    update(this.element,
      h('p', { class: `unchecked ${unchecked || open.length ? 'warn' : 'plain'}`, role: 'status' },
        h('strong', {}, unchecked ? `${count(unchecked, 'scan')} not checked yet. `
          : 'Every scan is checked. '),
        unchecked > 0 && delayReason(),
        open.length > 0 && h('strong', {}, ` ${number(open.length)} to look at below.`)),
      h('div', { 'aria-live': 'assertive' }, this.#drawLatest(latest)),
      h('section', { class: 'open-scans', 'aria-label': 'To look at' },
        open.reverse().map((scan) => scan.outcome && h('div', { 'data-key': scan.key },
          this.#drawOutcome(scan.outcome, scan, 'open-scan'))),
        open.length > 1 && changeButton('Dismiss all', () => this.#dismiss(...open))),
      this.#drawHistory(scans.filter((scan) =>
        scan.outcome && scan.outcome.tone !== 'info' && !needsStaff(scan))));
  }
}

/** It waits for no answer, so that it takes scans while the server is away.
 * @param {Page} page @param {string} name */
export function doorPage(page, name) {
  const tally = liveAtOnce(page, {
    load: () => getEvent(name),
    render: (event) => h('p', { class: 'muted' },
      `${number(event.redeemed)} of ${number(event.confirmed)} ${wordsFor(event).used}`),
    pauseMs: 3000,
  });
  const door = new Door(name, page.signal);
  const stepButton = (/** @type {string} */ label, /** @type {number} */ step) => h('button', {
    type: 'button', 'aria-label': label, onclick: () => door.changePlaces(step),
  }, step > 0 ? '+' : '−');
  const form = h('form', { class: 'changes' },
    h('div', { class: 'field' },
      h('label', { for: 'scan' }, 'Scan a ticket, or type a name'), door.input),
    h('button', { class: 'primary' }, 'Check'),
    h('div', { class: 'tools' },
      h('div', { class: 'stepper' }, 'Places', stepButton('Fewer places', -1), door.places,
        stepButton('More places', 1)),
      h('label', { class: 'tick', title: 'For tickets whose barcode is a registration’s name' },
        door.acceptsNames, 'Accept names')));
  form.onsubmit = (event) => {
    event.preventDefault();
    const text = door.input.value;
    door.input.value = '';
    door.scan(text);
  };
  return h('div', { class: 'stack door' }, heading(link('Door', 'door'), name, null, tally), form,
    h('div', { class: 'read-only' }, note('This console is read-only, so it checks nobody in.')),
    door.element);
}
