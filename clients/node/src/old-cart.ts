/** A cart that a client of 2.0 or 3.0 stored, which has registrations and no order. */
import { type CartLine, type NamedLine, quantityOf, without } from './cart-lines';
import { type CartResult, cartResult, tookEffect, unlessSold } from './cart-results';
import type { Operations } from './operations';
import type { AllSuccess, RegistrationReply } from './replies';
import type { Name, Request, State, Time } from './requests';

const LONG_AGO = 1;

type OldLine = CartLine & { steps?: CartLine[] };
type Part = { event?: Name; registration: string };

/** As 3.0 stored it. */
export interface OldState {
  held: { line: OldLine | null; parts: Part[] }[];
  held_by: string | null;
  pending: OldLine[] | null;
}

export interface OldCart {
  held: { line: NamedLine; parts: Part[] }[];
  /** The request that last held it. It is null while the parts are guesses. */
  held_by: string | null;
}

/** Gives a line today's form, and a name by its position if it has none. */
export function converted(line: OldLine, index: number): NamedLine {
  const { steps, quantity } = line;
  const fields = steps
    ? { ...without({ ...steps[0] }, 'event'), quantity, events: steps.map(({ event }) => event) }
    : line;
  return { name: `line-${index + 1}`, ...without(fields as CartLine, 'op') };
}

/** Without a record of its registrations, they are where a first hold would have put them. */
export function opened(id: string, lines: OldLine[], state?: OldState): OldCart | null {
  if (state?.held.length) {
    const held = state.held.map(({ line, parts }, index) =>
      ({ line: converted(line ?? { event: parts[0]?.event }, index), parts }));
    return { held, held_by: state.held_by };
  }
  const held = (state?.pending ?? lines).map(converted)
    .map((line, index) => ({ line, parts: guess(line, `${id}.${index + 1}`) }));
  return held.length ? { held, held_by: null } : null;
}

function guess({ event, events }: CartLine, name: string): Part[] {
  if (!events) return [{ event, registration: name }];
  return [events].flat().map((event, index) => ({ event, registration: `${name}.${index + 1}` }));
}

export const steps = (cart: OldCart, op: string, fields = {}) =>
  cart.held.flatMap(({ parts }) => parts.map((part) => ({ op, ...part, ...fields }) as Request));

const placesIn = (replies: RegistrationReply[]) => replies
  .filter(({ status }) => status === 'held' || status === 'confirmed')
  .reduce((sum, { quantity = 0 }) => sum + quantity, 0);

export async function send(client: Operations, cart: OldCart, steps: object[], fields = {}) {
  const result = await client.ask({ op: 'all', steps, ...fields } as Request);
  if (!tookEffect(result)) return cartResult(result);
  const replies = [...(result.reply as AllSuccess<RegistrationReply>).steps];
  const places = cart.held.map(({ parts }) => placesIn(replies.splice(0, parts.length)));
  return cartResult(result, places);
}

export const read = (client: Operations, cart: OldCart, ...state: State[]) =>
  send(client, cart, steps(cart, 'get_registration', { only_if: { state } }));

function confirmSteps({ held }: OldCart, state?: State[]): object[] {
  const confirms = held.flatMap(({ line, parts }) => {
    const isPlain = !['events', 'min_quantity', 'seats', 'code'].some((field) => field in line);
    const guard = { state, quantity: isPlain ? quantityOf(line) : undefined };
    return parts.map((part) =>
      ({ op: 'confirm', ...part, only_if: state || isPlain ? guard : undefined }));
  });
  const coupons = held.filter(({ line, parts }) => line.coupon && parts.length)
    .map(({ line: { event, code } }) => ({ op: 'redeem', event, code }));
  return [...confirms, ...coupons];
}

/**
 * It first sends what 3.0 sent, so a webhook that came before the upgrade is replayed. With a
 * payment that is only a question, since its deadline has passed.
 */
export async function confirm(client: Operations, cart: OldCart, paymentId?: string,
  attempt?: Name, deadline?: Time): Promise<CartResult> {
  const id = `${cart.held_by}:confirm${attempt === undefined ? '' : `:${attempt}`}`;
  const result =
    await send(client, cart, confirmSteps(cart), { id, deadline: paymentId ? LONG_AGO : deadline });
  if (paymentId && result.status === 'too_late') {
    return send(client, cart, confirmSteps(cart, ['held', 'expired']), { id: paymentId, deadline });
  }
  return unlessSold(result, () => read(client, cart, 'confirmed', 'cancelled'));
}
