// Why something did not work, in the organiser's words.

import { count, moment, number } from './format.js';

export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {{field?: string, reply?: Reply, httpStatus?: number}} details
   */
  constructor(message, { field, reply, httpStatus } = {}) {
    super(message);
    this.field = field;
    this.reply = reply;
    this.httpStatus = httpStatus;
  }
}

/** @param {unknown} error */
export const reasonOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {unknown} error */
export const isMissing = (error) => error instanceof Refusal && error.httpStatus === 404;

/** @param {string} text */
export function sentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1).trimEnd().replace(/\.?$/, '.');
}

/** @param {Reply} reply */
const inOption = (reply) => (reply.option ? ` in “${reply.option}”` : '');

/** @type {Record<string, (reply: Reply) => string | false | undefined>} */
const WORDS = {
  full: (reply) => `There is not enough room${inOption(reply)}. ` +
    (reply.room ? `There is room for ${number(reply.room)}.` : 'No places are free.'),
  user_limit: (reply) => reply.max_per_user !== undefined &&
    `One person may have at most ${count(reply.max_per_user, 'place')}${inOption(reply)}.`,
  already_redeemed: (reply) => reply.redeemed_at &&
    `It was already checked in at ${moment(Date.parse(reply.redeemed_at))}.`,
  seat_taken: (reply) => `These seats are not free: ${reply.seats?.join(', ')}.`,
  in_use: (reply) => (reply.seats ? `Someone has these seats: ${reply.seats.join(', ')}.`
    : `Registrations or seats still need “${reply.option}”.`),
  leaves_lone_seat: () => 'That would leave a single free seat beside them. Pick others.',
  unknown_event: () => 'This event no longer exists.',
  unknown_registration: () => 'This registration no longer exists.',
  too_late: () => 'That took too long, so nothing was changed. Try again.',
};

/** @param {Reply} reply */
const whyGuardFailed = (reply) => (reply.state === 'expired' ? 'This hold has just run out'
  : 'This registration has just been changed by someone else');

/** @param {Reply} reply @param {boolean} wasGuarded Whether its request had `only_if`. */
export function refusalOf(reply, wasGuarded) {
  const words = wasGuarded && reply.status === 'wrong_state'
    ? `${whyGuardFailed(reply)}, so nothing was done. Go back and look at it again first.`
    : WORDS[reply.status]?.(reply);
  return new Refusal(words || sentence(reply.message ?? ''), { field: reply.field, reply });
}
