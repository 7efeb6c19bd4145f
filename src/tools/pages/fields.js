// The one way in which a form's fields are drawn and read. What was typed is understood exactly, or
// refused at its field.

import { h } from './dom.js';
import { ZONE, localTime, number } from './format.js';
import { Refusal } from './refusals.js';

/**
 * Each kind is read as a value of one type, which `value` has too:
 *   text, json, select, radios   a string      lines, checkboxes   an array of strings
 *   whole                        a number      limit               a number, or null for none
 *   minutes                      seconds       time                milliseconds, or null for none
 *   flag                         a boolean
 * @typedef {object} Field
 * @property {string} name
 * @property {string} label
 * @property {keyof typeof READERS} kind
 * @property {unknown} [value] Without one, the user must fill the field in.
 * @property {string} [hint]
 * @property {[value: string, label: string][]} [choices]
 * @property {number} [min] Of a number. It is 0 by default.
 * @property {number} [max]
 * @property {boolean} [isOptional] A text or its lines may be left empty.
 * @property {(typed: (name: string) => string) => boolean} [isShown]
 */

const LARGEST_NUMBER = 1e9;
const LONGEST_NAME_BYTES = 255;
const LONGEST_MINUTES = 30 * 24 * 60;
const NO_LIMIT = 'none';

let lastId = 0;

/** @param {Field} field @param {string} words @returns {never} */
function refuse(field, words) {
  throw new Refusal(words, { fields: [field.name] });
}

/** @param {Field} field @param {string} text */
function readName(field, text) {
  const name = text.trim();
  if (!name && !field.isOptional) refuse(field, 'Fill this in.');
  if (/\p{Cc}/u.test(name)) refuse(field, 'Take out the tab or other hidden character.');
  if (new TextEncoder().encode(name).length > LONGEST_NAME_BYTES) {
    refuse(field, 'That is too long.');
  }
  return name;
}

/** 1.000 is refused, because it is a thousand in one country and one in the next.
 * @param {Field} field @param {string} text */
function readWhole(field, text) {
  const { min = 0, max = LARGEST_NUMBER } = field;
  if (!/^\s*\d+\s*$/.test(text)) refuse(field, 'Type a whole number in digits only, such as 1000.');
  if (Number(text) < min) refuse(field, `The least is ${number(min)}.`);
  if (Number(text) > max) refuse(field, `The most is ${number(max)}.`);
  return Number(text);
}

/** @param {Field} field @param {string} text */
function readMinutes(field, text) {
  if (!/^\s*\d+([.,]\d\d?)?\s*$/.test(text)) refuse(field, 'Type minutes, such as 10 or 1.5.');
  const minutes = Number(text.replace(',', '.'));
  if (!minutes || minutes > LONGEST_MINUTES) refuse(field, 'Give more than 0, up to 30 days.');
  return Math.round(minutes * 60);
}

/** @param {Field} field @param {string} text */
function readTime(field, text) {
  if (!text) return null;
  if (!/^2\d{3}-/.test(text)) refuse(field, 'Check the year. It needs four digits, as in 2030.');
  const ms = new Date(text).getTime();
  if (localTime(ms) !== text) refuse(field, 'The clocks skip that time. Choose another.');
  return ms;
}

/** @param {Field} field @param {string} text */
function readLines(field, text) {
  const lines = text.split('\n').filter((line) => line.trim());
  if (!lines.length && !field.isOptional) refuse(field, 'Fill this in.');
  if (lines.length > (field.max ?? Infinity)) {
    refuse(field, `The most is ${number(field.max ?? 0)} lines.`);
  }
  return lines.map((line) => readName(field, line));
}

/** @param {Field} field @param {string} text */
function readJson(field, text) {
  try {
    return JSON.stringify(JSON.parse(text.trim() || '{}') ?? {});
  } catch {
    return refuse(field, 'The details must be JSON, such as {"diet": "vegan"}.');
  }
}

/** Each gets the texts that the browser would send for the field.
 * @satisfies {Record<string, (field: never, texts: string[]) => unknown>} */
const READERS = {
  text: first(readName),
  whole: first(readWhole),
  minutes: first(readMinutes),
  time: first(readTime),
  lines: first(readLines),
  json: first(readJson),
  select: first((_, text) => text),
  flag: first((_, text) => Boolean(text)),
  radios: first((field, text) => text || refuse(field, 'Choose one.')),
  checkboxes: (/** @type {unknown} */ _, /** @type {string[]} */ texts) => texts,
  limit: readLimit,
};

/** @param {(field: Field, text: string) => unknown} read
 * @returns {(field: Field, texts: string[]) => unknown} */
function first(read) {
  return (field, [text = '']) => read(field, text);
}

/** @param {Field} field @param {string[]} texts @returns {number | null} */
function readLimit(field, [text = '', tick]) {
  if (tick === NO_LIMIT) return null;
  return text.trim() ? readWhole(field, text) : refuse(field, 'Type a number, or tick “No limit”.');
}

/** @param {Field} field */
function textOf({ kind, value }) {
  if (value === undefined || value === null) return '';
  if (kind === 'time') return localTime(Number(value));
  if (kind === 'minutes') return String(Number((Number(value) / 60).toFixed(2)));
  return [value].flat().join('\n');
}

/** @param {import('./dom.js').Attributes} attributes @param {string} label */
const drawTick = (attributes, label) =>
  h('label', { class: 'tick' }, h('input', attributes), h('bdi', {}, label));

/** A number and a tick box, of which using one clears the other.
 * @param {Field} field @param {HTMLInputElement} input */
function drawLimit({ name, value }, input) {
  const box = h('input', { type: 'checkbox', name, value: NO_LIMIT, checked: value === null });
  input.oninput = () => Object.assign(box, { checked: false });
  box.oninput = () => box.checked && Object.assign(input, { value: '' });
  return h('div', { class: 'limit' }, input, h('label', { class: 'tick' }, box, 'No limit'));
}

/** Numbers are plain text boxes, because a number box drops the keys that it dislikes in silence.
 * @param {Field} field @param {string} id */
function drawControl(field, id) {
  const { name, kind, value, choices = [] } = field;
  const common = {
    id, name, 'aria-describedby': `${id}-hint`, spellcheck: 'false', autocapitalize: 'none',
  };
  if (kind === 'lines' || kind === 'json') {
    return h('textarea', { ...common, rows: 4 }, textOf(field));
  }
  if (kind === 'select') {
    return h('select', common, choices.map(([choice, label]) =>
      h('option', { value: choice, selected: choice === value }, label)));
  }
  const input = h('input', {
    ...common, value: textOf(field),
    ...(kind === 'time' ? { type: 'datetime-local', max: '9999-12-31T00:00' }
      : kind !== 'text' && { inputmode: kind === 'minutes' ? 'decimal' : 'numeric' }),
  });
  return kind === 'limit' ? drawLimit(field, input) : input;
}

/** @param {Field} field */
export function drawField(field) {
  const { name, label, kind, value, choices = [] } = field;
  const id = `field-${++lastId}`;
  const type = kind === 'radios' ? 'radio' : 'checkbox';
  const ticks = () => h('div', { class: kind }, choices.map(([choice, words]) =>
    drawTick({ type, name, value: choice, checked: [value].flat().includes(choice) }, words)));
  return h('fieldset', { class: 'field' },
    kind === 'flag' ? drawTick({ type, name, checked: Boolean(value) }, label)
      : kind === 'radios' || kind === 'checkboxes' ? [h('legend', {}, label), ticks()]
        : [h('label', { for: id }, h('bdi', {}, label)), drawControl(field, id)],
    h('small', { id: `${id}-hint` }, field.hint, kind === 'time' && ` In ${ZONE} time.`));
}

/**
 * A field that the user has left alone keeps its `value` exactly, even where its box rounds that.
 * @param {Field} field @param {HTMLElement} box As drawField() made it.
 * @param {FormData} drawn The form as it was drawn. @param {FormData} typed
 */
export function readField(field, box, drawn, typed) {
  // A time that is half filled in has no text, and so would pass for an empty one.
  if (box.querySelector('input')?.validity.badInput) {
    refuse(field, 'Fill in both the date and the time, or clear all of it.');
  }
  const texts = typed.getAll(field.name).map(String);
  const isAltered = JSON.stringify(texts) !== JSON.stringify(drawn.getAll(field.name));
  return isAltered || field.value === undefined ? READERS[field.kind](field, texts) : field.value;
}
