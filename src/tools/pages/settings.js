// The settings of events and options: how each is shown, edited and sent.

import { dateAndTime, duration, limit, localTime, number } from './format.js';

/** @typedef {import('./dialog.js').Field} Field */
/** @typedef {string | number | null} Value */

/**
 * @typedef {object} Setting
 * @property {string} name As in the protocol.
 * @property {string} label
 * @property {'limit' | 'number' | 'time' | 'minutes' | 'flag' | 'choice'} kind
 * @property {string} [unset] What having no time means.
 * @property {string} [hint]
 * @property {[string, string][]} [choices]
 * @property {(event: EventDetails) => unknown} [applies]
 */

/** @type {[title: string, settings: Setting[]][]} */
export const EVENT_SETTINGS = [
  ['Sale', [
    {
      name: 'capacity', label: 'Places in all', kind: 'limit',
      hint: 'Lowering it removes nobody.', applies: (event) => !event.seats && !event.codes,
    },
    { name: 'max_per_user', label: 'Most for one person', kind: 'limit' },
    { name: 'opens_at', label: 'Opens', kind: 'time', unset: 'At once' },
    { name: 'closes_at', label: 'Closes', kind: 'time', unset: 'Never' },
    { name: 'changes_until', label: 'Changes end', kind: 'time', unset: 'Never' },
    { name: 'hold_seconds', label: 'A hold lasts', kind: 'minutes' },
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
      name: 'waitlist_order', label: 'When a group does not fit', kind: 'choice',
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
      name: 'draw', label: 'The draw', kind: 'choice',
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
  { name: 'max_per_user', label: 'Most for one person', kind: 'limit' },
  {
    name: 'reserved', label: 'Places kept for it', kind: 'number', hint: 'Nobody else gets these.',
  },
  { name: 'reserved_until', label: 'Kept until', kind: 'time', unset: 'For good' },
  { name: 'opens_at', label: 'Opens', kind: 'time', unset: 'With the event' },
  { name: 'closes_at', label: 'Closes', kind: 'time', unset: 'With the event' },
];

/** @param {Setting} setting @param {object} owner @returns {Value} */
const valueOf = (setting, owner) => Reflect.get(owner, setting.name) ?? null;

/** @param {Setting} setting @param {object} owner The event or the option. */
export function showSetting(setting, owner) {
  const value = valueOf(setting, owner);
  switch (setting.kind) {
    case 'limit': return limit(value === null ? null : Number(value));
    case 'number': return number(Number(value));
    case 'time': return value === null ? setting.unset : dateAndTime(Number(value));
    case 'minutes': return duration(Number(value));
    case 'flag': return value ? 'Yes' : 'No';
    case 'choice': return setting.choices?.find(([choice]) => choice === value)?.[1];
  }
}

/** @param {Setting} setting @param {object} owner @returns {Field} */
export function settingField(setting, owner) {
  const { name, label, choices, hint = '' } = setting;
  const value = valueOf(setting, owner);
  const field = { name, label, hint, choices, value: String(value ?? '') };
  const whole = { type: 'number', attributes: { min: 0 } };
  switch (setting.kind) {
    case 'limit': return { ...field, ...whole, hint: `Leave it empty for no limit. ${hint}` };
    case 'number': return { ...field, ...whole };
    case 'flag': return { ...field, type: 'checkbox', value: value ? 'on' : '' };
    case 'choice': return { ...field, type: 'select' };
    case 'time': return {
      ...field, type: 'datetime-local', value: localTime(value === null ? null : Number(value)),
      hint: `Empty means “${setting.unset?.toLowerCase()}”. ${hint}`,
      attributes: { max: '9999-12-31T00:00' },
    };
    case 'minutes': return {
      ...field, type: 'number', label: `${label} (minutes)`,
      value: String(Number((Number(value) / 60).toFixed(2))),
      attributes: { required: true, step: 'any', min: 0.02, max: 43200 },
    };
  }
}

/** @param {Setting} setting @param {string} text */
function readSetting(setting, text) {
  switch (setting.kind) {
    case 'limit': return text ? Number(text) : 'unlimited';
    case 'number': return Number(text);
    case 'time': return text ? new Date(text).toISOString() : 'never';
    case 'minutes': return Math.round(Number(text) * 60);
    case 'flag': return Boolean(text);
    case 'choice': return text;
  }
}

/** Only those that the user has altered, so that a colleague's change to another one stays.
 * @param {Setting[]} settings @param {object} owner @param {import('./dialog.js').Values} values */
export function alteredSettings(settings, owner, values) {
  return Object.fromEntries(settings
    .filter((setting) => values.text(setting.name) !== settingField(setting, owner).value)
    .map((setting) => [setting.name, readSetting(setting, values.text(setting.name))]));
}
