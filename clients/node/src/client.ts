import type { RedisClientOptions } from 'redis';

import { Cart, type StoredCart } from './cart';
import { Consumer, type ConsumerOptions, type FeedOptions } from './consumer';
import { GroupConsumer, type GroupOptions } from './consumer-group';
import { Group } from './group';
import type { RedisClient, Server } from './link';
import { Operations } from './operations';
import type { Change, Notice } from './replies';
import type { Request } from './requests';
import type { Result } from './result';
import { Sender } from './sender';

export interface ClientOptions {
  /** By default, redis://127.0.0.1:6379. */
  url?: string;
  prefix?: string;
  /** A call is undecided after this long. By default, 30 seconds. */
  timeoutMs?: number;
  /**
   * Other options of node-redis, such as certificates or a socket's path. Or, in place of `url`,
   * what createClient(), createCluster() or createSentinel() gave, which stays yours to close.
   */
  redis?: RedisClientOptions | RedisClient;
}

/** Make one and share it: concurrent calls travel together, over two connections. */
export class Client extends Operations {
  readonly #redis: Server;
  readonly #prefix: string;
  readonly #timeoutMs: number;
  readonly #sender: Sender;
  readonly #closing = new AbortController();

  constructor({ url, prefix = 'headcount', timeoutMs = 30_000, redis }: ClientOptions = {}) {
    super();
    const isClient = redis && 'sendCommand' in redis;
    if (isClient && url) throw new TypeError('give a url or a client of node-redis, not both');
    this.#redis = isClient ? redis : { ...redis, ...(url && { url }) };
    this.#prefix = prefix;
    this.#timeoutMs = timeoutMs;
    this.#sender = new Sender(this.#redis, prefix);
  }

  async ask(request: Request): Promise<Result> {
    return (await this.batch([request]))[0] as Result;
  }

  /** Sends any number of requests. Each is decided on its own, and each event's in order. */
  async batch(requests: Iterable<Request>): Promise<Result[]> {
    if (this.#closing.signal.aborted) throw new Error('the client is closed');
    return this.#sender.send(new Group(requests, this.#timeoutMs), this.#timeoutMs);
  }

  cart(stored: Partial<StoredCart> = {}): Cart {
    return new Cart(this, stored);
  }

  /** The workers of a `group` share the notices. Any other consumer reads them all. */
  notices(options: GroupOptions): GroupConsumer;
  notices(options?: ConsumerOptions): Consumer<Notice>;
  notices(options: ConsumerOptions & Partial<GroupOptions> = {}): Consumer<Notice> | GroupConsumer {
    const [key, closed, { group }] = [`${this.#prefix}:notices`, this.#closing.signal, options];
    return group === undefined
      ? new Consumer(this.#redis, key, closed, options)
      : new GroupConsumer(this.#redis, key, closed, { ...options, group });
  }

  changes(options: FeedOptions = {}): Consumer<Change> {
    return new Consumer(this.#redis, `${this.#prefix}:changes`, this.#closing.signal, options);
  }

  /** Leaves the open calls undecided, and ends the consumers. The process can then exit. */
  close(): void {
    this.#closing.abort();
    this.#sender.close();
  }
}
