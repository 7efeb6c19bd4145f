// The tabs that describe an event: its summary, and its settings.

import { get, getEvent } from './api.js';
import { fillBar, salesChart } from './charts.js';
import { h } from './dom.js';
import {
  cancelEvent, closeEntries, drawLottery, editOption, editSettings, removeOption,
} from './event-forms.js';
import { address, count, dateAndTime, limit, number } from './format.js';
import { live } from './live.js';
import { card, changeButton, empty, factList, note, table } from './parts.js';
import { EVENT_SETTINGS, OPTION_SETTINGS, showSetting } from './settings.js';

/** @typedef {import('./event.js').EventPage} EventPage */

/** The settings in which an option differs from a plain one. @param {EventOption} option */
function optionRules(option) {
  return OPTION_SETTINGS.filter(({ name }) => name !== 'capacity' && Reflect.get(option, name))
    .map((setting) => h('small', {}, `${setting.label}: ${showSetting(setting, option)}`));
}

/** @param {EventOption} option */
function optionFill(option) {
  const of = option.capacity === null ? '' : ` of ${number(option.capacity)}`;
  return [fillBar(option), h('small', {}, `${number(option.confirmed)}${of} confirmed`,
    option.held > 0 && ` · ${number(option.held)} on hold`)];
}

/** An option's own limit may have room that the event has not.
 * @param {EventOption} option @param {EventDetails} event */
function freeIn(option, event) {
  const isKept = (option.reserved_until ?? Infinity) > event.now;
  const kept = isKept ? Math.max(option.reserved - option.confirmed - option.held, 0) : 0;
  const room = event.room === null || event.seats ? null : event.room + kept;
  const limits = [option.available, event.available, room].filter((places) => places !== null);
  return event.cancelled ? 0 : limits.length ? Math.min(...limits) : null;
}

/** @param {EventDetails} event */
function optionsCard(event) {
  return card('Options', changeButton('Add an option', () => editOption(event)),
    event.options.length ? table([
      ['Option', (option) => [h('bdi', {}, option.name), ...optionRules(option)], 'main'],
      ['Places', optionFill, 'wide bare'],
      ['Free', (option) => limit(freeIn(option, event)), 'number'],
      ['', (option) => [changeButton('Edit', () => editOption(event, option), 'quiet'),
        !option.seat_count && changeButton('Remove', () => removeOption(event, option), 'quiet')],
      'buttons'],
    ], event.options)
      : empty('An option is a limit within the event, such as a ticket type. This one has none.'));
}

/** @param {EventDetails} event @param {number} closesMs */
function lotteryCard(event, closesMs) {
  const { lottery_stage: stage, entries_digest: digest, seed } = event;
  const isOpen = event.now < closesMs;
  const awaitsSeed = !isOpen && event.draw === 'manual' && !seed && !event.cancelled;
  const entries = `${address('event', event.name, 'registrations')}?status=entered`;
  const draw = stage === 'drawn' ? 'Done' : awaitsSeed ? 'It is yours to start'
    : !isOpen ? 'Under way' : event.draw === 'manual' ? 'By hand, after entries close'
      : 'By itself, as entries close';
  const button = awaitsSeed ? changeButton('Draw', () => drawLottery(event), 'primary')
    : isOpen && !event.cancelled &&
      changeButton('Close the entries now', () => closeEntries(event));
  return card('Lottery', button,
    factList([
      [isOpen ? 'Entries close' : 'Entries closed', dateAndTime(closesMs)],
      stage !== 'drawn' &&
        ['Entries', h('a', { href: entries }, count(event.entered, 'entry', 'entries'))],
      ['The draw', event.cancelled && stage !== 'drawn' ? 'Called off' : draw],
      digest !== null && ['Digest of the entries', h('code', {}, digest)],
      seed !== null && ['Seed', h('code', {}, seed)],
    ]));
}

/** A part that is drawn from the event alone.
 * @param {EventPage} eventPage @param {(event: EventDetails) => import('./dom.js').Child} render */
async function fromEvent({ page, name, version }, render) {
  return (await live(page, { load: () => getEvent(name), render, version })).element;
}

/** @param {EventPage} eventPage */
export async function summaryTab(eventPage) {
  const { page, name, version } = eventPage;
  const [sales, lottery, options] = await Promise.all([
    live(page, {
      load: () => get('sales', { event: name }), render: salesChart, version, pauseMs: 10000,
    }),
    eventPage.current().entries_until !== null && fromEvent(eventPage,
      (event) => event.entries_until !== null && lotteryCard(event, event.entries_until)),
    fromEvent(eventPage, optionsCard),
  ]);
  return [lottery, card('Sales over time', null, sales.element), options];
}

/** @param {EventDetails} event */
function drawSettings(event) {
  const cards = EVENT_SETTINGS.map(([title, all]) => {
    const settings = all.filter((setting) => setting.applies?.(event) ?? true);
    const edit = () => editSettings(event, title, settings);
    return card(title, changeButton(`Edit ${title.toLowerCase()}`, edit), factList([
      ...settings.map((setting) =>
        /** @type {[string, string]} */ ([setting.label, showSetting(setting, event)])),
      title === 'Upkeep' && ['Capitals matter in names', event.case_sensitive ? 'Yes' : 'No'],
    ]));
  });
  const ending = card('Calling it off',
    changeButton('Cancel the event', () => cancelEvent(event), 'risky'),
    note('This cancels every registration, and closes the sale for good. ' +
      'To stop selling only, set when the sale closes.'));
  return [h('div', { class: 'pair' }, cards),
    !event.cancelled && h('div', { class: 'changes' }, ending)];
}

/** @param {EventPage} eventPage */
export const settingsTab = (eventPage) => fromEvent(eventPage, drawSettings);
