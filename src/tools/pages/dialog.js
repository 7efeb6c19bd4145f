// Forms in a dialog. A refusal shows beside the form, and what was typed stays.

import { find, h } from './dom.js';
import { ZONE } from './format.js';
import { Refusal, reasonOf } from './refusals.js';

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {string} label
 * @property {string} [type] Of an input, or else select, textarea, radios or checkboxes.
 * @property {string | string[]} [value] A checkbox's is 'on' or ''.
 * @property {string} [hint]
 * @property {[value: string, label: string][]} [choices]
 * @property {import('./dom.js').Attributes} [attributes]
 * @property {(values: Values) => boolean} [isShown]
 */

/**
 * @typedef {object} Form
 * @property {string} title
 * @property {string} action The button's words.
 * @property {string} [intro]
 * @property {(Field | false)[]} [fields]
 * @property {boolean} [isFinal] It cannot be undone.
 * @property {(values: Values) => Promise<string | void>} submit Gives the news to show.
 */

export class Values {
  /** @param {HTMLFormElement} form */
  constructor(form) {
    this.data = new FormData(form);
  }

  /** @param {string} name */
  text = (name) => String(this.data.get(name) ?? '');

  /** @param {string} name */
  all = (name) => this.data.getAll(name).map(String);
}

let lastId = 0;

/** @param {string} text @param {'good' | 'warn' | 'bad'} tone */
export function toast(text, tone = 'good') {
  const element = h('p', { class: tone }, text);
  find('#toast').append(element);
  setTimeout(() => element.remove(), tone === 'good' ? 5000 : 12000);
}

/** @param {Field} field @param {string} type @param {[string, string]} choice */
function tick(field, type, [value, label]) {
  const checked = [field.value].flat().includes(value);
  return h('label', { class: 'tick' }, h('input', { type, name: field.name, value, checked }),
    h('span', {}, label));
}

/** @param {Field} field @param {string} id */
function control(field, id) {
  const { name, type = 'text', value = '', choices = [] } = field;
  const attributes = { id, name, 'aria-describedby': `${id}-hint`, ...field.attributes };
  if (type === 'textarea') return h('textarea', { rows: 5, ...attributes }, value);
  if (type !== 'select') return h('input', { type, value: String(value), ...attributes });
  return h('select', attributes, choices.map(([choice, label]) =>
    h('option', { value: choice, selected: choice === value }, label)));
}

/** @param {Field} field */
function drawField(field) {
  const id = `field-${++lastId}`;
  const zone = field.type === 'datetime-local' && ` In ${ZONE} time.`;
  const hint = h('small', { id: `${id}-hint` }, field.hint, zone);
  if (field.type === 'checkbox') {
    return h('fieldset', { class: 'field' }, tick(field, 'checkbox', ['on', field.label]), hint);
  }
  if (field.type === 'radios' || field.type === 'checkboxes') {
    const type = field.type === 'radios' ? 'radio' : 'checkbox';
    return h('fieldset', { class: 'field' }, h('legend', {}, field.label),
      h('div', { class: field.type }, field.choices?.map((choice) => tick(field, type, choice))),
      hint);
  }
  return h('fieldset', { class: 'field' }, h('label', { for: id }, field.label), control(field, id),
    hint);
}

/** @param {HTMLFormElement} element @param {Field[]} fields @param {unknown} error */
function describeRefusal(element, fields, error) {
  const field = fields.find(({ name }) => error instanceof Refusal && name === error.field);
  if (!field) return reasonOf(error);
  const input = element.elements.namedItem(field.name);
  if (input instanceof HTMLElement) {
    input.setAttribute('aria-invalid', 'true');
    input.focus();
  }
  return reasonOf(error).replace(new RegExp(`^"?${field.name}"?(?= )`, 'i'), `“${field.label}”`);
}

/** Resolves when it closes, with whether it was carried out. @param {Form} form */
export function openDialog(form) {
  const fields = (form.fields ?? []).filter((field) => field !== false);
  const boxes = fields.map(drawField);
  const refusal = h('p', { class: 'refusal', role: 'alert' });
  const button = h('button', { class: form.isFinal ? 'danger' : 'primary' }, form.action);
  const back = h('button', {
    type: 'button', autofocus: form.isFinal && !fields.length, onclick: () => dialog.close(),
  }, 'Go back');
  const element = h('form', { autocomplete: 'off' }, h('h2', {}, form.title),
    h('div', { class: 'fields' }, form.intro && h('p', {}, form.intro), boxes),
    h('footer', {}, refusal, h('div', { class: 'actions' }, button, back)));
  const dialog = h('dialog', { 'aria-label': form.title }, element);

  element.oninput = () => boxes.forEach((box, i) => {
    box.hidden = box.disabled = fields[i]?.isShown?.(new Values(element)) === false;
  });
  element.onsubmit = async (event) => {
    event.preventDefault();
    if (button.ariaBusy) return;
    button.ariaBusy = 'true';
    refusal.textContent = '';
    element.querySelector('[aria-invalid]')?.removeAttribute('aria-invalid');
    try {
      const news = await form.submit(new Values(element));
      dialog.close('done');
      if (news) toast(news);
    } catch (error) {
      if (dialog.open) refusal.textContent = describeRefusal(element, fields, error);
      else toast(reasonOf(error), 'bad');
    }
    button.ariaBusy = null;
  };
  element.dispatchEvent(new Event('input'));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === 'done');
    };
  });
}

/** A field that must be filled with `name`, for what would be very bad to do by mistake.
 * @param {string} name @returns {Field} */
export function retypeField(name) {
  const pattern = ` *${name.trim().replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')} *`;
  return {
    name: 'retyped',
    label: `To be sure, type “${name}”`,
    attributes: { required: true, pattern, autocapitalize: 'none', title: name },
  };
}
