// The forms that change an order. Each applies only while the order is as the user saw it.

import { openDialog } from './dialog.js';
import { number } from './format.js';
import { Refusal } from './refusals.js';
import { returnedField } from './registration-forms.js';
import { send } from './send.js';
import { capital, wordsFor } from './words.js';

/** @typedef {import('./fields.js').Field} Field */
/** @typedef {{name: string, label: string, quantity: number, unused: number}} Line */

/** A shipment or a refund leaves an order's version as it is, and changes one of the sums.
 * @param {Order} seen */
function guarded({ order, status, version, lines }) {
  /** @param {'quantity' | 'redeemed'} field */
  const sum = (field) => Object.values(lines).reduce((all, line) => all + (line[field] ?? 0), 0);
  const quantity = sum('quantity') || undefined;
  return { order, only_if: { state: status, version, quantity, redeemed: sum('redeemed') } };
}

/** A client's cart gives its lines random names, so a line's label also names its events.
 * @param {Order} order @returns {Line[]} */
const linesOf = (order) => Object.entries(order.lines).filter(([, line]) => line.quantity > 0)
  .map(([name, { quantity, redeemed = 0, parts }]) => ({
    name, label: `${name} (${parts.map(({ event }) => event).join(', ')})`, quantity,
    unused: Math.max(quantity - redeemed, 0),
  }));

/** @param {Line} line @param {number} value @param {number} max @returns {Field} */
const lineField = ({ name, label }, value, max) =>
  ({ name: `line ${name}`, label, kind: 'whole', value, max, hint: `Up to ${number(max)}.` });

/** @param {string} op @param {Order} seen @param {import('./dialog.js').Values} values */
async function sendLines(op, seen, values) {
  const lines = linesOf(seen).map(({ name }) => [name, values[`line ${name}`]])
    .filter(([, quantity]) => quantity);
  if (!lines.length) throw new Refusal('Every line is 0, so there is nothing to do.');
  const returned = values.returned && values.returned === 'yes';
  await send({ op, ...guarded(seen), lines: Object.fromEntries(lines), returned });
}

/** @param {Order} seen @param {{is_goods: number}} kind */
export function shipOrder(seen, kind) {
  const { use, used } = wordsFor(kind);
  openDialog({
    title: `${use} order ${seen.order}`,
    intro: 'Lower a number to leave some for later.',
    action: use,
    fields: linesOf(seen).filter((line) => line.unused > 0)
      .map((line) => lineField(line, line.unused, line.unused)),
    submit: async (values) => {
      await sendLines('redeem_order', seen, values);
      return `${capital(used)}.`;
    },
  });
}

/** @param {Order} seen @param {{is_goods: number}} kind */
export function refundOrder(seen, kind) {
  const lines = linesOf(seen);
  /** @type {Field['isShown']} */
  const isSome = (typed) => typed('extent') === 'some';
  const question = `Some of these were ${wordsFor(kind).used}. Did they come back?`;
  openDialog({
    title: `Refund order ${seen.order}?`,
    intro: 'What is refunded goes to whoever is next, so this cannot be undone. It moves no money.',
    action: 'Refund',
    isFinal: true,
    fields: [
      {
        name: 'extent', label: 'Refund', kind: 'radios',
        choices: [['all', 'The whole order'], ['some', 'Only some']],
      },
      ...lines.map((line) => ({ ...lineField(line, 0, line.quantity), isShown: isSome })),
      {
        ...returnedField(kind, question),
        isShown: (typed) => lines.some(({ name, quantity, unused }) =>
          (isSome(typed) ? Number(typed(`line ${name}`)) : quantity) > unused),
      },
    ],
    submit: async (values) => {
      const whole = Object.fromEntries(lines.map((line) => [`line ${line.name}`, line.quantity]));
      await sendLines('cancel_order', seen, { ...whole, ...values });
      return 'It is refunded.';
    },
  });
}

/** @param {Order} seen */
export function releaseOrder(seen) {
  openDialog({
    title: `Release order ${seen.order}?`,
    intro: 'The buyer has not paid. What is released goes to whoever is next.',
    action: 'Release',
    isFinal: true,
    fields: [
      seen.status === 'held' && linesOf(seen).length > 1 && {
        name: 'extent', label: 'Release', kind: 'radios', value: 'all',
        choices: [['all', 'The whole order'], ['some', 'Only some lines']],
      },
      {
        name: 'lines', label: 'Which lines', kind: 'checkboxes',
        choices: linesOf(seen).map(({ name, label }) => [name, label]),
        isShown: (typed) => typed('extent') === 'some',
      },
    ],
    submit: async ({ lines }) => {
      if (lines?.length === 0) throw new Refusal('Tick at least one.', { fields: ['lines'] });
      const removals = lines?.map((/** @type {string} */ name) => [name, { quantity: 0 }]);
      await send(removals
        ? { op: 'set_order', ...guarded(seen), lines: Object.fromEntries(removals) }
        : { op: 'release_order', ...guarded(seen) });
      return 'It is released.';
    },
  });
}
