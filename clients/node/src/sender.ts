/**
 * Gets requests decided: it gathers them into batches, pushes those, and matches the replies.
 *
 * Every message is a batch with a new id, even for a lone call, and replies are matched by that id.
 * So a call is only ever answered by a push that it made itself, and never by the late reply to an
 * earlier call that had the same request id.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import type { RedisClientOptions } from 'redis';

import { BLOCK_MS, Connection, PAUSE_MS } from './connection';
import { newId } from './names';
import type { AnyReply } from './replies';
import type { Request } from './requests';
import { type Result, resultOf } from './result';

const MAX_BATCH_REQUESTS = 1000;
// A message holds 1 MiB, of which the batch's own fields take less than 1 KiB.
const MAX_BATCH_BYTES = 1023 * 1024;
const FIRST_RETRY_MS = 3000;

interface BatchReply {
  id: string;
  message?: string;
  replies?: (AnyReply & { truncated?: true })[];
}

/** JSON would turn these into null, which the daemon reads as "no such field". */
function refuseNonValues(this: Record<string, unknown>, name: string, value: unknown): unknown {
  const original = this[name];
  const number = original instanceof Date ? original.getTime() : original;
  if (typeof number === 'number' && !Number.isFinite(number)) {
    throw new RangeError(`${name} is ${original}`);
  }
  return value;
}

/** One request on its way. The constructor throws if it cannot be sent. */
export class Call {
  readonly request: Result['request'];
  readonly json: string;
  readonly sizeBytes: number;
  /** The id of each batch that carried it, and its index there. */
  readonly pushes: [string, number][] = [];
  reply: AnyReply = { status: 'silence', message: 'No reply came in time.' };
  timer?: NodeJS.Timeout;

  constructor(request: Request) {
    this.request = { ...request, id: request.id ?? newId() };
    this.json = JSON.stringify(this.request, refuseNonValues);
    this.sizeBytes = Buffer.byteLength(this.json);
    if (this.sizeBytes >= MAX_BATCH_BYTES) {
      throw new RangeError('a request must be smaller than 1,023 KiB');
    }
  }
}

export class Sender {
  readonly #requestsKey: string;
  readonly #replyKey: string;
  readonly #pushing: Connection;
  readonly #popping: Connection;
  readonly #open = new Map<Call, (result: Result) => void>();
  #unsent = new Set<Call>();
  /** By batch id and index. It holds only calls that are open. */
  readonly #sent = new Map<string, Map<number, Call>>();
  /** Each of the two loops runs only while it has work. */
  #isPushing = false;
  #isPopping = false;
  #hasPopFailed = false;

  constructor(options: RedisClientOptions, prefix: string) {
    this.#requestsKey = `${prefix}:requests`;
    this.#replyKey = `${prefix}:reply:${newId()}`;
    this.#pushing = new Connection(options);
    this.#popping = new Connection(options);
  }

  send(call: Call, timeoutMs: number): Promise<Result> {
    return new Promise((resolve) => {
      this.#open.set(call, resolve);
      this.#attempt(call, FIRST_RETRY_MS, timeoutMs);
    });
  }

  close(): void {
    for (const call of this.#open.keys()) this.#finish(call);
    this.#pushing.drop();
    this.#popping.drop();
  }

  /** The wait doubles, so that retries do not feed a backlog. */
  #attempt(call: Call, waitMs: number, leftMs: number): void {
    this.#queue(call);
    call.timer = leftMs <= waitMs
      ? setTimeout(() => this.#finish(call), leftMs)
      : setTimeout(() => this.#attempt(call, 2 * waitMs, leftMs - waitMs), waitMs);
  }

  #queue(call: Call): void {
    this.#unsent.add(call);
    if (this.#isPushing) return;
    this.#isPushing = true;
    // The calls that this turn of the event loop still makes go along.
    setImmediate(() => this.#pushBatches());
  }

  async #pushBatches(): Promise<void> {
    while (this.#unsent.size) {
      const id = newId();
      const calls = this.#takeBatch(id);
      const head = JSON.stringify({ op: 'batch', id, reply_to: this.#replyKey }).slice(0, -1);
      const message = `${head},"requests":[${calls.map((call) => call.json).join(',')}]}`;
      if (!this.#isPopping) void this.#popReplies();
      try {
        await this.#pushing.command('LPUSH', this.#requestsKey, message);
      } catch (error) {
        this.#unsent = new Set([...calls.filter((call) => this.#open.has(call)), ...this.#unsent]);
        await this.#pauseAfter(error);
      }
    }
    this.#isPushing = false;
  }

  #takeBatch(id: string): Call[] {
    const calls: Call[] = [];
    let sizeBytes = 0;
    for (const call of this.#unsent) {
      sizeBytes += call.sizeBytes + 1;
      if (calls.length === MAX_BATCH_REQUESTS || sizeBytes > MAX_BATCH_BYTES) break;
      this.#unsent.delete(call);
      call.pushes.push([id, calls.length]);
      calls.push(call);
    }
    this.#sent.set(id, new Map(calls.entries()));
    return calls;
  }

  async #popReplies(): Promise<void> {
    this.#isPopping = true;
    while (this.#sent.size) {
      try {
        const popped = await this.#popping.command<[string, string] | null>(
          'BRPOP', this.#replyKey, String(BLOCK_MS / 1000));
        if (popped) this.#receive(JSON.parse(popped[1]));
      } catch (error) {
        // Redis may have lost requests or a reply, so all go again, but only once in an outage.
        if (!this.#hasPopFailed) for (const call of this.#open.keys()) this.#queue(call);
        this.#hasPopFailed = true;
        await this.#pauseAfter(error);
      }
    }
    this.#isPopping = false;
  }

  /** Tells the open calls why they may never get a reply. */
  async #pauseAfter(error: unknown): Promise<void> {
    const message = `Redis failed: ${error instanceof Error ? error.message : error}`;
    for (const call of this.#open.keys()) call.reply = { status: 'silence', message };
    await sleep(PAUSE_MS);
  }

  #receive(batch: BatchReply): void {
    this.#hasPopFailed = false;
    const calls = this.#sent.get(batch.id) ?? [];
    this.#sent.delete(batch.id);
    for (const [index, call] of calls) {
      const reply = batch.replies?.[index];
      if (reply?.truncated) {
        this.#queue(call);
      } else {
        call.reply = reply ?? { status: 'error', message: `Its batch failed: ${batch.message}` };
        if (call.reply.status !== 'busy') this.#finish(call);
      }
    }
  }

  #finish(call: Call): void {
    clearTimeout(call.timer);
    this.#unsent.delete(call);
    for (const [id, index] of call.pushes) {
      const calls = this.#sent.get(id);
      calls?.delete(index);
      if (!calls?.size) this.#sent.delete(id);
    }
    this.#open.get(call)?.(resultOf(call.request, call.reply));
    this.#open.delete(call);
  }
}
