/**
 * A cart's lines, and the steps that take what is held to what the cart shows. It does no I/O.
 *
 * docs/cart-format.md has the stored form and the ids, which every client must keep to.
 */
import { isDeepStrictEqual } from 'node:util';

import { userKey } from './names';
import type { AllReply, RegistrationReply } from './replies';
import type { HoldFields, Name, Names, OnlyIf, Step } from './requests';

/** A hold, a coupon, or a split line, which has `steps` in place of an `event`. */
export interface Line extends HoldFields {
  op?: 'hold' | 'any';
  coupon?: boolean;
  steps?: readonly (HoldFields & { op: 'hold' })[];
}

export interface Part {
  event: Name;
  registration: string;
}

/** The registrations of one line. */
export interface Holding {
  /** As it was held; or null if they are not what the cart shows. */
  line: Line | null;
  parts: Part[];
  /** It is no longer held as it was, so the next edit holds it anew. */
  lost?: boolean;
}

/** A step that makes new registrations has no `holding`. */
export interface PlannedStep {
  step: Step;
  lineIndex?: number;
  holding?: Holding;
}

export type LineReply = AllReply<RegistrationReply>;

const asSet = (names: Names = []) => new Set([names].flat().map(String));
const isWithin = (some: Set<string>, all: Set<string>) => [...some].every((name) => all.has(name));

/** Only these lines are ever changed in place. Any other is released and held anew. */
function isResizable(line: Line): boolean {
  return !['steps', 'min_quantity', 'seats', 'code'].some((name) => name in line);
}

function quantityOf(line: Line): number {
  return Number(line.quantity ?? (asSet(line.seats).size || 1));
}

/** Those that the line can have, if its step is named `name`. */
export function possibleParts(line: Line, name: string): Part[] {
  return line.steps?.map(({ event }, index) => ({ event, registration: `${name}.${index + 1}` }))
    ?? [{ event: line.event, registration: name }];
}

function leaves(reply: LineReply): RegistrationReply[] {
  return reply.steps ?? [reply];
}

/** Seats bring their price class with them. */
function hasOptions(asked: HoldFields, reply: RegistrationReply): boolean {
  const [wanted, has] = [asSet(asked.options), asSet(reply.options)];
  return isWithin(wanted, has) && ('seats' in reply || wanted.size === has.size);
}

/** Whether these registrations are what the line asks for. A hold does not show its code. */
export function isShownBy(line: Line, found: RegistrationReply[]): boolean {
  const asked = line.steps?.[0] ?? line;
  const total = found.reduce((sum, { quantity = 0 }) => sum + quantity, 0);
  return !('code' in asked)
    && total >= (line.min_quantity ?? quantityOf(line)) && total <= quantityOf(line)
    && found.every((reply) => userKey(asked.user ?? '') === userKey(reply.user ?? '')
      && isDeepStrictEqual(asked.data ?? null, reply.data ?? null)
      && isWithin(asSet(asked.seats), asSet(reply.seats)) && hasOptions(asked, reply));
}

function differsInQuantity(line: Line, was: Line | null): boolean {
  return isResizable(line) && isDeepStrictEqual({ ...line, quantity: 0 }, { ...was, quantity: 0 });
}

/** Each holding's line, as an index. Equal ones pair first, then those of another quantity. */
function pair(lines: Line[], held: Holding[]): Map<Holding, number> {
  const pairs = new Map<Holding, number>();
  for (const fits of [isDeepStrictEqual, differsInQuantity]) {
    for (const [index, line] of lines.entries()) {
      if ([...pairs.values()].includes(index)) continue;
      const holding = held.find((other) => !pairs.has(other) && fits(line, other.line));
      if (holding) pairs.set(holding, index);
    }
  }
  return pairs;
}

export function isHeldAsShown(lines: Line[], held: Holding[]): boolean {
  const pairs = pair(lines, held);
  return pairs.size === lines.length && pairs.size === held.length
    && [...pairs].every(([holding, index]) => isDeepStrictEqual(holding.line, lines[index]));
}

function holdingStep(line: Line): Step {
  return { op: 'hold', ...line, coupon: undefined } as Step;
}

function quantityGuard(line: Line): OnlyIf | undefined {
  return isResizable(line) ? { quantity: quantityOf(line) } : undefined;
}

function keepingStep(line: Line, was: Line, part: Part): Step {
  const guarded = { ...part, only_if: { state: 'held', ...quantityGuard(was) } } as const;
  return quantityOf(line) === quantityOf(was)
    ? { op: 'get_registration', ...guarded }
    : { op: 'change', ...guarded, quantity: quantityOf(line) };
}

/** What frees places comes first, so that the other steps can take them. */
export function planHold(lines: Line[], held: Holding[]): PlannedStep[] {
  const pairs = new Map([...pair(lines, held)].filter(([holding]) => !holding.lost));
  const first: PlannedStep[] = [];
  const last: PlannedStep[] = [];
  for (const holding of held) {
    const lineIndex = pairs.get(holding);
    const [line, was] = [lines[lineIndex ?? -1], holding.line];
    for (const part of holding.parts) {
      const step: Step = line && was ? keepingStep(line, was, part) : { op: 'release', ...part };
      const grows = line && was && quantityOf(line) > quantityOf(was);
      (grows ? last : first).push({ step, lineIndex, holding });
    }
  }
  const kept = new Set(pairs.values());
  const added = lines.map((line, lineIndex) => ({ step: holdingStep(line), lineIndex }));
  return [...first, ...last, ...added.filter(({ lineIndex }) => !kept.has(lineIndex))];
}

/** By line, the replies about its registrations. */
export function repliesByLine(lines: Line[], plan: PlannedStep[], replies: LineReply[] = []) {
  return lines.map((_, index) =>
    replies.filter((_, number) => plan[number]?.lineIndex === index).flatMap(leaves));
}

export function holdingsAfter(lines: Line[], plan: PlannedStep[], replies?: LineReply[]) {
  return repliesByLine(lines, plan, replies).map((found, index): Holding => ({
    line: lines[index] as Line,
    parts: found.map(({ event, registration }) => ({ event, registration }) as Part),
  }));
}

/** `fieldsFor` gives the op, and what else a line's steps have. */
export function planEach(lines: Line[], held: Holding[], fieldsFor: (line: Line) => object) {
  const pairs = pair(lines, held);
  return held.flatMap((holding) => holding.parts.map((part): PlannedStep => ({
    step: { ...part, ...fieldsFor(holding.line ?? part) } as Step,
    lineIndex: pairs.get(holding),
    holding,
  })));
}

/** The guards stop an older copy of the cart from confirming what a newer one has changed. */
export function planConfirm(lines: Line[], held: Holding[]): PlannedStep[] {
  const plan = planEach(lines, held, (line) => ({ op: 'confirm', only_if: quantityGuard(line) }));
  return plan.concat(plan.flatMap((planned) => {
    const line = planned.holding?.line;
    if (!line?.coupon) return [];
    return { ...planned, step: { op: 'redeem', event: line.event, code: line.code } };
  }));
}

/** Steps that change nothing, and succeed if the cart has been sold. */
export function planSaleCheck(lines: Line[], held: Holding[]): PlannedStep[] {
  return planEach(lines, held, (line) =>
    ({ op: 'get_registration', only_if: { state: 'confirmed', ...quantityGuard(line) } }));
}

/** The same for a sale of which some places, or all, may have been given back. */
export function planRefundCheck(lines: Line[], held: Holding[]): PlannedStep[] {
  return planEach(lines, held, () =>
    ({ op: 'get_registration', only_if: { state: ['confirmed', 'cancelled'] } }));
}
