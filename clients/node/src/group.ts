/**
 * The requests of one `ask` or `batch`, and which replies settle them. It does no I/O.
 *
 * Every push of a group carries its oldest open calls, in order and in one message. The daemon lets
 * no request of a message overtake another on the same event. So the order holds whichever pushes
 * are lost, repeated or answered `busy`.
 */
import { newId } from './names';
import type { AnyReply } from './replies';
import type { Request } from './requests';
import { type Result, resultOf } from './result';

export const MAX_BATCH_REQUESTS = 1000;
// A message holds 1 MiB, of which the batch's own fields take less than 1 KiB.
export const MAX_BATCH_BYTES = 1023 * 1024;
// The daemon decides each push of such a request afresh, so another push may yet succeed.
const UNREMEMBERED_REFUSALS = ['invalid', 'unknown_event', 'id_conflict'];

export type BatchedReply = AnyReply & { truncated?: true };

/** JSON would turn these into null, which the daemon reads as "no such field". */
export function refuseNonValues(this: Record<string, unknown>, name: string, value: unknown) {
  const original = this[name];
  const number = original instanceof Date ? original.getTime() : original;
  if (typeof number === 'number' && !Number.isFinite(number)) {
    throw new RangeError(`${name} is ${original}`);
  }
  return value;
}

/** One request, and its reply so far. The constructor throws if it cannot be sent. */
export class Call {
  readonly request: Result['request'];
  readonly json: string;
  readonly sizeBytes: number;
  reply: AnyReply = { status: 'silence', message: 'No reply came in time.' };

  constructor(request: Request, timeoutAt: Date) {
    this.request = { ...request, id: request.id ?? newId() };
    if (request.deadline === 'timeout') this.request.deadline = timeoutAt.toISOString();
    this.json = JSON.stringify(this.request, refuseNonValues);
    this.sizeBytes = Buffer.byteLength(this.json);
    if (this.sizeBytes >= MAX_BATCH_BYTES) {
      throw new RangeError('a request must be smaller than 1,023 KiB');
    }
  }

  /** Whether another push could take effect in spite of this reply. */
  mayYetSucceed(reply: AnyReply): boolean {
    return UNREMEMBERED_REFUSALS.includes(reply.status)
      && !String(this.request.op).startsWith('get_');
  }
}

export class Group {
  readonly #calls: Call[];
  readonly open: Set<Call>;
  wasBusy = false;
  /** These hold the ids of batches. A push is in doubt if it failed but may still reach Redis. */
  readonly unanswered = new Set<string>();
  readonly inDoubt = new Set<string>();
  latestPush = '';
  timer?: NodeJS.Timeout;

  constructor(requests: Iterable<Request>, timeoutMs: number) {
    const timeoutAt = new Date(Date.now() + timeoutMs);
    this.#calls = Array.from(requests, (request) => new Call(request, timeoutAt));
    this.open = new Set(this.#calls);
  }

  get results(): Result[] {
    return this.#calls.map((call) => resultOf(call.request, call.reply));
  }

  /** The oldest open calls that fit in a message. */
  nextCalls(): { calls: Call[]; sizeBytes: number } {
    const calls: Call[] = [];
    let sizeBytes = 0;
    for (const call of this.open) {
      if (calls.length === MAX_BATCH_REQUESTS) break;
      if (sizeBytes + call.sizeBytes >= MAX_BATCH_BYTES) break;
      calls.push(call);
      sizeBytes += call.sizeBytes + 1;
    }
    return { calls, sizeBytes };
  }

  note(reply: AnyReply): void {
    for (const call of this.open) call.reply = reply;
  }

  /** `replies` are those of `calls`, in order. Returns whether to push again at once. */
  takeReplies(batchId: string, calls: Call[], replies: BatchedReply[]): boolean {
    this.inDoubt.delete(batchId);
    const isLatest = batchId === this.latestPush;
    let goesOn = false;
    for (const [index, call] of calls.entries()) {
      const reply = replies[index] as BatchedReply;
      if (!this.open.has(call)) continue;
      if (reply.status === 'busy') {
        call.reply = reply;
        // It may only have stood behind another group's request, so it gets one quick try.
        goesOn ||= !this.wasBusy;
        this.wasBusy = true;
        continue;
      }
      goesOn = true;
      if (!reply.truncated) this.#settle(call, reply, isLatest);
    }
    return goesOn && isLatest;
  }

  /** The latest push is decided after all that Redis took before it, so its reply is final. */
  #settle(call: Call, reply: AnyReply, isLatest: boolean): void {
    if (call.mayYetSucceed(reply)) {
      if (!isLatest) return;
      if (this.inDoubt.size) {
        const message = `One push was answered ${reply.status}, but another may still arrive.`;
        reply = { status: 'silence', message };
      }
    }
    call.reply = reply;
    this.open.delete(call);
  }
}
