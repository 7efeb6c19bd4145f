/**
 * Gets requests decided: it gathers them into batches, pushes those, and matches the replies.
 *
 * Every message is a batch with a new id, even for a lone call, and replies are matched by that id.
 * So a call is only ever answered by a push that it made itself, and never by the late reply to an
 * earlier call that had the same request id.
 */
import { setTimeout as sleep } from 'node:timers/promises';

import { BLOCK_MS, Connection, PAUSE_MS } from './connection';
import {
  type BatchedReply, type Call, type Group, MAX_BATCH_BYTES, MAX_BATCH_REQUESTS,
} from './group';
import type { Server } from './link';
import { newId } from './names';
import type { Result } from './result';

const FIRST_RETRY_MS = 3000;

interface BatchReply {
  id: string;
  message?: string;
  replies?: BatchedReply[];
}

/** The calls that one group has in a batch, from the index `first` on. */
interface Share {
  first: number;
  calls: Call[];
}

export class Sender {
  readonly #requestsKey: string;
  readonly #replyKey: string;
  readonly #pushing: Connection;
  readonly #popping: Connection;
  readonly #open = new Map<Group, (results: Result[]) => void>();
  #unsent = new Set<Group>();
  /** By batch id. It holds only groups that are open. */
  readonly #sent = new Map<string, Map<Group, Share>>();
  /** Each of the two loops runs only while it has work. */
  #isPushing = false;
  #isPopping = false;
  #hasPopFailed = false;

  constructor(server: Server, prefix: string) {
    this.#requestsKey = `${prefix}:requests`;
    this.#replyKey = `${prefix}:reply:${newId()}`;
    this.#pushing = new Connection(server, this.#requestsKey);
    this.#popping = new Connection(server, this.#replyKey);
  }

  send(group: Group, timeoutMs: number): Promise<Result[]> {
    return new Promise((resolve) => {
      this.#open.set(group, resolve);
      if (group.open.size) this.#attempt(group, FIRST_RETRY_MS, timeoutMs);
      else this.#finish(group);
    });
  }

  close(): void {
    for (const group of this.#open.keys()) this.#finish(group);
    this.#pushing.drop();
    this.#popping.drop();
  }

  /** The wait doubles, so that retries do not feed a backlog. */
  #attempt(group: Group, waitMs: number, leftMs: number): void {
    this.#queue(group);
    group.timer = leftMs <= waitMs
      ? setTimeout(() => this.#finish(group), leftMs)
      : setTimeout(() => this.#attempt(group, 2 * waitMs, leftMs - waitMs), waitMs);
  }

  #queue(group: Group): void {
    this.#unsent.add(group);
    if (this.#isPushing) return;
    this.#isPushing = true;
    // The calls that this turn of the event loop still makes go along.
    setImmediate(() => this.#pushBatches());
  }

  async #pushBatches(): Promise<void> {
    while (this.#unsent.size) {
      const id = newId();
      const requests = this.#takeBatch(id).map((call) => call.json).join(',');
      const head = JSON.stringify({ op: 'batch', id, reply_to: this.#replyKey }).slice(0, -1);
      const message = `${head},"requests":[${requests}]}`;
      if (!this.#isPopping) void this.#popReplies();
      try {
        await this.#pushing.command('LPUSH', this.#requestsKey, message);
      } catch (error) {
        const groups = [...this.#sent.get(id)?.keys() ?? []];
        if (this.#pushing.mayHaveRun) for (const group of groups) group.inDoubt.add(id);
        this.#unsent = new Set([...groups, ...this.#unsent]);
        await this.#pauseAfter(error);
      }
    }
    this.#isPushing = false;
  }

  #takeBatch(id: string): Call[] {
    const taken: Call[] = [];
    const shares = new Map<Group, Share>();
    let totalBytes = 0;
    for (const group of this.#unsent) {
      const { calls, sizeBytes } = group.nextCalls();
      totalBytes += sizeBytes;
      if (taken.length + calls.length > MAX_BATCH_REQUESTS || totalBytes > MAX_BATCH_BYTES) break;
      this.#unsent.delete(group);
      group.unanswered.add(id);
      group.latestPush = id;
      shares.set(group, { first: taken.length, calls });
      taken.push(...calls);
      // If its steps are `busy` again, so is all that follows in the message on their events.
      if (group.wasBusy && calls.some((call) => 'steps' in call.request)) break;
    }
    this.#sent.set(id, shares);
    return taken;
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
        if (!this.#hasPopFailed) for (const group of this.#open.keys()) this.#queue(group);
        this.#hasPopFailed = true;
        await this.#pauseAfter(error);
      }
    }
    this.#isPopping = false;
  }

  /** Tells the open calls why they may never get a reply. */
  async #pauseAfter(error: unknown): Promise<void> {
    const message = `Redis failed: ${error instanceof Error ? error.message : error}`;
    for (const group of this.#open.keys()) group.note({ status: 'silence', message });
    await sleep(PAUSE_MS);
  }

  #receive({ id, replies, message }: BatchReply): void {
    this.#hasPopFailed = false;
    const shares = this.#sent.get(id) ?? [];
    this.#sent.delete(id);
    for (const [group, { first, calls }] of shares) {
      group.unanswered.delete(id);
      if (!replies) {
        group.note({ status: 'error', message: `Its batch failed: ${message}` });
        this.#finish(group);
        continue;
      }
      const goesOn = group.takeReplies(id, calls, replies.slice(first, first + calls.length));
      if (!group.open.size) this.#finish(group);
      else if (goesOn) this.#queue(group);
    }
  }

  #finish(group: Group): void {
    clearTimeout(group.timer);
    this.#unsent.delete(group);
    for (const id of group.unanswered) {
      const shares = this.#sent.get(id);
      shares?.delete(group);
      if (!shares?.size) this.#sent.delete(id);
    }
    this.#open.get(group)?.(group.results);
    this.#open.delete(group);
  }
}
