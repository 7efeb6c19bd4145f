// Forms, on the page or in a dialog. A refusal shows at its field, and what was typed stays.

import { find, h } from './dom.js';
import { drawField, readField } from './fields.js';
import { Refusal, reasonOf } from './refusals.js';

/** @typedef {import('./fields.js').Field} Field */

/** What the shown fields were read as, by their names. @typedef {Record<string, any>} Values */

/**
 * @typedef {object} Form
 * @property {string} title
 * @property {string} action The button's words.
 * @property {string} [intro]
 * @property {(Field | false)[]} [fields]
 * @property {boolean} [isFinal] It cannot be undone.
 * @property {string} [retype] A name to type first, for what would be very bad to do by mistake.
 * @property {(values: Values) => string | false | void} [check] It throws a Refusal for values that
 *   do not go together, or gives a warning that the user must accept first.
 * @property {(values: Values) => Promise<string | void>} submit Gives the news to show.
 */

/** @param {string} text @param {'good' | 'warn' | 'bad'} tone */
export function toast(text, tone = 'good') {
  const element = h('p', { class: tone }, text);
  find('#toast').append(element);
  setTimeout(() => element.remove(), tone === 'good' ? 5000 : 12000);
}

/** A name as it looks, so that any can be typed from the screen. @param {string} name */
const asSeen = (name) => name.normalize('NFKC').replace(/\p{Cf}/gu, '').replace(/\s+/g, ' ').trim();

/** @param {string} warning */
const isAccepted = (warning) => openDialog({
  title: 'Are you sure?', intro: warning, action: 'Yes, go on', isFinal: true,
  submit: async () => {},
});

class FormView {
  #refusal = h('p', { class: 'refusal', role: 'alert' });

  /** @param {Form} form @param {() => void} onEnd @param {HTMLElement} [back] */
  constructor(form, onEnd, back) {
    /** @type {Field | false} */
    const retyped = form.retype !== undefined &&
      { name: 'retyped', label: `To be sure, type “${form.retype}”`, kind: 'text' };
    this.form = form;
    this.onEnd = onEnd;
    this.parts = [...form.fields ?? [], retyped].filter((field) => field !== false)
      .map((field) => ({ field, box: drawField(field) }));
    this.button = h('button', { class: form.isFinal ? 'danger' : 'primary' }, form.action);
    this.footer = h('footer', {}, h('div', { class: 'actions' }, this.button, back));
    this.element = h('form', { autocomplete: 'off', novalidate: true },
      h('h2', {}, h('bdi', {}, form.title)),
      h('div', { class: 'fields' }, form.intro && h('p', {}, form.intro),
        this.parts.map(({ box }) => box)),
      this.footer);
    this.drawn = new FormData(this.element);
    this.element.oninput = this.showFields;
    this.element.onsubmit = this.#onSubmit;
    this.showFields();
  }

  showFields = () => {
    const typed = new FormData(this.element);
    for (const { field, box } of this.parts) {
      box.hidden = field.isShown?.((name) => typed.getAll(name).join('\n')) === false;
    }
  };

  /** @returns {Values} */
  #read() {
    const typed = new FormData(this.element);
    const values = Object.fromEntries(this.parts.filter(({ box }) => !box.hidden)
      .map(({ field, box }) => [field.name, readField(field, box, this.drawn, typed)]));
    if (this.form.retype && asSeen(String(values.retyped)) !== asSeen(this.form.retype)) {
      throw new Refusal('That is not the same.', { fields: ['retyped'] });
    }
    return values;
  }

  /** @param {unknown} error */
  #showRefusal(error) {
    const [part] = (error instanceof Refusal ? error.fields : []).flatMap((name) =>
      this.parts.filter(({ field, box }) => field.name === name && !box.hidden));
    const input = part?.box.querySelector('input, select, textarea');
    this.#refusal.textContent = reasonOf(error);
    if (part) part.box.append(this.#refusal);
    else this.footer.prepend(this.#refusal);
    input?.setAttribute('aria-invalid', 'true');
    if (input instanceof HTMLElement) input.focus();
    this.#refusal.scrollIntoView({ block: 'nearest' });
  }

  async #carryOut() {
    const values = this.#read();
    const warning = this.form.check?.(values);
    if (warning && !await isAccepted(warning)) return;
    const news = await this.form.submit(values);
    this.onEnd();
    if (news) toast(news);
  }

  /** @param {Event} event */
  #onSubmit = async (event) => {
    event.preventDefault();
    if (this.button.ariaBusy) return;
    this.button.ariaBusy = 'true';
    this.#refusal.remove();
    this.element.querySelector('[aria-invalid]')?.removeAttribute('aria-invalid');
    await this.#carryOut().catch((error) => {
      const endsForm = error instanceof Refusal && error.endsForm;
      if (endsForm) this.onEnd();
      if (endsForm || !this.element.isConnected) toast(reasonOf(error), endsForm ? 'warn' : 'bad');
      else this.#showRefusal(error);
    });
    this.button.ariaBusy = null;
  };
}

/** A form that stands on the page. @param {Form} form */
export const pageForm = (form) => new FormView(form, () => {}).element;

/** Resolves when it closes, with whether it was carried out.
 * @param {Form} form @returns {Promise<boolean>} */
export function openDialog(form) {
  const hasFields = form.retype !== undefined || form.fields?.some(Boolean);
  const back = h('button', {
    type: 'button', autofocus: form.isFinal && !hasFields, onclick: () => dialog.close(),
  }, 'Go back');
  const { element } = new FormView(form, () => dialog.close('done'), back);
  const dialog = h('dialog', { class: 'form', 'aria-label': form.title }, element);
  document.body.appendChild(dialog).showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === 'done');
    };
  });
}
