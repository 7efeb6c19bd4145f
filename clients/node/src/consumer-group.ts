/**
 * Reads notices as one worker of a group.
 *
 * Redis keeps each entry pending until it is acknowledged. A worker takes one entry at a time, so
 * one that has been pending for long belongs to a worker that died, and any other may claim it.
 */
import { BLOCK_MS, Connection, Outage } from './connection';
import type { Gap, StreamEntry } from './consumer';
import type { Server } from './link';
import type { Notice } from './replies';

// Claims go by time alone, so all workers use one name, and Redis keeps no list of dead ones.
const WORKER = 'worker';

export interface GroupOptions {
  /** Workers with the same group share the notices. */
  group: string;
  /** If false, it ends when no notice is due. */
  follow?: boolean;
  /** A notice that is unacknowledged for this long goes to another worker. By default, a minute. */
  claimAfterMs?: number;
}

/** A notice is acknowledged when the loop asks for the next. */
export class GroupConsumer implements AsyncIterable<Notice | Gap> {
  readonly #connection: Connection;
  readonly #outage: Outage;
  readonly #key: string;
  readonly #group: string;
  readonly #closed: AbortSignal;
  readonly #follow: boolean;
  readonly #claimAfterMs: number;
  #toAcknowledge?: string;
  #hasRead = false;
  #isGroupMissing = false;
  #isStopped = false;

  constructor(server: Server, key: string, closed: AbortSignal, options: GroupOptions) {
    if ('after' in options && options.after) throw new TypeError('a group keeps its own position');
    this.#claimAfterMs = Math.ceil(options.claimAfterMs ?? 60_000);
    if (!(this.#claimAfterMs > 0)) throw new RangeError('claimAfterMs must be more than 0');
    this.#connection = new Connection(server, key);
    this.#outage = new Outage(key);
    this.#key = key;
    this.#group = options.group;
    this.#closed = closed;
    this.#follow = options.follow ?? true;
  }

  /** Ends the loop once the current notice is acknowledged. */
  stop(): void {
    this.#isStopped = true;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Notice | Gap, void> {
    try {
      for (;;) {
        const entry = await this.#next().catch((error) => this.#recover(error));
        if (entry && entry !== 'again') {
          yield JSON.parse(entry[1][1]);
          this.#toAcknowledge = entry[0];
        } else if (this.#isStopped || this.#closed.aborted || !(entry || this.#follow)) {
          return;
        } else if (this.#isGroupMissing && this.#hasRead) {
          this.#hasRead = false;
          yield { type: 'gap', event: null };
        }
      }
    } finally {
      this.#connection.drop();
    }
  }

  async #next(): Promise<StreamEntry | 'again' | undefined> {
    const [key, group] = [this.#key, this.#group];
    if (this.#toAcknowledge) await this.#command('XACK', key, group, this.#toAcknowledge);
    this.#toAcknowledge = undefined;
    if (this.#isStopped || this.#closed.aborted) return;
    if (this.#isGroupMissing) await this.#command('XGROUP', 'CREATE', key, group, 0, 'MKSTREAM');
    this.#isGroupMissing = false;
    const [overdue] = await this.#command<[id: string][]>(
      'XPENDING', key, group, 'IDLE', this.#claimAfterMs, '-', '+', 1);
    this.#hasRead = true;
    this.#outage.end();
    if (overdue) return this.#claim(overdue[0]);
    const streams = await this.#command<[key: string, StreamEntry[]][] | null>(
      'XREADGROUP', 'GROUP', group, WORKER, 'COUNT', 1, ...this.#follow ? ['BLOCK', BLOCK_MS] : [],
      'STREAMS', key, '>');
    return streams?.[0]?.[1][0];
  }

  async #claim(id: string): Promise<StreamEntry | 'again'> {
    const [entry] = await this.#command<(StreamEntry | null)[]>(
      'XCLAIM', this.#key, this.#group, WORKER, this.#claimAfterMs, id);
    // Redis 6.2 gives null for an erased entry, and leaves it pending. Later versions drop it.
    if (entry === null) this.#toAcknowledge = id;
    return entry ?? 'again';
  }

  async #recover(error: Error): Promise<'again'> {
    const code = error.message.split(' ')[0];
    if (code === 'NOGROUP' || code === 'BUSYGROUP') this.#isGroupMissing = code === 'NOGROUP';
    else await this.#outage.pauseAfter(error);
    return 'again';
  }

  #command<T>(...words: (string | number)[]): Promise<T> {
    return this.#connection.command<T>(...words.map(String));
  }
}
