// The forms that change a registration. Each applies only while it is as the user saw it.

import { guarded, send } from './api.js';
import { openDialog } from './dialog.js';
import { count, names } from './format.js';
import { Refusal } from './refusals.js';
import { hasSupply } from './states.js';

/** @typedef {import('./dialog.js').Field} Field */
/** @typedef {import('./dialog.js').Values} Values */

/** @type {Field} */
const OVERRIDE_FIELD = {
  name: 'override', label: 'Make an exception', type: 'checkbox',
  hint: 'This ignores sale times, the line and the limit for one person, but never the capacity.',
};

/** @param {Values} values */
const overrideOf = (values) =>
  (values.text('override') ? { override: ['window', 'line', 'user_limit'] } : {});

/** @param {string} label @param {number} value @param {number} [max] @returns {Field} */
const quantityField = (label, value, max) => ({
  name: 'quantity', label, type: 'number', value: String(value),
  attributes: { required: true, min: 1, max },
});

/** @param {RegistrationRow} seen */
const whose = (seen) => seen.user ?? seen.name;

/** @param {EventDetails} event @param {RegistrationRow} seen */
export function admit(event, seen) {
  const places = count(seen.quantity, 'place');
  const step = { op: 'admit', ...guarded(event.name, seen) };
  // As one request, so that the new places never reach the head of the line.
  const withPlaces = {
    op: 'all',
    steps: [
      { op: 'restock', event: event.name, quantity: seen.quantity, options: names(seen.options) },
      step,
    ],
  };
  openDialog({
    title: 'Admit out of turn?',
    intro: `${whose(seen)} gets ${places} now, ahead of the others, if there is room.`,
    action: 'Admit',
    fields: [hasSupply(event) && seen.wants === null && {
      name: 'adds', label: `Add ${places} for them`, type: 'checkbox',
      hint: 'This raises the limit of the event, and of their options.',
    }],
    submit: async (values) => {
      await send(values.text('adds') ? withPlaces : step);
      return `${whose(seen)} is admitted.`;
    },
  });
}

/** @param {Registration} seen */
export function confirm(seen) {
  const isLate = seen.status === 'expired';
  openDialog({
    title: 'Confirm this hold?',
    intro: (isLate ? 'The hold has run out, so its places must still be free. ' : '') +
      `It becomes a sale of ${count(seen.quantity, 'place')}. This takes no payment.`,
    action: 'Confirm',
    fields: [isLate && OVERRIDE_FIELD],
    submit: async (values) => {
      await send({ op: 'confirm', ...guarded(seen.event, seen), ...overrideOf(values) });
      return 'It is confirmed.';
    },
  });
}

/** @param {string} text */
function readData(text) {
  try {
    return JSON.parse(text.trim() || '{}');
  } catch {
    throw new Refusal('The details must be JSON, such as {"diet": "vegan"}.', { field: 'data' });
  }
}

/** One to a line, since a seat's name may have a comma in it. @param {Registration} seen */
const seatLines = (seen) => seen.seats.map(({ name }) => name).join('\n');

/** @param {Registration} seen @param {Values} values */
function alterations(seen, values) {
  const had = names(seen.options);
  const options = values.all('options');
  const seats = values.text('seats').split('\n').map((seat) => seat.trim()).filter(Boolean);
  const hasOtherSeats = seats.length > 0 && values.text('seats') !== seatLines(seen);
  const quantity = Number(values.text('quantity'));
  return {
    ...(hasOtherSeats && { seats }),
    ...(quantity !== seen.quantity && { quantity }),
    ...((options.length !== had.length || !had.every((name) => options.includes(name))) &&
      { options }),
    ...(values.text('data') !== (seen.data ?? '') && { data: readData(values.text('data')) }),
  };
}

/** @param {Registration} seen @param {EventDetails} event */
export function change(seen, event) {
  openDialog({
    title: 'Change this registration',
    action: 'Save',
    fields: [
      quantityField('Places', seen.quantity),
      seen.seats.length > 0 && {
        name: 'seats', label: 'Seats', type: 'textarea', value: seatLines(seen),
        attributes: { spellcheck: 'false', rows: 3 },
        hint: 'Put one on each line. To get the best free ones, change only the places.',
      },
      event.options.length > 0 && {
        name: 'options', label: 'Options', type: 'checkboxes', value: names(seen.options),
        choices: event.options.map(({ name }) => [name, name]),
      },
      {
        name: 'data', label: 'Details', type: 'textarea', value: seen.data ?? '',
        attributes: { spellcheck: 'false', rows: 3 },
        hint: 'Your application keeps these, as JSON.',
      },
      OVERRIDE_FIELD,
    ],
    submit: async (values) => {
      const altered = alterations(seen, values);
      if (!Object.keys(altered).length) return;
      await send({ op: 'change', ...guarded(seen.event, seen), ...altered, ...overrideOf(values) });
      return 'The change is saved.';
    },
  });
}

/** @param {Registration} seen */
export function passOn(seen) {
  openDialog({
    title: 'Pass it on',
    intro: 'The registration keeps its name and its places, and belongs to someone else.',
    action: 'Pass it on',
    fields: [
      {
        name: 'user', label: 'To', hint: 'Write the person as your application knows them.',
        attributes: { required: true, maxlength: 255, autocapitalize: 'none' },
      },
      seen.data !== null && { name: 'clear', label: 'Clear its details', type: 'checkbox' },
      OVERRIDE_FIELD,
    ],
    submit: async (values) => {
      const user = values.text('user').trim();
      await send({
        op: 'change', ...guarded(seen.event, seen), user, ...overrideOf(values),
        ...(values.text('clear') && { data: {} }),
      });
      return `It now belongs to ${user}.`;
    },
  });
}

/** The field that says which places go. @param {Registration} seen @returns {Field} */
function someField(seen) {
  const [name, things] = seen.seats.length ? ['seats', seen.seats] : ['codes', seen.codes];
  return things.length ? {
    name, label: `Which ${name}`, type: 'checkboxes',
    choices: things.map((thing) => [thing.name, thing.name]),
  } : quantityField('How many to cancel', 1, seen.quantity);
}

/** @param {Field} field @param {Values} values */
function readSome({ name, type }, values) {
  if (type === 'number') return { quantity: Number(values.text(name)) };
  if (!values.all(name).length) throw new Refusal(`Tick the ${name} to cancel.`);
  return { [name]: values.all(name) };
}

/** @param {Registration} seen */
export function cancel(seen) {
  const isSome = (/** @type {Values} */ values) => values.text('extent') === 'some';
  const some = { ...someField(seen), isShown: isSome };
  const canSplit = seen.quantity > 1 && seen.status !== 'expired';
  openDialog({
    title: 'Cancel this registration?',
    intro: 'The places go to whoever is next, so this cannot be undone. It refunds no money.',
    action: 'Cancel the places',
    isFinal: true,
    fields: !canSplit ? [] : [{
      name: 'extent', label: 'Cancel', type: 'radios', value: 'all',
      choices: [['all', `All ${count(seen.quantity, 'place')}`], ['some', 'Only some']],
    }, some],
    submit: async (values) => {
      await send({
        op: 'cancel', ...guarded(seen.event, seen), ...(isSome(values) && readSome(some, values)),
      });
      return isSome(values) ? 'Those places are cancelled.' : 'It is cancelled.';
    },
  });
}

/** @param {Registration} seen @param {'redeem' | 'unredeem'} op */
export function checkInOrOut(seen, op) {
  const most = op === 'redeem' ? seen.quantity - seen.redeemed : seen.redeemed;
  const action = op === 'redeem' ? 'Check in' : 'Undo the check-in';
  openDialog({
    title: action,
    action,
    fields: [quantityField('How many places', most, most)],
    submit: async (values) => {
      await send({ op, ...guarded(seen.event, seen), quantity: Number(values.text('quantity')) });
      return op === 'redeem' ? 'Checked in.' : 'The check-in is undone.';
    },
  });
}
