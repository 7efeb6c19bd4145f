// The forms that change a registration. Each applies only while it is as the user saw it.

import { openDialog } from './dialog.js';
import { count, names, number } from './format.js';
import { Refusal } from './refusals.js';
import { allOf, guarded, unuseRequest, useRequest, usedCount } from './requests.js';
import { send } from './send.js';
import { capital, hasSupply, wordsFor } from './words.js';

/** @typedef {import('./fields.js').Field} Field */
/** @typedef {import('./dialog.js').Values} Values */

/** @param {EventDetails} event @returns {Field} */
export function overrideField(event) {
  /** @type {[string, string][]} */
  const choices = [['window', 'Sale times'], ['line', 'The line or lottery'],
    ['user_limit', 'The limit for one person'], ['lone_seats', 'Leaving a single seat']];
  return {
    name: 'override', label: 'Make an exception to', kind: 'checkboxes',
    choices: choices.filter(([rule]) => rule !== 'lone_seats' || event.no_lone_seats),
  };
}

/** @param {{is_goods: number}} thing @param {string} label @returns {Field} */
export const returnedField = (thing, label) => ({
  name: 'returned', label, kind: 'radios',
  choices: [['yes', wordsFor(thing).ifReturned], ['no', wordsFor(thing).ifKept]],
});

/** @param {string} label @param {number} value @param {number} [max] @returns {Field} */
const quantityField = (label, value, max) =>
  ({ name: 'quantity', label, kind: 'whole', value, min: 1, max });

/** @param {Registration} seen @param {number} quantity */
const units = (seen, quantity = seen.quantity) => count(quantity, wordsFor(seen).unit);

/** @param {EventDetails} event @param {RegistrationRow} seen */
export function admit(event, seen) {
  const who = seen.user ?? seen.name;
  const places = count(seen.quantity, wordsFor(event).unit);
  const step = { op: 'admit', ...guarded(event.name, seen) };
  const restock =
    { op: 'restock', event: event.name, quantity: seen.quantity, options: names(seen.options) };
  openDialog({
    title: 'Admit out of turn?',
    intro: `${who} gets ${places} now, ahead of the others, if there is room.`,
    action: 'Admit',
    fields: [hasSupply(event) && seen.wants === null && {
      name: 'adds', label: `Add ${places} for them`, kind: 'flag',
      hint: 'This raises the limit of the event, and of their options.',
    }],
    submit: async ({ adds }) => {
      // As one request, so that the added places never reach the head of the line.
      await send(adds ? allOf(restock, step) : step);
      return `${who} is admitted.`;
    },
  });
}

/** @param {Registration} seen @param {EventDetails} event */
export function confirm(seen, event) {
  const isLate = seen.status === 'expired';
  openDialog({
    title: 'Confirm this hold?',
    intro: (isLate ? 'The hold has run out, so what it had must still be free. ' : '') +
      `It becomes a sale of ${units(seen)}. This takes no payment.`,
    action: 'Confirm',
    fields: [isLate && overrideField(event)],
    submit: async ({ override }) => {
      await send({ op: 'confirm', ...guarded(seen.event, seen), override });
      return 'It is confirmed.';
    },
  });
}

/** @param {Registration} seen @param {EventDetails} event */
export function undoCancel(seen, event) {
  openDialog({
    title: 'Undo the cancel?',
    intro: `It becomes a sale of ${units(seen)} again, if what it had is still free. ` +
      'It gets a new ticket.',
    action: 'Undo the cancel',
    fields: [overrideField(event)],
    submit: async ({ override }) => {
      await send({ op: 'confirm', ...guarded(seen.event, seen), revive: true, override });
      return 'It is confirmed again.';
    },
  });
}

/** @param {Registration} seen */
export function replaceTicket(seen) {
  openDialog({
    title: 'Replace the ticket?',
    intro: 'The door will refuse the old one for good. Do this if it is lost or has been copied.',
    action: 'Replace the ticket',
    isFinal: true,
    submit: async () => {
      await send({
        op: 'change', ...guarded(seen.event, seen), new_ticket: true, override: ['window'],
      });
      return 'It has a new ticket.';
    },
  });
}

/** For a request that may write the details. @param {Registration} seen */
const guardedWithData = (seen) =>
  guarded(seen.event, seen, { data: JSON.parse(seen.data ?? '{}') });

/** @param {string[]} a @param {string[]} b */
const areSame = (a, b) => a.length === b.length && a.every((name) => b.includes(name));

/** @param {Registration} seen @param {Values} values */
function alterations(seen, { quantity, seats = [], options = [], data }) {
  const hasOtherSeats = seats.length > 0 && !areSame(seats, seen.seats.map(({ name }) => name));
  return {
    ...(hasOtherSeats && { seats }),
    ...(quantity !== seen.quantity && { quantity }),
    ...(!areSame(options, names(seen.options)) && { options }),
    ...(data !== (seen.data ?? '') && { data: JSON.parse(data) }),
  };
}

/** @param {string} value @returns {Field} */
const dataField = (value) => ({
  name: 'data', label: 'Details', kind: 'json', value,
  hint: 'Your application keeps these, as JSON.',
});

/** @param {Registration} seen @param {EventDetails} event */
export function change(seen, event) {
  openDialog({
    title: 'Change this registration',
    action: 'Save',
    fields: [
      quantityField(wordsFor(seen).units, seen.quantity),
      seen.seats.length > 0 && {
        name: 'seats', label: 'Seats', kind: 'lines', value: seen.seats.map(({ name }) => name),
        isOptional: true,
        hint: 'Put one on each line. To get the best free ones, change only the places.',
      },
      (event.options.length > 0 || seen.options !== null) && {
        name: 'options', label: 'Options', kind: 'checkboxes', value: names(seen.options),
        choices: [...new Set([...event.options.map(({ name }) => name), ...names(seen.options)])]
          .map((name) => [name, name]),
      },
      dataField(seen.data ?? ''),
      overrideField(event),
    ],
    check: ({ quantity }) => quantity < seen.quantity &&
      `This gives up ${units(seen, seen.quantity - quantity)}, to whoever is next.`,
    submit: async (values) => {
      const altered = alterations(seen, values);
      if (!Object.keys(altered).length) return;
      await send({ op: 'change', ...guardedWithData(seen), ...altered, override: values.override });
      return 'The change is saved.';
    },
  });
}

/** @param {Registration} seen @param {EventDetails} event */
export function passOn(seen, event) {
  openDialog({
    title: 'Pass it on',
    intro: 'The registration keeps its name and its places, and belongs to someone else.' +
      (seen.user ? ' Its old ticket stops working.' : ''),
    action: 'Pass it on',
    fields: [
      { name: 'user', label: 'To', kind: 'text', hint: 'Write them as your application does.' },
      seen.data !== null && seen.data !== '{}' && {
        name: 'gets', label: 'It has details. What does the new owner get?', kind: 'radios',
        choices: [['none', 'No details'], ['same', 'The same details'], ['other', 'Other details']],
        hint: 'The details may be personal to the present owner.',
      },
      { ...dataField(''), isShown: (typed) => typed('gets') === 'other' },
      overrideField(event),
    ],
    submit: async ({ user, gets, data, override }) => {
      const given = JSON.parse((gets === 'same' ? seen.data : data) || '{}');
      await send({
        op: 'change', ...guardedWithData(seen), user, override,
        ...(seen.data !== null && { data: given }),
      });
      return `It now belongs to ${user}.`;
    },
  });
}

/** The field that says which places go. @param {Registration} seen @returns {Field} */
function someField(seen) {
  const [name, things] = seen.seats.length ? ['seats', seen.seats] : ['codes', seen.codes];
  return things.length ? {
    name, label: `Which ${name}`, kind: 'checkboxes',
    choices: things.map((thing) => [thing.name, thing.name]),
  } : quantityField('How many to cancel', 1, seen.quantity);
}

/** @param {Registration} seen @param {EventDetails} event */
export function cancel(seen, event) {
  const some = someField(seen);
  const used = seen.status === 'confirmed' && !event.codes ? seen.redeemed : 0;
  /** Places that were not used go first. @type {Field['isShown']} */
  const takesUsed = (typed) => {
    const picks = typed(some.name).split('\n').filter(Boolean);
    const going = some.kind === 'whole' ? Number(picks[0]) : picks.length;
    return typed('extent') !== 'some' || going > seen.quantity - used;
  };
  const question = `${capital(wordsFor(seen).used)}: ${number(used)}. Did they come back?`;
  openDialog({
    title: 'Cancel this registration?',
    intro: 'What is cancelled goes to whoever is next. This refunds no money.',
    action: `Cancel the ${wordsFor(seen).unit}s`,
    isFinal: true,
    fields: [
      seen.quantity > 1 && seen.status !== 'expired' && {
        name: 'extent', label: 'Cancel', kind: 'radios', value: 'all',
        choices: [['all', `All ${units(seen)}`], ['some', 'Only some']],
      },
      { ...some, isShown: (typed) => typed('extent') === 'some' },
      used > 0 && { ...returnedField(seen, question), isShown: takesUsed },
    ],
    submit: async ({ [some.name]: which, returned }) => {
      if (which?.length === 0) throw new Refusal('Tick at least one.', { fields: [some.name] });
      await send({
        op: 'cancel', ...guarded(seen.event, seen), [some.name]: which,
        returned: returned && returned === 'yes',
      });
      return which ? 'Those are cancelled.' : 'It is cancelled.';
    },
  });
}

/** Checks in or ships. @param {Registration} seen */
export function use(seen) {
  const most = seen.quantity - usedCount(seen);
  const words = wordsFor(seen);
  openDialog({
    title: words.use,
    action: words.use,
    fields: [quantityField('How many', most, most)],
    submit: async ({ quantity }) => {
      await send(useRequest(seen, quantity));
      return `${capital(words.used)}.`;
    },
  });
}

/** @param {Registration} seen */
export function unuse(seen) {
  const words = wordsFor(seen);
  openDialog({
    title: words.unuse,
    action: words.unuse,
    fields: [quantityField('How many', usedCount(seen), usedCount(seen))],
    submit: async ({ quantity }) => {
      await send(unuseRequest(seen, quantity));
      return `${words.undone}.`;
    },
  });
}
