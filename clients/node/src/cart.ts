/** Several holds that are taken, edited, confirmed and released together. */
import { CartCalls, type CartResult, type CartState, newState } from './cart-calls';
import type { Line } from './cart-lines';
import { refuseNonValues } from './group';
import { newId } from './names';
import type { Operations } from './operations';
import type { HoldFields, Name, Time } from './requests';

export interface StoredCart {
  id: string;
  lines: readonly Line[];
  state: CartState;
}

type SplitFields = Pick<HoldFields, 'quantity' | 'user' | 'options' | 'seconds' | 'data'>;

/** A copy that compares the same before and after it has been stored. */
function plain(lines: readonly Line[]): Line[] {
  const stated = lines.map((line) =>
    Object.fromEntries(Object.entries(line).filter(([, value]) => value !== null)));
  return JSON.parse(JSON.stringify(stated, refuseNonValues));
}

/**
 * `lines` is what the buyer wants. Edit it, and `hold` makes it so in one request.
 *
 * Store it as JSON after each call, and make it again with `client.cart(stored)`. Its requests' ids
 * are built from its own, so each takes effect once. Make one call at a time.
 */
export class Cart {
  readonly #client: Operations;
  readonly id: string;
  readonly lines: Line[];
  /** The cart's own record of what is held. Store it, and do not change it. */
  readonly state: CartState;

  constructor(client: Operations, { id = newId(), lines = [], state }: Partial<StoredCart>) {
    this.#client = client;
    this.id = id;
    this.lines = [...lines];
    this.state = structuredClone(state) ?? newState();
  }

  /** Adds a line. Like the other edits, it sends nothing. */
  add(line: HoldFields): this {
    this.lines.push({ ...line });
    return this;
  }

  /** Adds a line that takes what it can from each event in turn. */
  addSplit({ events, quantity = 1, ...fields }: SplitFields & { events: readonly Name[] }): this {
    const steps = events.map((event) => ({ op: 'hold', event, ...fields }) as const);
    this.lines.push({ op: 'any', quantity, steps } as Partial<Line> as Line);
    return this;
  }

  /** Adds a code of a pool, which `hold` keeps for the buyer and `confirm` uses up. */
  addCoupon(line: Pick<HoldFields, 'event' | 'user' | 'seconds'> & { code: Name }): this {
    this.lines.push({ ...line, coupon: true });
    return this;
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

  /**
   * Holds the cart as it now stands. Without an edit it repeats the first hold, whose refusal or
   * lapse sticks unless `again`.
   */
  async hold({ again = false, deadline }: { again?: boolean; deadline?: Time } = {}) {
    return this.#calls(deadline).hold(again);
  }

  /** Unlike the others, each call counts. */
  async extend(seconds?: number): Promise<CartResult> {
    return this.#calls().askEachLine('extend', { seconds });
  }

  /** Holds any edits first. After a refusal, only a new `attempt`, such as 2, tries again. */
  async confirm({ attempt, deadline }: { attempt?: Name; deadline?: Time } = {}) {
    return this.#calls(deadline).confirm(attempt);
  }

  async release(): Promise<CartResult> {
    return this.#calls().askEachLine('release');
  }

  async cancel(): Promise<CartResult> {
    return this.#calls().askEachLine('cancel');
  }

  #lineAt(index: number): Line {
    const line = this.lines.at(index);
    if (!line) throw new RangeError(`the cart has no line ${index}`);
    return line;
  }

  #calls(deadline?: Time): CartCalls {
    return new CartCalls(this.#client, this.id, plain(this.lines), this.state, deadline);
  }
}
