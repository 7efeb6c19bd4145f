/** A cart's lines, and how they differ from those of its order. It does no I/O. */
import { isDeepStrictEqual } from 'node:util';

import { refuseNonValues } from './group';
import { userKey } from './names';
import type { OrderLine } from './replies';
import type { Line, Name, Names } from './requests';

/** `user` and `seconds` are those of the whole order. The cart gives each line a `name`. */
export interface CartLine extends Line {
  name?: string;
  user?: Name;
  seconds?: number;
}

export type NamedLine = CartLine & { name: string };

/** A copy without nulls, which compares the same before and after it has been stored. */
export function plain<T extends CartLine>(lines: readonly T[]): T[] {
  const stated = lines.map((line) =>
    Object.fromEntries(Object.entries(line).filter(([, value]) => value !== null)));
  return JSON.parse(JSON.stringify(stated, refuseNonValues));
}

export const byName = (lines: readonly NamedLine[]) =>
  new Map(lines.map((line) => [line.name, line]));

export const without = <T extends object>(line: T, ...fields: string[]) =>
  Object.fromEntries(Object.entries(line).filter(([field]) => !fields.includes(field))) as T;

const asSet = (names: Names = []) => new Set([names].flat().map(String));
const isWithin = (some: Set<string>, all: Set<string>) => [...some].every((name) => all.has(name));

export const quantityOf = (line: CartLine) => line.quantity ?? (asSet(line.seats).size || 1);

/** The lines that are new or changed, and a line of quantity 0 for each that has gone. */
export function editsBetween(sent: NamedLine[], lines: NamedLine[]): NamedLine[] {
  const [before, after] = [byName(sent), byName(lines)];
  return [...lines.filter((line) => !isDeepStrictEqual(line, before.get(line.name))),
    ...sent.filter(({ name }) => !after.has(name)).map(({ name }) => ({ name, quantity: 0 }))];
}

export const edited = (lines: NamedLine[], edits: NamedLine[]) =>
  [...byName([...lines, ...edits]).values()].filter(({ quantity }) => quantity !== 0);

/** Only a new line's `seconds` count, since an edit gives no more time. */
export function setOrderFields(sent: NamedLine[], edits: NamedLine[]) {
  const users = edits.flatMap(({ user }) => user ?? []);
  if (new Set(users.map((user) => userKey(user))).size > 1) {
    throw new TypeError('all lines of a cart must have the same user');
  }
  const known = byName(sent);
  const seconds = edits.flatMap((line) => known.has(line.name) ? [] : line.seconds ?? []);
  return {
    lines: Object.fromEntries(
      edits.map((line) => [line.name, without(line, 'name', 'user', 'seconds')])),
    user: users[0],
    seconds: seconds.length ? Math.min(...seconds) : undefined,
  };
}

/** `shown` is a reply's `lines`. A known line keeps its place and what no reply shows. */
export function linesOfOrder(shown: Record<string, OrderLine>, known: NamedLine[]): NamedLine[] {
  const lines = byName(known);
  return plain([...new Set([...lines.keys(), ...Object.keys(shown)])].flatMap((name) =>
    shown[name] ? lineAsShown(name, shown[name], lines.get(name)) : []));
}

function lineAsShown(name: string, shown: OrderLine, known?: NamedLine): NamedLine {
  const { quantity, coupon, parts } = shown;
  const events = parts.map(({ event }) => event);
  const source = events.length === 1 ? { event: events[0] } : { events };
  const line: NamedLine = known && isWithin(asSet(events), asSet(known.events ?? known.event))
    ? { ...known }
    : { name, quantity: quantity || 1, ...source, coupon };
  const part = parts.find(({ status }) => ['held', 'expired', 'confirmed'].includes(status));
  if (!part) return line;
  if (quantity < (line.min_quantity ?? quantityOf(line)) || quantity > quantityOf(line)) {
    line.quantity = quantity;
  }
  if (part.truncated) return line;
  // Seats bring options of their own, which the line did not ask for.
  for (const field of ['options', 'seats'] as const) {
    const [asked, has] = [asSet(line[field]), asSet(part[field])];
    if (!isWithin(asked, has) || !(part.seats || isWithin(has, asked))) line[field] = part[field];
  }
  return { ...line, data: part.data };
}
