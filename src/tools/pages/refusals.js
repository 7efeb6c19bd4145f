// Why something did not work, in a clerk's words. The daemon's own messages are for programmers, so
// no page shows them.

import { count, moment, number } from './format.js';

export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {object} details
   * @param {string[]} [details.fields] The first of these that the form shows is at fault.
   * @param {Reply} [details.reply]
   * @param {number} [details.httpStatus]
   * @param {boolean} [details.endsForm] The form must not be sent again as it is.
   */
  constructor(message, { fields = [], reply, httpStatus, endsForm = false } = {}) {
    super(message);
    this.fields = fields;
    this.reply = reply;
    this.httpStatus = httpStatus;
    this.endsForm = endsForm;
  }
}

/** @param {unknown} error */
export const reasonOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {unknown} error */
export const isMissing = (error) => error instanceof Refusal &&
  (error.httpStatus === 404 || Boolean(error.reply?.status.startsWith('unknown_')));

/** @param {string} text */
export function sentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1).trimEnd().replace(/\.?$/, '.');
}

/** The words, and then the names of the fields that may be at fault.
 * @typedef {[words: string, ...fields: string[]]} Reason */

/** @param {Reply} reply */
const inOption = (reply) => (reply.option ? ` in “${reply.option}”` : '');

/** @param {Reply} reply @param {Change} request @returns {Reason} */
function whyFull(reply, { op }) {
  if (op === 'restock') {
    return [`Not that many are unsold${inOption(reply)} any more. Open this form again.`,
      'quantity'];
  }
  if (op.startsWith('redeem')) {
    return ['There are not that many on the shelf. Record a delivery first.', 'quantity'];
  }
  if (reply.most_together && reply.room) {
    return [`At most ${number(reply.most_together)} seats are free side by side.`, 'quantity'];
  }
  const room = reply.room ? `There is room for ${number(reply.room)}` : 'There is no room';
  return [`${room}${op === 'change' && reply.room ? ' more' : ''}${inOption(reply)}.`, 'quantity'];
}

/** @param {Reply} reply @param {Change} request */
function whatChanged(reply, { op, only_if: seen = {} }) {
  if (op === 'set_event' || op === 'restock') return 'The event has just been changed';
  if (reply.state !== undefined && reply.state !== seen.state) {
    return STATE_NEWS[reply.state] ?? 'It has just been changed';
  }
  if (op.endsWith('_order')) {
    return reply.version === seen.version ? 'Some of this order has just been shipped or refunded'
      : 'The buyer has just changed the order';
  }
  if (reply.quantity !== seen.quantity) return `Its quantity is now ${number(reply.quantity ?? 0)}`;
  if ((reply.redeemed ?? 0) !== seen.redeemed) return 'Some of it has just been used or put back';
  if (String(reply.options ?? []) !== String(seen.options)) return 'Its options have just changed';
  return 'Its holder or its details have just been changed or erased';
}

/** @type {Record<string, string>} */
const STATE_NEWS = {
  confirmed: 'It has just been confirmed',
  held: 'It has just been put on hold',
  cancelled: 'It has just been cancelled',
  expired: 'This hold has just run out',
};

/** By the op and the field that the daemon names, or else by the field alone.
 * @type {Record<string, Reason>} */
const INVALID = {
  'set_event options': ['The options would keep more places than the event has.',
    'reserved', 'capacity'],
  'set_event entries_until': ['This cannot change once entries have closed or while people are ' +
    'in line, and cannot be cleared while there are entries.', 'entries_until'],
  'restock quantity': ['There are not that many in stock.', 'quantity'],
  'restock incoming': ['There are not that many on their way.', 'quantity'],
  'restock on_shelf': ['More have left the shelf since this form was opened. Count again.',
    'on_shelf'],
  'add_seats row': ['That row already has one of these seats.', 'from'],
  'block_seats seats': ['There is no such seat any more.'],
  user: ['This event limits what one person may have, so it needs their name.', 'user'],
  options: ['Choose as many options as the event asks for, with at most one price class.',
    'options'],
  seats: ['Each seat must exist and be of one price class, with one seat for each place.', 'seats'],
  quantity: ['That is more than one registration can have.', 'quantity'],
  data: ['The details must fit in 4 KiB, with any very long number in quotes.', 'data'],
};

/** @type {Record<string, (reply: Reply, request: Change) => Reason>} */
const REASONS = {
  full: whyFull,
  invalid: ({ field = '' }, { op }) => INVALID[`${op} ${field}`] ?? INVALID[field] ??
    ['That is not possible here, so nothing was changed.', field],
  wrong_state: (reply, request) => [
    `${whatChanged(reply, request)}, so nothing was done. Go back and look at it again first.`],
  user_limit: (reply) => [reply.max_per_user === undefined ? 'They are in the lottery already.'
    : `One person may have at most ${count(reply.max_per_user, 'place')}${inOption(reply)}.`,
  'user', 'quantity'],
  not_open: (reply) => [reply.opens_at
    ? `The sale${inOption(reply)} opens at ${moment(Date.parse(reply.opens_at))}.`
    : 'The lottery has not been drawn yet.', 'override'],
  closed: (reply, { op }) => [op === 'change' ? 'The time for this change is over.'
    : `The sale${inOption(reply)} is closed.`, 'override'],
  expired: (_, { op }) => [op === 'confirm' ? 'Its places are no longer free.' : 'It has run out.'],
  already_redeemed: (_, { op }) => [op.startsWith('redeem') ? 'That has been used already.'
    : 'That would take away some that were used. Cancel those instead.', 'quantity'],
  too_many: (_, { op }) => [op === 'restock' ? 'There are not that many on their way.'
    : 'There are not that many left.', 'quantity'],
  seat_taken: (reply) => [`These seats are not free: ${reply.seats?.join(', ')}.`, 'seats'],
  in_use: (reply) => [reply.seats ? `Someone has these seats: ${reply.seats.join(', ')}.`
    : `Registrations or seats still need “${reply.option}”.`, 'option'],
  leaves_lone_seat: () => ['That would leave a single free seat beside them.', 'seats'],
  code_taken: () => ['Someone has this code on hold.'],
  void: () => ['It has been replaced or withdrawn.'],
  unknown_code: () => ['It no longer has that code.', 'codes'],
  unknown_event: () => ['This event has been deleted.'],
  unknown_order: () => ['There is no such order.'],
  unknown_registration: () => ['This registration no longer exists.'],
  too_late: () => ['That took too long, so nothing was changed. Try again.'],
};

/** @param {Reply} reply @param {Change} request */
export function refusalOf(reply, request) {
  const step = request.steps?.[(reply.step ?? 1) - 1] ?? request;
  const [words, ...fields] = REASONS[reply.status]?.(reply, step) ??
    ['Something went wrong, and nothing was changed. Tell whoever looks after headcount.'];
  return new Refusal(words, { fields: reply.line ? [`line ${reply.line}`] : fields, reply });
}
