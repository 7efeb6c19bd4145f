/** Follows each event's change numbers, which start again from 1 after a deletion. */
import type { Change } from './replies';

export class Numbering {
  /** Each event's last. */
  readonly numbers: Map<string, number>;
  /** If so, an event that is not in `numbers` must start at 1. */
  knowsAllEvents: boolean;
  readonly #latest = new Map<string, { number: number; at: string }>();

  constructor(numbers: Iterable<readonly [string, number]>, knowsAllEvents: boolean) {
    this.numbers = new Map(numbers);
    this.knowsAllEvents = knowsAllEvents;
  }

  forget(): void {
    this.knowsAllEvents = false;
    this.numbers.clear();
    this.#latest.clear();
  }

  followsGap({ event, number, at }: Change): boolean {
    const last = this.numbers.get(event);
    if (last === undefined) return this.knowsAllEvents && number > 1;
    const latest = this.#latest.get(event);
    if (number <= last && latest?.number === last && at > latest.at) {
      // A lower number at a later time: the deletion between the two was missed.
      this.numbers.delete(event);
      return true;
    }
    return number > last + 1;
  }

  /** Returns whether the change lies beyond its event's number. */
  count({ event, number, at, cause }: Change): boolean {
    if (number <= (this.numbers.get(event) ?? 0)) return false;
    if (cause === 'delete_event') {
      this.numbers.delete(event);
      this.#latest.delete(event);
    } else {
      this.numbers.set(event, number);
      this.#latest.set(event, { number, at });
    }
    return true;
  }
}
