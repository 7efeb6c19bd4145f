/** The calls that each of a cart's actions makes. */
import { isDeepStrictEqual } from 'node:util';

import {
  type Holding, holdingsAfter, isHeldAsShown, isShownBy, type Line, type LineReply, planConfirm,
  planEach, planHold, type PlannedStep, planRefundCheck, planSaleCheck, possibleParts,
  repliesByLine,
} from './cart-lines';
import { newId } from './names';
import type { Operations } from './operations';
import type { AllReply, AllSuccess } from './replies';
import type { Name, Time } from './requests';
import { type Result, resultOf } from './result';

type Answer = Result<AllReply<LineReply>, AllSuccess<LineReply>>;

export type CartResult = Answer & {
  /** By line, the places that it has now. It is empty unless the call took effect. */
  places: number[];
  /** The indexes of the lines that were refused. */
  refusedLines: number[];
};

export interface CartState {
  held: Holding[];
  /** The id of the last request that held the cart. */
  held_by: string | null;
  /** 0 until the cart is known to be held, or its own id is used up. */
  next_edit: number;
  /** The lines of a hold that is undecided. */
  pending: Line[] | null;
  /** Those of `confirm` whose edit was refused since the last hold. */
  refused_attempts: string[];
}

export const newState = (): CartState =>
  ({ held: [], held_by: null, next_edit: 0, pending: null, refused_attempts: [] });

const tookEffect = ({ outcome }: Answer) => outcome === 'success' || outcome === 'lapsed';
const isUndecided = ({ outcome }: { outcome: string }) => outcome === 'undecided';

function refusedSteps({ reply }: Answer, plan: PlannedStep[]): PlannedStep[] {
  return (reply.refused_steps ?? [reply.step ?? 0]).flatMap((number) => plan[number - 1] ?? []);
}

function byLine(result: Answer, lines: Line[], plan: PlannedStep[]): CartResult {
  const refused = new Set(refusedSteps(result, plan).map(({ lineIndex }) => lineIndex));
  const places = repliesByLine(lines, plan, result.reply.steps).map((replies) => replies
    .filter(({ status }) => status === 'held' || status === 'confirmed')
    .reduce((sum, { quantity = 0 }) => sum + quantity, 0));
  return {
    ...result,
    places: tookEffect(result) ? places : [],
    refusedLines: [...lines.keys()].filter((index) => refused.has(index)),
  };
}

/** For one action. It changes `state`, and keeps no part of the caller's own lines. */
export class CartCalls {
  constructor(
    private readonly client: Operations,
    private readonly id: string,
    private readonly lines: Line[],
    private readonly state: CartState,
    private readonly deadline?: Time,
  ) {}

  async hold(again: boolean): Promise<CartResult> {
    const { pending } = this.state;
    if (pending && !isDeepStrictEqual(pending, this.lines)) {
      const result = await this.#sendHold(pending);
      if (isUndecided(result)) return result;
    }
    if (this.#isUnedited()) {
      const result = await this.#sendFirstHold(this.lines);
      const isOver = result.ok || isUndecided(result) || !again;
      if (isOver && result.status !== 'id_conflict') return result;
    }
    if (!this.state.next_edit) {
      const result = await this.#readHoldings();
      if (isUndecided(result)) return result;
      this.state.next_edit = 1;
    }
    return this.#edit();
  }

  async confirm(attempt?: Name): Promise<CartResult> {
    const failure = await this.#learnHoldings();
    if (failure) return failure;
    const ending = attempt === undefined || attempt === null ? 'confirm' : `confirm:${attempt}`;
    if (!isHeldAsShown(this.lines, this.state.held)) {
      const result = await this.#editOnceFor(ending);
      if (!tookEffect(result)) return result;
    }
    const id = `${this.state.held_by}:${ending}`;
    let result = await this.#send(id, planConfirm(this.lines, this.state.held));
    if (result.status === 'id_conflict') {
      result = await this.#confirmAsVersion2(id, result);
    }
    const mayBeSold = result.reply.replayed || result.status === 'already_redeemed';
    return result.outcome === 'refusal' && mayBeSold ? this.#lookForAnotherAttempt(result) : result;
  }

  async askEachLine(op: 'extend' | 'release' | 'cancel', fields = {}): Promise<CartResult> {
    const failure = await this.#learnHoldings();
    if (failure) return failure;
    const id = op === 'extend' ? newId() : `${this.state.held_by}:${op}`;
    return this.#send(id, planEach(this.lines, this.state.held, () => ({ op, ...fields })));
  }

  #isUnedited(): boolean {
    return !this.state.next_edit || (this.state.held_by === this.id && !this.state.pending
      && isDeepStrictEqual(this.lines, this.state.held.map(({ line }) => line)));
  }

  async #send(id: string, plan: PlannedStep[]): Promise<CartResult> {
    const steps = plan.map(({ step }) => step);
    const result = await this.client.all({ id, steps, deadline: this.deadline });
    return byLine(result as Answer, this.lines, plan);
  }

  #sendHold(lines: Line[]): Promise<CartResult> {
    return this.state.next_edit ? this.#sendEdit(lines) : this.#sendFirstHold(lines);
  }

  #sendFirstHold(lines: Line[]): Promise<CartResult> {
    const plan = planHold(lines, []);
    if (this.state.next_edit) return this.#send(this.id, plan);
    return this.#sendAndNote(this.id, lines, plan);
  }

  async #sendEdit(lines: Line[]): Promise<CartResult> {
    const [number, plan] = [this.state.next_edit, planHold(lines, this.state.held)];
    const result = await this.#sendAndNote(`${this.id}:hold:${number}`, lines, plan);
    if (!isUndecided(result)) {
      this.state.next_edit = number + 1;
      this.#noteLosses(result, refusedSteps(result, plan));
    }
    return result;
  }

  async #sendAndNote(id: string, lines: Line[], plan: PlannedStep[]): Promise<CartResult> {
    this.state.pending = lines;
    const result = await this.#send(id, plan);
    if (!isUndecided(result)) this.state.pending = null;
    if (tookEffect(result)) this.#noteHeld(id, holdingsAfter(lines, plan, result.reply.steps));
    return result;
  }

  #noteHeld(id: string, held: Holding[]): void {
    Object.assign(this.state,
      { held, held_by: id, next_edit: this.state.next_edit || 1, refused_attempts: [] });
  }

  /** The status is that of the first refused step. */
  #noteLosses({ status }: CartResult, refused: PlannedStep[]): void {
    if (status === 'unknown_registration') {
      this.state.held = this.state.held.filter((holding) => holding !== refused[0]?.holding);
    } else if (status === 'wrong_state') {
      for (const { holding, step } of refused) {
        if (holding && step.op !== 'release') holding.lost = true;
      }
    }
  }

  /** Goes on past ids that another copy of the cart used, and holds lost lines anew. */
  async #edit(): Promise<CartResult> {
    const steps = () => planHold(this.lines, this.state.held).map(({ step }) => step);
    for (;;) {
      const before = steps();
      const result = await this.#sendEdit(this.lines);
      if (result.outcome !== 'refusal') return result;
      if (result.status !== 'id_conflict' && isDeepStrictEqual(before, steps())) return result;
    }
  }

  /** A duplicate of a refused attempt repeats the last edit, and so is refused alike. */
  async #editOnceFor(attempt: string): Promise<CartResult> {
    const isDuplicate = this.state.refused_attempts.includes(attempt);
    if (isDuplicate) this.state.next_edit--;
    const result = await this.#edit();
    if (result.outcome === 'refusal' && !isDuplicate) this.state.refused_attempts.push(attempt);
    return result;
  }

  /** Makes `state` certain. Returns the result that prevents that, if there is one. */
  async #learnHoldings(): Promise<CartResult | undefined> {
    const settled = this.state.pending && await this.#sendHold(this.state.pending);
    if (settled && isUndecided(settled)) return settled;
    if (this.state.held_by !== null) return;
    const read = await this.#readHoldings();
    if (!read.ok) return read;
    // The cart's id has been used, so this is only a question: are these the lines it held?
    const result = await this.#sendAndNote(this.id, this.lines, planHold(this.lines, []));
    if (!isUndecided(result)) return;
    Object.assign(this.state, newState());
    return result;
  }

  /** Looks where the first hold would have put the lines. It succeeds if any is there. */
  async #readHoldings(): Promise<CartResult> {
    if (!this.lines.length) return this.#send(this.id, []);
    const reads = await Promise.all(this.lines.map(async (line, index) => ({
      line,
      reads: await Promise.all(possibleParts(line, `${this.id}.${index + 1}`).map(
        async (part) => ({ part, result: await this.client.getRegistration(part) }))),
    })));
    const results = reads.flatMap((some) => some.reads.map(({ result }) => result));
    const telling = results.find(isUndecided) ?? results.find(({ ok }) => ok) ?? results[0];
    if (telling?.ok) {
      this.#noteHeld(this.id, reads.flatMap(({ line, reads: ofLine }) => {
        const found = ofLine.filter(({ result }) => result.ok);
        const isSame = isShownBy(line, found.map(({ result }) => result.reply));
        const parts = found.map(({ part }) => part);
        return parts.length ? { line: isSame ? line : null, parts } : [];
      }));
    }
    return byLine(telling as Answer, this.lines, []);
  }

  /** A cart that a client of 2.0 has confirmed replays only without the guards. */
  async #confirmAsVersion2(id: string, refusal: CartResult): Promise<CartResult> {
    if (this.state.held_by !== this.id || this.lines.some(({ coupon }) => coupon)) return refusal;
    return this.#send(id, planEach(this.lines, this.state.held, () => ({ op: 'confirm' })));
  }

  /** A duplicate webhook must not be told `expired` of a cart that has been sold since. */
  async #lookForAnotherAttempt(refusal: CartResult): Promise<CartResult> {
    let result = await this.#send(newId(), planSaleCheck(this.lines, this.state.held));
    // After `wrong_state`, what differs is another copy's edit, and no refund.
    if (result.outcome === 'refusal' && refusal.status !== 'wrong_state') {
      const lapsed = result.reply.refused_steps;
      result = await this.#send(newId(), planRefundCheck(this.lines, this.state.held));
      if (result.ok) Object.assign(result, resultOf(result.request, { ...result.reply, lapsed }));
    }
    if (!result.places.some(Boolean)) return isUndecided(result) ? result : refusal;
    result.reply.replayed = true;
    return result;
  }
}
