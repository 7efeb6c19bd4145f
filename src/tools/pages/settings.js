// The settings of events and options: how each is shown, edited and sent.

import { dateAndTime, duration, limit, number } from './format.js';
import { Refusal } from './refusals.js';

/** @typedef {import('./dialog.js').Values} Values */

/**
 * A field whose name is as in the protocol. `unset` is what having no time means.
 * @typedef {import('./fields.js').Field &
 *   {unset?: string, applies?: (event: EventDetails) => unknown}} Setting
 */

const LARGEST_LIMIT = 1e12;

/** @type {[title: string, settings: Setting[]][]} */
export const EVENT_SETTINGS = [
  ['Sale', [
    {
      name: 'capacity', label: 'Places in all', kind: 'limit',
      hint: 'Lowering it removes nobody.', applies: (event) => !event.seats && !event.codes,
    },
    { name: 'max_per_user', label: 'Most for one person', kind: 'limit', min: 1 },
    { name: 'opens_at', label: 'Opens', kind: 'time', unset: 'At once' },
    { name: 'closes_at', label: 'Closes', kind: 'time', unset: 'Never' },
    { name: 'changes_until', label: 'Changes end', kind: 'time', unset: 'Never' },
    { name: 'hold_seconds', label: 'A hold lasts', kind: 'minutes' },
    {
      name: 'min_options', label: 'Fewest options to choose', kind: 'whole', max: 100,
      applies: (event) => event.options.length || event.min_options,
    },
    {
      name: 'codes_expire_at', label: 'Codes expire', kind: 'time', unset: 'Never',
      applies: (event) => event.codes,
    },
    {
      name: 'no_lone_seats', label: 'Refuse picks that leave a single seat', kind: 'flag',
      applies: (event) => event.seats,
    },
  ]],
  ['Waitlist', [
    { name: 'waitlist', label: 'Keep a waitlist', kind: 'flag' },
    {
      name: 'waitlist_order', label: 'When a group does not fit', kind: 'select',
      choices: [['strict', 'Save places up for it'], ['fill', 'Pass over it']],
      applies: (event) => !event.seats,
    },
    { name: 'offer_seconds', label: 'An offer lasts', kind: 'minutes' },
    { name: 'promote_until', label: 'The line stops moving', kind: 'time', unset: 'Never' },
  ]],
  ['Lottery', [
    {
      name: 'entries_until', label: 'Entries close', kind: 'time', unset: 'No lottery',
      hint: 'Once this time has passed, it cannot be changed.',
    },
    {
      name: 'draw', label: 'The draw', kind: 'select',
      choices: [['auto', 'By itself, as entries close'], ['manual', 'By hand, with your own seed']],
    },
  ]],
  ['Upkeep', [
    {
      name: 'recount', label: 'Recount on every request', kind: 'flag',
      hint: 'This is slower, but notices rows that were deleted by hand.',
    },
  ]],
];

/** @type {Setting[]} */
export const OPTION_SETTINGS = [
  { name: 'capacity', label: 'Places', kind: 'limit' },
  { name: 'max_per_user', label: 'Most for one person', kind: 'limit', min: 1 },
  {
    name: 'reserved', label: 'Places kept for it', kind: 'whole', hint: 'Nobody else gets these.',
  },
  { name: 'reserved_until', label: 'Kept until', kind: 'time', unset: 'For good' },
  { name: 'opens_at', label: 'Opens', kind: 'time', unset: 'With the event' },
  { name: 'closes_at', label: 'Closes', kind: 'time', unset: 'With the event' },
];

/** @param {Setting} setting @param {object} owner The event or the option. */
export function valueOf({ name, kind }, owner) {
  const value = Reflect.get(owner, name);
  return kind === 'flag' ? Boolean(value) : value;
}

/** @param {Setting} setting @param {object} owner */
export function showSetting(setting, owner) {
  const value = valueOf(setting, owner);
  switch (setting.kind) {
    case 'limit': return limit(value);
    case 'time': return value === null ? setting.unset : dateAndTime(value);
    case 'minutes': return duration(value);
    case 'flag': return value ? 'Yes' : 'No';
    case 'select': return setting.choices?.find(([choice]) => choice === value)?.[1];
    default: return number(value);
  }
}

/** @param {Setting} setting @param {object} owner @returns {import('./fields.js').Field} */
export function settingField(setting, owner) {
  const { kind, label, unset, hint = '' } = setting;
  return {
    max: LARGEST_LIMIT,
    ...setting,
    value: valueOf(setting, owner),
    label: kind === 'minutes' ? `${label} (minutes)` : label,
    hint: unset ? `Empty means “${unset.toLowerCase()}”. ${hint}` : hint,
  };
}

/** Only these are sent, so that a colleague's change to another one stays.
 * @param {Setting[]} settings @param {object} owner @param {Values} values */
export const alteredSettings = (settings, owner, values) =>
  settings.filter((setting) => values[setting.name] !== valueOf(setting, owner));

/** As `set_event` takes them. @param {Setting[]} settings @param {Values} values */
export function settingsToSend(settings, values) {
  return Object.fromEntries(settings.map(({ name, kind }) => {
    const value = values[name];
    if (kind === 'time') return [name, value === null ? 'never' : new Date(value).toISOString()];
    return [name, value === null ? 'unlimited' : value];
  }));
}

/** @param {string} words @param {string[]} fields @returns {never} */
function refuse(words, ...fields) {
  throw new Refusal(words, { fields });
}

/** Refuses times that cannot be meant. Times that the user has left alone are not judged.
 * @param {Values} was The event's or the option's settings. @param {Values} values
 * @param {number} nowMs */
export function checkTimes(was, values, nowMs) {
  const { opens_at: opens, closes_at: closes, entries_until: entries } = { ...was, ...values };
  const altered = (/** @type {string[]} */ ...names) =>
    names.filter((name) => name in values && values[name] !== was[name]);
  const window = altered('closes_at', 'opens_at');
  const lottery = altered('entries_until', 'opens_at');
  if (window.length && opens && closes && closes <= opens) {
    refuse('The sale would close before it opens.', ...window);
  }
  if (altered('entries_until').length && entries && entries <= nowMs) {
    refuse('That time has passed, so the entries would close for good.', 'entries_until');
  }
  if (lottery.length && opens && entries > nowMs && entries <= opens) {
    refuse('The entries would close before the sale opens.', ...lottery);
  }
}

/** What the user must be asked before these settings are saved, if anything.
 * @param {EventDetails} event @param {EventDetails | EventOption} owner @param {Values} values */
export function warningAbout(event, owner, values) {
  const { capacity = owner.capacity, closes_at: closes = owner.closes_at, draw } = values;
  const taken = owner.confirmed + owner.held;
  const growth = Math.sign((capacity ?? Infinity) - (owner.capacity ?? Infinity));
  const awaitsDraw = event.draw === 'manual' && !event.seed &&
    (event.entries_until ?? Infinity) <= event.now;
  if (draw === 'auto' && awaitsDraw) return 'The lottery is drawn at once. There is only one draw.';
  if (growth > 0 && event.waiting > 0) {
    return 'Those in line get the new places at once, and keep them if you lower the limit again.';
  }
  if (growth < 0 && capacity < taken) {
    return `${number(taken)} are sold or on hold, so ${number(taken - capacity)} would be short.`;
  }
  return closes !== owner.closes_at && closes !== null && closes <= event.now &&
    'That time has passed, so the sale closes at once.';
}

/** Refuses if a setting that the user has altered is no longer what the form showed.
 * @param {Setting[]} altered @param {object} shown @param {object} present */
export function refuseIfChanged(altered, shown, present) {
  const changed = altered.find((setting) => valueOf(setting, shown) !== valueOf(setting, present));
  if (!changed) return;
  refuse(`This has just been changed from ${showSetting(changed, shown)} to ` +
    `${showSetting(changed, present)}, so nothing was saved. Go back and open the form again.`,
  changed.name);
}
