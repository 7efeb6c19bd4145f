// What a typed or scanned text is, and what the door does about it. Nothing here changes anything.

import { ask, get, getEvent, getRegistration } from './api.js';
import { count, moment, names, number } from './format.js';
import { Refusal, isMissing } from './refusals.js';
import { codesOf, unuseRequest, useRequest, usedCount } from './requests.js';
import { stateWords, wordsFor } from './words.js';

/** The outcome stands at once, or else when the request has succeeded.
 * @typedef {{outcome: Outcome, request?: Change}} Plan */

const TICKET = /^[a-z\d]{20,32}$/i;
const MOST_CHOICES = 8;

/** @type {Record<string, string>} */
const WHY_NOT_VALID = {
  held: 'It is on hold, and was not confirmed.',
  waiting: 'It is still waiting for a place.',
  entered: 'It is only a lottery entry.',
  cancelled: 'It was cancelled.',
  expired: 'It was on hold, and ran out.',
};

/** The events that were asked for so far. Only their kind is read from them.
 * @type {Map<string, EventDetails>} */
const knownEvents = new Map();

/** @param {unknown} error */
function nullIfMissing(error) {
  if (!isMissing(error)) throw error;
  return null;
}

/** @param {Registration} it @param {string | false} [more] */
function about(it, more) {
  const places = [...names(it.options), it.seats.map(({ name }) => name).join(', ')];
  const lines = [it.user ?? it.name, places.filter(Boolean).join(' · '), more];
  return { lines: lines.filter((line) => typeof line === 'string'), registration: it.name };
}

/** @param {Registration} it @param {number | null} asked @returns {Outcome | null} */
function refuse(it, asked) {
  const left = it.quantity - usedCount(it);
  if (it.status !== 'confirmed') {
    return { tone: 'bad', title: 'Not valid', ...about(it, WHY_NOT_VALID[it.status]) };
  }
  if (left <= 0) {
    return {
      tone: 'warn', title: `Already ${wordsFor(it).used}`,
      ...about(it, it.redeemed_at !== null && `At ${moment(it.redeemed_at)}`),
    };
  }
  return (asked ?? 0) <= left ? null : {
    tone: 'warn', title: `Only ${number(left)} left`,
    ...about(it, 'Nothing was done. Ask for fewer.'),
  };
}

/** @param {Registration} it @param {number | null} asked All that are left, if null.
 * @param {{ticket?: string, codes?: string[]}} [shown] @returns {Plan} */
function admit(it, asked, shown = {}) {
  const refusal = refuse(it, asked);
  if (refusal) return { outcome: refusal };
  const left = it.quantity - usedCount(it);
  const quantity = asked ?? left;
  const codes = shown.codes ?? codesOf(it, false).slice(0, quantity);
  const { go, unit, undone } = wordsFor(it);
  return {
    request: useRequest(it, quantity, { ...shown, codes }),
    outcome: {
      tone: 'good', title: it.quantity === 1 ? go : `${go} ${number(quantity)}`,
      ...about(it, quantity < left && `${count(left - quantity, unit)} still to come`),
      undo: {
        request: unuseRequest({ ...it, redeemed: it.redeemed + quantity }, quantity, codes),
        outcome: { tone: 'plain', title: undone, ...about(it, count(quantity, unit)) },
      },
    },
  };
}

/** Anyone can guess or keep a registration's name, so staff first check who holds it.
 * @param {Scan} scan @param {Registration} it @returns {Plan} */
function admitByName({ asked, acceptsNames, holder }, it) {
  const isTrusted = holder === (it.user ?? '') || (acceptsNames && !it.was_passed_on);
  if (isTrusted || refuse(it, asked)) return admit(it, asked);
  const places = count(asked ?? it.quantity - usedCount(it), wordsFor(it).unit);
  return {
    outcome: {
      tone: 'info', title: 'Is this them?', holder: it.user ?? '',
      ...about(it, it.was_passed_on ? `${places}. It was passed on to them.` : places),
    },
  };
}

/** @param {Scan} scan @param {number} timeoutMs @returns {Promise<Plan | null>} */
async function planCode({ event, text }, timeoutMs) {
  const [row] = (await get('codes', { event, search: text }, timeoutMs)).rows;
  if (!row) return null;
  const { code, status, registration, redeemed_at: usedMs } = row;
  if (status === 'issued' && registration) {
    return admit(await getRegistration(event, registration, timeoutMs), 1, { codes: [code] });
  }
  if (status === 'free') {
    return {
      request: { op: 'redeem', event, code },
      outcome: {
        tone: 'good', title: 'Code accepted', lines: [code],
        undo: {
          request: { op: 'unredeem', event, code },
          outcome: { tone: 'plain', title: 'Good to use again', lines: [code] },
        },
      },
    };
  }
  const lines =
    [code, usedMs && status === 'redeemed' ? `At ${moment(usedMs)}` : stateWords(status)];
  return {
    outcome: status === 'redeemed' ? { tone: 'warn', title: 'Already used', lines, registration }
      : { tone: 'bad', title: 'Not valid', lines, registration },
  };
}

/** @param {Scan} scan @param {number} timeoutMs @returns {Promise<Plan | null>} */
async function planTicket({ event, text: ticket, asked }, timeoutMs) {
  try {
    const { registration = '' } = await ask({ op: 'get_registration', event, ticket }, timeoutMs);
    return admit(await getRegistration(event, registration, timeoutMs), asked, { ticket });
  } catch (error) {
    if (!(error instanceof Refusal) || error.reply?.status !== 'void') return nullIfMissing(error);
    const lines = [ticket, 'This ticket was replaced by a new one, or passed on.'];
    return { outcome: { tone: 'bad', title: 'Not valid', lines } };
  }
}

/** @param {EventDetails} event @param {string} text @param {number} timeoutMs
 * @returns {Promise<Outcome>} */
async function search({ name: event, is_goods: isGoods }, text, timeoutMs) {
  const { exact = [], rows, unsearched } =
    await get('registrations', { event, search: text }, timeoutMs);
  const found = exact.length ? exact : rows;
  if (!found.length) {
    const advice = unsearched ? 'Try their whole name or address.' : 'Try a part of their name.';
    return { tone: 'bad', title: 'Not found', lines: [text, advice] };
  }
  found.sort((a, b) => Number(b.status === 'confirmed') - Number(a.status === 'confirmed'));
  return {
    tone: 'info', title: 'Which one?',
    lines: [text, found.length > MOST_CHOICES ? 'Not listed? Try a fuller name.' : ''],
    choices: found.slice(0, MOST_CHOICES).map((row) => ({ ...row, event, is_goods: isGoods })),
  };
}

/** @param {Scan} scan @param {number} timeoutMs For each question. @returns {Promise<Plan>} */
export async function plan(scan, timeoutMs) {
  const event = knownEvents.get(scan.event) ?? await getEvent(scan.event, timeoutMs);
  knownEvents.set(scan.event, event);
  const secret = scan.holder === undefined && ((event.codes && await planCode(scan, timeoutMs)) ||
    (TICKET.test(scan.text) && await planTicket(scan, timeoutMs)));
  if (secret) return secret;
  const it = await getRegistration(scan.event, scan.text, timeoutMs).catch(nullIfMissing);
  return it ? admitByName(scan, it) : { outcome: await search(event, scan.text, timeoutMs) };
}
