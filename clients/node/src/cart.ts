/** Several holds that are taken, confirmed and released together. */
import { newId } from './names';
import type { Operations } from './operations';
import type { AllReply, RegistrationReply } from './replies';
import type { HoldFields, Step } from './requests';
import type { Result } from './result';

type CartResult = Promise<Result<AllReply<RegistrationReply>>>;

/**
 * Store it as JSON, which is its `id` and `lines`, and make it again from that to pay.
 *
 * Its requests' ids are built from its own, so each takes effect once. A refusal sticks to its id,
 * so to try other lines, make another cart.
 */
export class Cart {
  readonly #client: Operations;
  readonly id: string;
  readonly lines: HoldFields[];

  constructor(client: Operations, id = newId(), lines: readonly HoldFields[] = []) {
    this.#client = client;
    this.id = id;
    this.lines = [...lines];
  }

  /** Adds a line. Nothing is sent until `hold`. */
  add(line: HoldFields): this {
    this.lines.push({ ...line });
    return this;
  }

  hold(): CartResult {
    return this.#all(this.id, this.lines.map((line) => ({ ...line, op: 'hold' })));
  }

  /** Unlike the others, each call counts. */
  extend(seconds?: number): CartResult {
    return this.#all(newId(), this.#stepsFor('extend').map((step) => ({ ...step, seconds })));
  }

  confirm(): CartResult {
    return this.#all(`${this.id}:confirm`, this.#stepsFor('confirm'));
  }

  release(): CartResult {
    return this.#all(`${this.id}:release`, this.#stepsFor('release'));
  }

  cancel(): CartResult {
    return this.#all(`${this.id}:cancel`, this.#stepsFor('cancel'));
  }

  #stepsFor(op: 'extend' | 'confirm' | 'release' | 'cancel'): Step[] {
    return this.lines.map(({ event }, index) =>
      ({ op, event, registration: `${this.id}.${index + 1}` }));
  }

  #all(id: string, steps: Step[]): CartResult {
    return this.#client.all({ id, steps }) as CartResult;
  }
}
