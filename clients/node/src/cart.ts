/** A buyer's view of an order, which the daemon keeps. */
import { CartCalls, type CartState, type ConfirmOptions } from './cart-calls';
import { type CartLine, plain, without } from './cart-lines';
import type { CartResult } from './cart-results';
import { newId } from './names';
import type { Operations } from './operations';
import type { Name, Time } from './requests';

export interface StoredCart {
  id: string;
  lines: readonly CartLine[];
  state: CartState;
}

type SplitFields = Pick<CartLine, 'quantity' | 'user' | 'options' | 'seconds' | 'data'>;

/**
 * `lines` is what the buyer wants. Edit it, and `hold` sends the edits in one request.
 *
 * Store it as JSON after each call, and make it again with `client.cart(stored)`.
 */
export class Cart {
  readonly #calls: CartCalls;
  readonly id: string;
  readonly lines: CartLine[];
  /** The cart's own record of the order. Store it, and do not change it. */
  readonly state: CartState;

  constructor(client: Operations, { id = newId(), lines = [], state }: Partial<StoredCart>) {
    this.#calls = new CartCalls(client, id, plain(lines), structuredClone(state));
    this.id = id;
    this.lines = this.#calls.lines;
    this.state = this.#calls.state;
  }

  /** The order's, as the cart last saw it. Keep it with a payment, for `confirm`. */
  get version(): number {
    return this.state.version;
  }

  /** Adds a line. Like the other edits, it sends nothing. */
  add(line: CartLine & { event: Name }): this {
    return this.#add(line);
  }

  /** Adds a line that takes what it can from each event in turn. */
  addSplit(line: SplitFields & { events: readonly Name[] }): this {
    return this.#add({ ...line, quantity: line.quantity ?? 1 });
  }

  /** Adds a code of a pool, which `hold` keeps for the buyer and `confirm` uses up. */
  addCoupon(line: Pick<CartLine, 'user' | 'seconds'> & { event: Name; code: Name }): this {
    return this.#add({ ...line, coupon: true });
  }

  /** `index` is the line's in `lines`. A quantity of 0 removes it. */
  setQuantity(index: number, quantity: number): this {
    if (quantity === 0) return this.remove(index);
    this.lines.splice(index, 1, { ...this.#lineAt(index), quantity });
    return this;
  }

  remove(index: number): this {
    this.#lineAt(index);
    this.lines.splice(index, 1);
    return this;
  }

  /** Sends the edits, or with `again` every line. With nothing to send, it reads the order. */
  hold({ again = false, deadline }: { again?: boolean; deadline?: Time } = {}) {
    return this.#calls.hold(again, deadline);
  }

  /** By default, for the shortest `hold_seconds` of its events. */
  extend(seconds?: number): Promise<CartResult> {
    return this.#calls.extend(seconds ?? undefined);
  }

  /**
   * Confirms the `version` that was paid for, or else what this object shows. The same arguments
   * again are a replay, so after a refusal only a new `attempt` tries again.
   */
  confirm({ payment, attempt, ...rest }: ConfirmOptions = {}): Promise<CartResult> {
    return this.#calls.confirm(
      { payment: payment ?? undefined, attempt: attempt ?? undefined, ...rest });
  }

  release(): Promise<CartResult> {
    return this.#calls.giveBack('release');
  }

  /** If any of it was shipped, `returned` must say whether that came back. */
  cancel({ returned }: { returned?: boolean } = {}): Promise<CartResult> {
    return this.#calls.giveBack('cancel', returned ?? undefined);
  }

  #add(line: CartLine): this {
    this.lines.push({ ...without(line, 'op'), name: newId() });
    return this;
  }

  #lineAt(index: number): CartLine {
    const line = this.lines.at(index);
    if (!line) throw new RangeError(`the cart has no line ${index}`);
    return line;
  }
}
