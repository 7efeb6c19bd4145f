/**
 * Reads notices or the feed.
 *
 * Repeats are known by the entries that came lately, which are read again on resuming. Numbers
 * alone would not do for the feed, because they start again when an event is deleted and made anew.
 */
import { BLOCK_MS, Connection, Outage } from './connection';
import type { Server } from './link';
import { Numbering } from './numbering';
import type { Change, Notice } from './replies';

const START = '0-0';
const PAGE_ENTRIES = 1000;
// The daemon repeats only its latest delivery, which is far smaller than this.
const RECENT_ENTRIES = 20_000;

export type StreamEntry = [id: string, fields: [name: 'json', text: string]];

/** Changes of `event` were missed. If it is null, any entries may have been. */
export interface Gap {
  type: 'gap';
  event: string | null;
}

export interface ConsumerOptions {
  /** A saved `position`. Without one, it starts at the oldest entry. */
  after?: string;
  /** If false, it ends when it has caught up. */
  follow?: boolean;
}

export interface FeedOptions extends ConsumerOptions {
  /** Pairs of event and number, such as a Map. Changes up to those are skipped. */
  numbers?: Iterable<readonly [string, number]>;
}

/** Gives each entry once, and a Gap where some were missed. */
export class Consumer<T extends Notice | Change> implements AsyncIterable<T | Gap> {
  /** That of the entry last given. Save it once the entry is dealt with. */
  position: string;
  readonly #connection: Connection;
  readonly #outage: Outage;
  readonly #key: string;
  readonly #closed: AbortSignal;
  readonly #follow: boolean;
  readonly #numbering: Numbering;
  #mustRecall: boolean;
  /** Only a consumer that waits at the end of the stream cannot be overtaken by its trimming. */
  #isWaiting = false;
  #recent = new Set<string>();
  #older = new Set<string>();

  constructor(server: Server, key: string, closed: AbortSignal, options: FeedOptions) {
    this.position = options.after || START;
    this.#connection = new Connection(server, key);
    this.#outage = new Outage(key);
    this.#key = key;
    this.#closed = closed;
    this.#follow = options.follow ?? true;
    this.#mustRecall = this.position !== START;
    this.#numbering = new Numbering(options.numbers ?? [], !!options.numbers || !this.#mustRecall);
  }

  /** In the feed, each event's last. Set one after mending a gap. */
  get numbers(): Map<string, number> {
    return this.#numbering.numbers;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<T | Gap, void> {
    this.#isWaiting = false;
    try {
      while (!this.#closed.aborted) {
        const read = await this.#read().catch((error) => this.#pauseAfter(error));
        if (!read) continue;
        yield* this.#take(read.page, read.earlier);
        if (!read.page.length && !this.#follow) return;
      }
    } finally {
      this.#connection.drop();
    }
  }

  /** The next page, and what is left at or before the position, newest first. */
  async #read(): Promise<{ page: StreamEntry[]; earlier?: StreamEntry[] }> {
    const command = (...words: (string | number)[]) =>
      this.#connection.command<StreamEntry[]>(...words.map(String));
    if (this.#isWaiting) {
      await command('XREAD', 'COUNT', 1, 'BLOCK', BLOCK_MS, 'STREAMS', this.#key, this.position);
    }
    const page =
      await command('XRANGE', this.#key, `(${this.position}`, '+', 'COUNT', PAGE_ENTRIES);
    if (this.position === START || this.#isWaiting) return { page };
    const count = this.#mustRecall ? RECENT_ENTRIES : 1;
    const earlier = await command('XREVRANGE', this.#key, this.position, '-', 'COUNT', count);
    return { page, earlier };
  }

  async #pauseAfter(error: Error): Promise<undefined> {
    this.#isWaiting = false;
    await this.#outage.pauseAfter(error);
  }

  *#take(page: StreamEntry[], earlier?: StreamEntry[]): Generator<T | Gap> {
    this.#outage.end();
    this.#isWaiting = !page.length;
    if (this.#mustRecall) this.#recall(earlier ?? []);
    if (earlier?.length === 0) {
      this.position = START;
      yield { type: 'gap', event: null };
    }
    for (const [id, [, text]] of page) {
      const { entry, identity } = decode(text);
      if (entry.type === 'gap') {
        this.#forget();
        this.position = id;
        yield { type: 'gap', event: null };
        continue;
      }
      let isNew = !this.#recent.has(identity) && !this.#older.has(identity);
      if (isNew && !('notice' in entry)) {
        if (this.#numbering.followsGap(entry)) yield { type: 'gap', event: entry.event };
        isNew = this.#numbering.count(entry);
      }
      this.#remember(identity);
      this.position = id;
      if (isNew) yield entry as T;
    }
  }

  #recall(newestFirst: StreamEntry[]): void {
    this.#mustRecall = false;
    const sinceGap: { entry: Notice | Change; identity: string }[] = [];
    for (const [, [, text]] of newestFirst) {
      const { entry, identity } = decode(text);
      if (entry.type === 'gap') break;
      sinceGap.push({ entry, identity });
    }
    for (const { entry, identity } of sinceGap.reverse()) {
      if (!(this.#numbering.knowsAllEvents || 'notice' in entry || this.#recent.has(identity))) {
        this.#numbering.count(entry);
      }
      this.#recent.add(identity);
    }
  }

  /** The database has gone back, so any number may come again, for another change. */
  #forget(): void {
    this.#numbering.forget();
    this.#recent.clear();
    this.#older.clear();
  }

  #remember(identity: string): void {
    if (this.#recent.size >= RECENT_ENTRIES) {
      this.#older = this.#recent;
      this.#recent = new Set();
    }
    this.#recent.add(identity);
  }
}

function decode(text: string): { entry: Notice | Change | Gap; identity: string } {
  const entry = JSON.parse(text);
  return { entry, identity: entry.notice ?? text };
}
