// The forms that create and change events.

import { getEvent } from './api.js';
import { openDialog } from './dialog.js';
import { address, count } from './format.js';
import { Refusal, isMissing } from './refusals.js';
import { send } from './send.js';
import {
  OPTION_SETTINGS, alteredSettings, checkTimes, refuseIfChanged, settingField, settingsToSend,
  warningAbout,
} from './settings.js';

/** @typedef {import('./settings.js').Setting} Setting */

/** What a new event or option has, unless the user says otherwise. A capacity must be chosen. */
const DEFAULTS = {
  max_per_user: null, reserved: 0, reserved_until: null, opens_at: null, closes_at: null,
};

/** @param {string} name */
const presentEvent = (name) => getEvent(name).catch((error) => {
  if (!isMissing(error)) throw error;
  throw new Refusal('This event has been deleted, so nothing was saved.');
});

/**
 * Settings are compared with a fresh look at the event. Only the capacity moves without anybody
 * editing it, so the daemon is asked to check that one as well.
 * @param {EventDetails} present @param {Setting[]} altered @param {object} fields
 */
function sendSettings(present, altered, fields) {
  const limits = altered.filter(({ name }) => name === 'capacity');
  const guard = limits.length > 0 && { only_if: { capacity: present.capacity } };
  return send({ op: 'set_event', event: present.name, create: false, ...guard, ...fields })
    .catch(async (error) => {
      if (error.reply?.status === 'wrong_state') {
        refuseIfChanged(limits, present, await presentEvent(present.name));
      }
      throw error;
    });
}

export function createEvent() {
  /** @type {Setting[]} */
  const settings = [
    { name: 'opens_at', label: 'Opens', kind: 'time', unset: 'At once' },
    { name: 'waitlist', label: 'Keep a waitlist', kind: 'flag' },
  ];
  /** @type {Setting} */
  const capacity = { name: 'capacity', label: 'Places in all', kind: 'limit' };
  openDialog({
    title: 'New event',
    action: 'Create event',
    fields: [
      {
        name: 'event', label: 'Name', kind: 'text',
        hint: 'Your application knows the event by this name. It cannot be changed.',
      },
      {
        name: 'kind', label: 'It hands out', kind: 'radios', value: 'places',
        choices: [['places', 'Places'], ['seats', 'Numbered seats'], ['codes', 'Codes'],
          ['supply', 'Goods in stock']],
      },
      { ...capacity, isShown: (typed) => typed('kind') === 'places' },
      {
        name: 'on_shelf', label: 'On the shelf', kind: 'whole',
        isShown: (typed) => typed('kind') === 'supply',
      },
      ...settings.map((setting) => /** @type {Setting} */ ({
        ...settingField(setting, DEFAULTS), isShown: (typed) => typed('kind') !== 'supply',
      })),
    ],
    submit: async (values) => {
      const { event, kind } = values;
      const fields = kind === 'supply' ? { op: 'restock', on_shelf: values.on_shelf } : {
        op: 'set_event',
        ...(kind === 'places' ? settingsToSend([capacity], values) : { [kind]: true }),
        ...settingsToSend(settings, values),
      };
      await send({ ...fields, event, only_if: { last_change: 0 } }).catch((error) => {
        if (!['wrong_state', 'invalid'].includes(error.reply?.status)) throw error;
        throw new Refusal('There is already an event of that name.', { fields: ['event'] });
      });
      location.hash = address('event', event, ...(kind === 'places' ? [] : [kind]));
      return 'The event is created.';
    },
  });
}

/** @param {EventDetails} event @param {string} title @param {Setting[]} settings */
export function editSettings(event, title, settings) {
  const skewMs = event.now - event.read_at;
  openDialog({
    title,
    action: 'Save',
    fields: settings.map((setting) => settingField(setting, event)),
    check: (values) => {
      const now = Date.now() + skewMs;
      checkTimes(event, values, now);
      return warningAbout({ ...event, now }, event, values);
    },
    submit: async (values) => {
      const altered = alteredSettings(settings, event, values);
      if (!altered.length) return;
      const present = await presentEvent(event.name);
      refuseIfChanged(altered, event, present);
      await sendSettings(present, altered, settingsToSend(altered, values));
      return 'The settings are saved.';
    },
  });
}

/** @param {EventDetails} event @param {EventOption} [option] Without one, it adds one. */
export function editOption(event, option) {
  const settings = OPTION_SETTINGS.filter(({ name }) => name !== 'capacity' || !option?.seat_count);
  const shown = option ?? DEFAULTS;
  openDialog({
    title: option ? `Option “${option.name}”` : 'New option',
    action: option ? 'Save' : 'Add option',
    fields: [
      !option && { name: 'name', label: 'Name', kind: 'text' },
      ...settings.map((setting) => settingField(setting, shown)),
    ],
    check: (values) => {
      checkTimes(shown, values, event.now);
      return option && warningAbout(event, option, values);
    },
    submit: async (values) => {
      const name = option?.name ?? values.name;
      const altered = alteredSettings(settings, shown, values);
      if (!altered.length) return;
      const present = await presentEvent(event.name);
      const found = present.options.find((other) => other.name === name);
      if (Boolean(found) !== Boolean(option)) {
        throw new Refusal(found ? 'The event already has an option of that name.'
          : 'This option has been removed, so nothing was saved.', { fields: ['name'] });
      }
      if (found) refuseIfChanged(altered, shown, found);
      const options = { [name]: settingsToSend(altered, values) };
      await sendSettings(present, altered, { options });
      return 'The option is saved.';
    },
  });
}

/** @param {EventDetails} event @param {EventOption} option */
export function removeOption(event, option) {
  openDialog({
    title: `Remove “${option.name}”?`,
    intro: 'Its settings are lost, and nobody can ask for it any more.',
    action: 'Remove option',
    isFinal: true,
    submit: async () => {
      await sendSettings(event, [], { remove_options: [option.name] });
      return 'The option is removed.';
    },
  });
}

/** @param {EventDetails} event */
export function addCodes(event) {
  openDialog({
    title: 'Add codes',
    action: 'Add codes',
    fields: [{
      name: 'codes', label: 'Codes', kind: 'lines', max: 1000,
      hint: 'Put one on each line, up to 1,000. For more, use headcount import.',
    }],
    submit: async ({ codes }) => {
      const { added = 0, duplicates } = await send({ op: 'add_codes', event: event.name, codes });
      return `Added ${count(added, 'code')}.` +
        (duplicates ? ` Skipped ${count(duplicates, 'duplicate')}.` : '');
    },
  });
}

/** @param {EventDetails} event */
export function addSeats(event) {
  openDialog({
    title: 'Add seats',
    intro: 'Add the best seats first. For a row with an aisle, add each side by itself.',
    action: 'Add seats',
    fields: [
      { name: 'row', label: 'Row', kind: 'text' },
      { name: 'from', label: 'First seat', kind: 'whole', value: 1 },
      { name: 'to', label: 'Last seat', kind: 'whole' },
      { name: 'option', label: 'Price class (optional)', kind: 'text', isOptional: true },
    ],
    check: ({ from, to }) => {
      if (Math.abs(to - from) < 1000) return;
      throw new Refusal('At most 1,000 seats can stand side by side.', { fields: ['to'] });
    },
    submit: async (values) => {
      const option = values.option || null;
      const { added = 0 } = await send({ op: 'add_seats', event: event.name, ...values, option });
      return `Added ${count(added, 'seat')}.`;
    },
  });
}

/** @param {EventDetails} event */
export function closeEntries(event) {
  openDialog({
    title: 'Close the entries now?',
    intro: 'Nobody else can enter, and the entries cannot be opened again.' +
      (event.draw === 'auto' ? ' The lottery is drawn at once.' : ''),
    action: 'Close the entries',
    isFinal: true,
    submit: async () => {
      const present = await presentEvent(event.name);
      await sendSettings(present, [], { entries_until: new Date(present.now).toISOString() });
      return 'The entries are closed.';
    },
  });
}

/** @param {EventDetails} event */
export function drawLottery(event) {
  openDialog({
    title: 'Draw the lottery?',
    intro: `This puts ${count(event.entered, 'entry', 'entries')} in order, and gives the first ` +
      'ones their places. There is only one draw.',
    action: 'Draw',
    isFinal: true,
    fields: [{
      name: 'seed', label: 'Seed', kind: 'text',
      hint: 'Use a public random number that nobody could know when the entries closed.',
    }],
    submit: async ({ seed }) => {
      await send({ op: 'draw', event: event.name, seed });
      return 'The lottery is drawn.';
    },
  });
}

/** @param {EventDetails} event */
export function cancelEvent(event) {
  openDialog({
    title: 'Cancel the whole event?',
    intro: `Every registration is cancelled, with ${count(event.confirmed, 'confirmed place')}, ` +
      'and the sale never opens again. This cannot be undone.',
    action: 'Cancel the event',
    isFinal: true,
    retype: event.name,
    submit: async () => {
      await send({ op: 'cancel_event', event: event.name });
      return 'The event is cancelled.';
    },
  });
}
