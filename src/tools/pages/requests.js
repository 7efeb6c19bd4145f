// Requests about a registration that both the forms and the door send.

import { names } from './format.js';

/** The members of a request that applies to a registration only while it is as the user saw it.
 * @param {string} event @param {RegistrationRow} seen @param {object} [more] Further conditions. */
export function guarded(event, seen, more) {
  const { name, status, user, quantity, redeemed, options } = seen;
  return {
    event,
    registration: name,
    only_if: { state: status, user, quantity, redeemed, options: names(options), ...more },
  };
}

/** @param {Registration} it @param {boolean} isUsed */
export const codesOf = (it, isUsed) =>
  it.codes.filter((code) => Boolean(code.is_used) === isUsed).map((code) => code.name);

/** The daemon counts a pool's used places and its used codes apart. To staff they are one thing, so
 * the console changes both together, and believes the higher count.
 * @param {Registration} it */
export const usedCount = (it) => Math.max(it.redeemed, codesOf(it, true).length);

/** @param {Change[]} steps @returns {Change} */
export const allOf = (...steps) => (steps.length === 1 && steps[0]) || { op: 'all', steps };

/**
 * @param {Registration} it @param {number} quantity
 * @param {{ticket?: string, codes?: string[]}} shown What the guest has shown.
 */
export function useRequest(it, quantity, { ticket, codes = codesOf(it, false) } = {}) {
  const byTicket = ticket && { ticket, registration: null };
  return allOf({ op: 'redeem', ...guarded(it.event, it), quantity, ...byTicket },
    ...codes.slice(0, quantity).map((code) => ({ op: 'redeem', event: it.event, code })));
}

/** @param {Registration} it @param {number} quantity @param {string[]} codes */
export function unuseRequest(it, quantity, codes = codesOf(it, true).slice(-quantity)) {
  const places = Math.min(quantity, it.redeemed);
  return allOf(...(places ? [{ op: 'unredeem', ...guarded(it.event, it), quantity: places }] : []),
    ...codes.map((code) => ({ op: 'unredeem', event: it.event, code })));
}
