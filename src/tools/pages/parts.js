// The pieces that several pages share.

import { download, get } from './api.js';
import { toast } from './dialog.js';
import { h, update } from './dom.js';
import { address, query } from './format.js';
import { reasonOf } from './refusals.js';

/** @typedef {import('./dom.js').Child} Child */

/** @template T @typedef {[heading: string, cell: (row: T) => Child, style?: string]} Column */

export const PAGE_ROWS = 50;
const TYPING_PAUSE_MS = 250;

/** @param {Child[]} words */
export const empty = (...words) => h('p', { class: 'empty' }, ...words);

/** @param {Child[]} words */
export const note = (...words) => h('p', { class: 'note' }, ...words);

/** @param {string} text @param {string} tone good, warn, bad, info or plain */
export const badge = (text, tone) => h('span', { class: `badge ${tone}` }, text);

/** @param {string} text @param {string[]} path */
export const link = (text, ...path) => h('a', { href: address(...path) }, h('bdi', {}, text));

/** @param {string} event @param {string} name @param {string} text */
export const registrationLink = (event, name, text = name) =>
  link(text, 'event', event, 'registration', name);

/** @param {string} name */
export const orderLink = (name) => link(`Order ${name}`, 'order', name);

/** @param {string | null} user */
export const personLink = (user) =>
  (user ? link(user, 'person', user) : h('span', { class: 'muted' }, 'No name'));

/** @param {Child} trail @param {string} title @param {Child} state @param {Child[]} actions */
export function heading(trail, title, state, ...actions) {
  return h('header', { class: 'heading' },
    h('div', {}, trail && h('nav', { class: 'trail', 'aria-label': 'Up' }, trail),
      h('div', { class: 'title' }, h('h1', { tabindex: -1 }, h('bdi', {}, title)), state)),
    h('div', { class: 'actions' }, ...actions));
}

/** @param {string} title @param {Child} actions @param {Child[]} body */
export function card(title, actions, ...body) {
  return h('section', { class: 'card' },
    h('header', {}, h('h2', {}, title), h('div', { class: 'actions' }, actions)), ...body);
}

/** A button that leads to a change, so a read-only console hides it.
 * @param {string} text @param {() => unknown} onclick @param {string} style */
export function changeButton(text, onclick, style = '') {
  return h('button', { type: 'button', class: `changes ${style}`, onclick }, text);
}

/** A button that acts without a form, and shows its news or its failure as a toast.
 * @param {string} text @param {() => Promise<string | void>} act @param {string} style */
export function actingButton(text, act, style = '') {
  return changeButton(text, () => act().then(
    (news) => news && toast(news), (error) => toast(reasonOf(error), 'bad')), style);
}

/** @param {string} text @param {Parameters<typeof download>} what */
export function downloadButton(text, ...what) {
  const onclick = async (/** @type {{currentTarget: HTMLElement}} */ { currentTarget: button }) => {
    if (button.ariaBusy) return;
    button.ariaBusy = 'true';
    await download(...what).catch((error) => toast(`Nothing was saved. ${reasonOf(error)}`, 'bad'));
    button.ariaBusy = null;
  };
  return h('button', { type: 'button', onclick }, text);
}

/** @param {([label: string, value: Child] | false)[]} facts @param {string} style */
export function factList(facts, style = 'facts') {
  return h('dl', { class: style }, facts.map((fact) =>
    fact && h('div', {}, h('dt', {}, fact[0]), h('dd', {}, fact[1]))));
}

/** On a narrow screen each row becomes a block, with its cells labelled.
 * @template T @param {(Column<T> | false)[]} given @param {T[]} rows */
export function table(given, rows) {
  const columns = given.filter((column) => column !== false);
  return h('table', {},
    h('thead', {}, h('tr', {}, columns.map(([name, , style]) =>
      h('th', { scope: 'col', class: style }, name)))),
    h('tbody', {}, rows.map((row) => h('tr', { 'data-key': Object(row).name },
      columns.map(([name, cell, style]) =>
        h('td', { class: style, 'data-label': name }, cell(row)))))));
}

/** This page's address, with other parameters.
 * @param {Page} page @param {Parameters<typeof query>[0]} values */
export function addressWith(page, values) {
  const path = location.hash.split('?')[0] || '#/';
  return path + query({ ...Object.fromEntries(page.params), ...values });
}

/** Changes parameters of the address without leaving the page.
 * @param {Page} page @param {Record<string, string>} values */
export function setParams(page, values) {
  if (page.signal.aborted) return;
  history.replaceState(null, '', addressWith(page, values));
  for (const [name, value] of Object.entries(values)) page.params.set(name, value);
}

/** @param {Page} page @param {string | number | undefined} next @param {string} words */
export function pager(page, next, words = 'Next page') {
  const isFirst = !page.params.get('from');
  return (!isFirst || Boolean(next)) && h('nav', { class: 'actions pager', 'aria-label': 'Pages' },
    !isFirst && h('a', { class: 'button', href: addressWith(page, { from: '' }) }, 'First page'),
    Boolean(next) && h('a', { class: 'button', href: addressWith(page, { from: next }) }, words));
}

/** @param {Page} page @param {string} label @param {() => void} refresh */
export function searchBox(page, label, refresh) {
  let timer = 0;
  const input = h('input', {
    type: 'search', placeholder: label, 'aria-label': label, value: page.params.get('search'),
    maxlength: 255, autocapitalize: 'none', spellcheck: 'false',
  });
  input.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      setParams(page, { search: input.value, from: '' });
      refresh();
    }, TYPING_PAUSE_MS);
  };
  return input;
}

/** A link to the order that a search box names, while there is one.
 * @param {HTMLInputElement} input */
function orderFinder(input) {
  const element = h('p', { class: 'found-order' });
  let timer = 0;
  const find = async () => {
    const search = input.value.trim();
    // The search beside this one says so if the server is away.
    const found = search ? await get('orders', { search }).catch(() => null) : null;
    if (search === input.value.trim()) {
      update(element, found?.rows[0]?.name === search && orderLink(search));
    }
  };
  input.addEventListener('input', () => {
    clearTimeout(timer);
    timer = setTimeout(find, TYPING_PAUSE_MS);
  });
  find();
  return element;
}

/** A card with a search box and other tools above a list.
 * @param {HTMLInputElement} input @param {Child} tools @param {Child[]} list */
export const searchCard = (input, tools, ...list) => h('section', { class: 'card' },
  h('div', { class: 'tools' }, input, tools), orderFinder(input), ...list);

/**
 * @param {Page} page @param {string} name Of its parameter. @param {string} label
 * @param {string[][]} choices Values and their words. @param {() => void} refresh
 */
export function filter(page, name, label, choices, refresh) {
  const select = h('select', { 'aria-label': label }, choices.map(([value, words]) =>
    h('option', { value, selected: value === page.params.get(name) }, words)));
  select.onchange = () => {
    setParams(page, { [name]: select.value, from: '' });
    refresh();
  };
  return select;
}
