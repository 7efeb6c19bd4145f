// The forms that create and change events.

import { getEvent, send } from './api.js';
import { openDialog, retypeField } from './dialog.js';
import { address, count, number } from './format.js';
import { Refusal, isMissing } from './refusals.js';
import { OPTION_SETTINGS, alteredSettings, settingField } from './settings.js';

/** @typedef {import('./settings.js').Setting} Setting */
/** @typedef {import('./dialog.js').Values} Values */

const REQUIRED = { required: true, maxlength: 255 };

/** The protocol's `set_event` would change an event of that name. @param {string} name */
async function refuseIfTaken(name) {
  try {
    await getEvent(name);
  } catch (error) {
    if (isMissing(error)) return;
    throw error;
  }
  throw new Refusal('There is already an event of that name.', { field: 'event' });
}

export function createEvent() {
  /** @type {Setting[]} */
  const settings = [
    { name: 'opens_at', label: 'Opens', kind: 'time', unset: 'At once' },
    { name: 'waitlist', label: 'Keep a waitlist', kind: 'flag' },
  ];
  openDialog({
    title: 'New event',
    action: 'Create event',
    fields: [
      {
        name: 'event', label: 'Name', attributes: REQUIRED,
        hint: 'Your application knows the event by this name. It cannot be changed.',
      },
      {
        name: 'kind', label: 'It hands out', type: 'radios', value: 'places',
        choices: [['places', 'Places or stock'], ['seats', 'Numbered seats'], ['codes', 'Codes']],
      },
      {
        name: 'capacity', label: 'Places in all', type: 'number', attributes: { min: 0 },
        hint: 'Leave it empty for no limit.', isShown: (values) => values.text('kind') === 'places',
      },
      ...settings.map((setting) => settingField(setting, {})),
    ],
    submit: async (values) => {
      const event = values.text('event').trim();
      const kind = values.text('kind');
      const supply = kind === 'places' ? { capacity: values.text('capacity') || 'unlimited' }
        : { [kind]: true };
      await refuseIfTaken(event);
      await send({ op: 'set_event', event, ...supply, ...alteredSettings(settings, {}, values) });
      location.hash = address('event', event, ...(kind === 'places' ? [] : [kind]));
      return 'The event is created.';
    },
  });
}

/** @param {EventDetails} event @param {string} title @param {Setting[]} settings */
export function editSettings(event, title, settings) {
  openDialog({
    title,
    action: 'Save',
    fields: settings.map((setting) => settingField(setting, event)),
    submit: async (values) => {
      const altered = alteredSettings(settings, event, values);
      if (!Object.keys(altered).length) return;
      await send({ op: 'set_event', event: event.name, ...altered });
      return 'The settings are saved.';
    },
  });
}

/** @param {EventDetails} event @param {EventOption} [option] Without one, it adds one. */
export function editOption(event, option) {
  const settings = OPTION_SETTINGS.filter(({ name }) => name !== 'capacity' || !option?.seat_count);
  openDialog({
    title: option ? `Option “${option.name}”` : 'New option',
    action: option ? 'Save' : 'Add option',
    fields: [
      !option && { name: 'options', label: 'Name', attributes: REQUIRED },
      ...settings.map((setting) => settingField(setting, option ?? {})),
    ],
    submit: async (values) => {
      const name = option?.name ?? values.text('options').trim();
      if (!option && event.options.some((other) => other.name === name)) {
        throw new Refusal('The event already has an option of that name.', { field: 'options' });
      }
      const altered = alteredSettings(settings, option ?? {}, values);
      if (option && !Object.keys(altered).length) return;
      const given = option ? altered : { capacity: 'unlimited', ...altered };
      await send({ op: 'set_event', event: event.name, options: { [name]: given } });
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
      await send({ op: 'set_event', event: event.name, remove_options: [option.name] });
      return 'The option is removed.';
    },
  });
}

/** @param {Values} values */
function restockAmount(values) {
  const amount = Number(values.text('quantity'));
  const options = values.all('options');
  switch (values.text('kind')) {
    case 'add': return { quantity: amount, options, producer: values.text('producer') || null };
    case 'remove': return { quantity: -amount, options, only_free: true };
    default: return { on_shelf: Number(values.text('on_shelf')) };
  }
}

/** @param {EventDetails} event */
export function restock(event) {
  const isCount = (/** @type {Values} */ values) => values.text('kind') === 'count';
  const limited = event.options.filter((option) => option.capacity !== null);
  openDialog({
    title: 'Restock',
    action: 'Record it',
    fields: [
      {
        name: 'kind', label: 'What happened?', type: 'radios', value: 'add',
        choices: [['add', 'More came in'], ['remove', 'Some are lost or written off'],
          ['count', 'I counted the shelf']],
      },
      {
        name: 'quantity', label: 'How many', type: 'number', attributes: { required: true, min: 1 },
        isShown: (values) => !isCount(values),
      },
      {
        name: 'on_shelf', label: 'On the shelf', type: 'number', isShown: isCount,
        attributes: { required: true, min: 0 },
        hint: 'Count what is sold but not yet shipped too. ' +
          `${number(event.on_shelf ?? 0)} are expected.`,
      },
      {
        name: 'producer', label: 'Supplier (optional)', attributes: { maxlength: 255 },
        isShown: (values) => values.text('kind') === 'add',
      },
      limited.length > 0 && {
        name: 'options', label: 'Also in these options', type: 'checkboxes',
        choices: limited.map(({ name }) => [name, name]), isShown: (values) => !isCount(values),
      },
    ],
    submit: async (values) => {
      await send({ op: 'restock', event: event.name, create: false, ...restockAmount(values) });
      return 'The stock is updated.';
    },
  });
}

/** @param {EventDetails} event */
export function addCodes(event) {
  openDialog({
    title: 'Add codes',
    action: 'Add codes',
    fields: [{
      name: 'codes', label: 'Codes', type: 'textarea', attributes: { required: true, rows: 10 },
      hint: 'Put one on each line, up to 1,000. For more, use headcount import.',
    }],
    submit: async (values) => {
      const codes = values.text('codes').split('\n').map((code) => code.trim()).filter(Boolean);
      const { added = 0, duplicates } = await send({ op: 'add_codes', event: event.name, codes });
      return `Added ${count(added, 'code')}.` +
        (duplicates ? ` Skipped ${count(duplicates, 'duplicate')}.` : '');
    },
  });
}

/** @param {EventDetails} event */
export function addSeats(event) {
  const seatNumber = { type: 'number', attributes: { required: true, min: 0 } };
  openDialog({
    title: 'Add seats',
    intro: 'Add the best seats first. For a row with an aisle, add each side by itself.',
    action: 'Add seats',
    fields: [
      { name: 'row', label: 'Row', attributes: REQUIRED },
      { name: 'from', label: 'First seat', value: '1', ...seatNumber },
      { name: 'to', label: 'Last seat', ...seatNumber },
      { name: 'option', label: 'Price class (optional)', attributes: { maxlength: 255 } },
    ],
    submit: async (values) => {
      const { added = 0 } = await send({
        op: 'add_seats', event: event.name, row: values.text('row').trim(),
        from: values.text('from'), to: values.text('to'),
        option: values.text('option').trim() || null,
      });
      return `Added ${count(added, 'seat')}.`;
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
      name: 'seed', label: 'Seed', attributes: REQUIRED,
      hint: 'Use a public random number that nobody could know when the entries closed.',
    }],
    submit: async (values) => {
      await send({ op: 'draw', event: event.name, seed: values.text('seed').trim() });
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
    fields: [retypeField(event.name)],
    submit: async () => {
      await send({ op: 'cancel_event', event: event.name });
      return 'The event is cancelled.';
    },
  });
}
