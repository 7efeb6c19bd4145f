/** The calls that each of a cart's actions makes. The other languages' clients make the same. */
import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';

import {
  byName, type CartLine, edited, editsBetween, linesOfOrder, type NamedLine, plain, setOrderFields,
} from './cart-lines';
import {
  type CartResult, cartResult, isUndecided, placesOf, tookEffect, unlessSold, withLapsed,
} from './cart-results';
import { newId } from './names';
import * as oldCart from './old-cart';
import type { Operations } from './operations';
import type { OrderReply, OrderSuccess } from './replies';
import type { Name, OrderOnlyIf, Request, Time } from './requests';
import { resultOf } from './result';

const STORED_EDITS =
  'The cart was stored with edits that are not held. Hold it, or name a version.';

interface EditFields {
  id: string;
  deadline?: Time;
  only_if?: OrderOnlyIf;
}

export interface CartState {
  /** The order's lines, as the cart last saw them. */
  sent: NamedLine[];
  /** The order's at that time, or 0. */
  version: number;
  /** The one that a `confirm` without a version chose. */
  paid_version: number | null;
  /** An edit that is undecided, and is sent again before the next. */
  pending: { lines: NamedLine[]; fields: EditFields } | null;
  /** Set while it may be a cart without an order. */
  old: oldCart.OldCart | null;
}

export interface ConfirmOptions {
  /** The one that was paid for. */
  version?: number;
  /** Tells a second payment from a duplicate webhook. */
  payment?: Name;
  attempt?: Name;
  deadline?: Time;
}

/** It keeps `lines` and `state` up to date with the replies. */
export class CartCalls {
  readonly lines: CartLine[];
  readonly state: CartState;
  #openedLines: NamedLine[];
  #heldVersion?: number;

  constructor(private readonly client: Operations, private readonly id: string, lines: CartLine[],
    state?: CartState | oldCart.OldState) {
    if (state && 'sent' in state) {
      [this.lines, this.state] = [lines, state];
    } else {
      const old = oldCart.opened(id, lines, state);
      this.state = { sent: [], version: 0, paid_version: null, pending: null, old };
      this.lines = lines.map(oldCart.converted);
    }
    this.#openedLines = this.wanted();
  }

  /** A plain copy of `lines`. It first names those that the caller put in the list. */
  wanted(): NamedLine[] {
    const names = new Set<string | undefined>();
    this.lines.forEach((line, index) => {
      if (!line.name || names.has(line.name)) {
        this.lines[index] = { ...oldCart.converted(line, index), name: newId() };
      }
      names.add(line.name);
    });
    return plain(this.lines as NamedLine[]);
  }

  async hold(again: boolean, deadline?: Time): Promise<CartResult> {
    const undecided = await this.#prepare();
    if (undecided) return undecided;
    if (this.state.old) {
      const result = await oldCart.read(this.client, this.state.old, 'held');
      if (isUndecided(result) || (result.ok && !this.#edits().length)) return withLapsed(result);
      const failure = await this.#releaseOld();
      if (failure) return failure;
    }
    const edits = [...byName([...again ? this.wanted() : [], ...this.#edits()]).values()];
    const result =
      await (edits.length ? this.#edit(edits, { id: newId(), deadline }) : this.#send('get_order'));
    if (tookEffect(result)) this.#heldVersion = this.state.version;
    return withLapsed(result);
  }

  async extend(seconds?: number): Promise<CartResult> {
    const undecided = await this.#prepare();
    if (undecided) return undecided;
    const { old } = this.state;
    if (old) return oldCart.send(this.client, old, oldCart.steps(old, 'extend', { seconds }));
    if (seconds === undefined) {
      const order = await this.#send('get_order');
      const parts = Object.values(order.reply.lines ?? {}).flatMap(({ parts }) => parts);
      const events = await Promise.all(parts.map(({ event }) => this.client.getEvent({ event })));
      const failure = events.find(({ ok }) => !ok);
      if (failure || !events.length) return failure ? cartResult(failure) : order;
      seconds = Math.min(...events.map(({ reply }) => Number(reply.hold_seconds)));
    }
    return withLapsed(await this.#send('set_order', { lines: {}, seconds }));
  }

  async confirm(options: ConfirmOptions): Promise<CartResult> {
    const { payment, attempt, deadline } = options;
    const isNamed = (options.version ?? null) !== null;
    const undecided = (this.state.old || !isNamed) && await this.#prepare();
    if (undecided) return undecided;
    const { old } = this.state;
    if (old && (isNamed || isDeepStrictEqual(this.wanted(), this.#openedLines))) {
      const id = payment === undefined ? undefined : this.#idOf('confirm', 0, payment, attempt);
      const result = await oldCart.confirm(this.client, old, id, attempt, deadline);
      if (tookEffect(result)) this.#show(this.#openedLines = this.state.sent);
      return withLapsed(result);
    }
    // The payment was for an old cart, so the daemon refuses any order.
    if (options.version === 0) return this.#send('get_order', { only_if: { version: 0 } });
    const version = options.version ?? await this.#chooseVersion(options);
    if (typeof version === 'object') return version;
    const id = this.#idOf('confirm', version, payment, attempt);
    const result = await this.#send('confirm_order', { id, version, deadline });
    const readSale = () => this.#send('get_order', { only_if: { state: 'confirmed', version } });
    return withLapsed(payment === undefined ? await unlessSold(result, readSale) : result);
  }

  /** Its success is replayed, but no refusal sticks. */
  async giveBack(op: 'release' | 'cancel', returned?: boolean): Promise<CartResult> {
    const undecided = await this.#prepare();
    if (undecided) return undecided;
    const { old } = this.state;
    const action = returned === undefined ? op : `${op}-${returned ? 'back' : 'gone'}`;
    const send = (id: string) => old
      ? oldCart.send(this.client, old, oldCart.steps(old, op, { returned }), { id })
      : this.#send(`${op}_order`, { id, returned });
    const result = await send(old ? `${old.held_by}:${action}` : this.#idOf(action));
    return tookEffect(result) || !result.reply.replayed ? result : send(newId());
  }

  /** A digest, since the keys together may be longer than an id. */
  #idOf(action: string, ...keys: (Name | undefined)[]): string {
    const digest = createHash('sha256').update([this.id, ...keys].join('\0')).digest('hex');
    return `${action}:${digest.slice(0, 32)}`;
  }

  #edits(): NamedLine[] {
    return editsBetween(this.state.sent, this.wanted());
  }

  /** Makes `state` certain. Returns the undecided result that prevents that. */
  async #prepare(): Promise<CartResult | undefined> {
    const { pending, old } = this.state;
    if (pending) return [await this.#edit(pending.lines, pending.fields)].find(isUndecided);
    if (!old) return;
    const guesses = old.held_by ? [] : oldCart.steps(old, 'get_registration');
    const [order, ...reads] = await Promise.all(
      [this.client.getOrder({ order: this.id }), ...guesses.map((read) => this.client.ask(read))]);
    const undecided = [order, ...reads].find(isUndecided);
    if (undecided) return cartResult(undecided);
    const found = reads.flatMap(({ ok, reply }) => ok ? (reply as OrderReply).registration : []);
    if (order.ok || !(found.length || old.held_by)) {
      const sent = linesOfOrder(order.reply.lines ?? {}, this.#openedLines);
      Object.assign(this.state, { old: null, sent, version: order.reply.version ?? 0 });
      return;
    }
    for (const holding of found.length ? old.held : []) {
      holding.parts = holding.parts.filter(({ registration }) => found.includes(registration));
    }
    old.held_by ??= this.id;
    this.state.sent = old.held.map(({ line }) => line);
  }

  /** An old cart becomes an order at its first edit. Returns the result that prevents that. */
  async #releaseOld(): Promise<CartResult | undefined> {
    setOrderFields([], this.wanted()); // It throws before anything is given up.
    const result = await this.giveBack('release');
    const isGone = ['unknown_registration', 'unknown_event'].includes(result.status);
    if (!tookEffect(result) && !isGone) return result;
    Object.assign(this.state, { old: null, sent: [] });
    this.#heldVersion = 0;
  }

  /**
   * Holds the edits, and gives the version to confirm, or the result that prevents that. What came
   * from storage, beyond version 1, may have been edited after the payment.
   */
  async #chooseVersion(
    { payment, attempt, deadline }: ConfirmOptions): Promise<number | CartResult> {
    const failure = this.state.old && await this.#releaseOld();
    if (failure) return failure;
    let version = this.#heldVersion ?? this.state.paid_version ?? Math.min(this.state.version, 1);
    const edits = this.#edits();
    if (edits.length) {
      if (this.#heldVersion === undefined && editsBetween(this.state.sent, this.#openedLines)[0]) {
        return cartResult(resultOf({ op: 'get_order', order: this.id, id: newId() },
          { status: 'wrong_state', message: STORED_EDITS }));
      }
      const keys = edits.map(({ name, quantity = '' }) => `${name}=${quantity}`);
      const id = this.#idOf('edit', version, payment, attempt, ...keys);
      const result = await this.#edit(edits, { id, deadline, only_if: { version } });
      if (!tookEffect(result)) return result;
      // A replay shows the order as it is now, perhaps with a later edit.
      version = this.#heldVersion = Math.min(this.state.version, version + 1);
    }
    return this.state.paid_version = version || 1;
  }

  async #edit(edits: NamedLine[], fields: EditFields): Promise<CartResult> {
    const ownFields = setOrderFields(this.state.sent, edits);
    const result = await this.#send('set_order', { ...ownFields, ...fields }, edits);
    fields.deadline = result.request.deadline; // The time that 'timeout' meant.
    this.state.pending = isUndecided(result) ? { lines: edits, fields } : null;
    return result;
  }

  async #send(op: string, fields = {}, edits: NamedLine[] = []): Promise<CartResult> {
    const result = await this.client.ask({ op, order: this.id, ...fields } as Request);
    const reply = result.reply as OrderSuccess;
    if (!tookEffect(result)) {
      const refused = reply.refused_lines ?? [reply.line];
      return cartResult(result, [],
        this.wanted().flatMap(({ name }, index) => refused.includes(name) ? index : []));
    }
    this.#follow(reply, edits);
    return cartResult(result, this.wanted().map(({ name }) => placesOf(reply.lines[name])));
  }

  /** The cart takes the order's lines, with its own unsent edits on top until it is paid. */
  #follow(order: OrderSuccess, edits: NamedLine[]): void {
    const [known, lines] = [edited(this.state.sent, edits), this.wanted()];
    const sent = linesOfOrder(order.lines, known);
    const kept = edited(sent, order.status === 'confirmed' ? [] : editsBetween(known, lines));
    const names = byName(kept);
    this.#show(edited(lines, kept).filter(({ name }) => names.has(name)));
    Object.assign(this.state, { sent, version: order.version });
  }

  #show(lines: NamedLine[]): void {
    this.lines.splice(0, Infinity, ...plain(lines));
  }
}
