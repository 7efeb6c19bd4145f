/** One connection to Redis, made when it is needed and dropped at its first failure. */
import { createClient, ErrorReply, type RedisClientOptions } from 'redis';

/** How long a command may block, and how long it takes to give up on a silent connection. */
export const BLOCK_MS = 1000;
const SILENCE_MS = 5000;
/** After a command has failed. */
export const PAUSE_MS = 250;

/** What versions 4 to 6 of node-redis have in common, and how each hangs up. */
interface Redis {
  isOpen: boolean;
  connect(): Promise<unknown>;
  sendCommand(words: string[]): Promise<unknown>;
  on(event: 'error', listener: (error: Error) => void): unknown;
  destroy?(): void;
  disconnect(): Promise<void>;
}

export class Connection {
  /** After a command has failed: false if Redis refused it, or it was never sent. */
  mayHaveRun = false;
  readonly #options: RedisClientOptions;
  #redis?: Redis;
  /** Ends the socket even while it is connecting, which node-redis 4 and 5 cannot do. */
  #socketEnd?: AbortController;
  #failCommand?: (error: Error) => void;

  constructor(options: RedisClientOptions) {
    // Its users retry, and need to know that they did.
    const reconnectStrategy = () => new Error('no connection');
    const socket = { ...options.socket, reconnectStrategy };
    this.#options = { ...options, RESP: 2, socket } as RedisClientOptions;
    this.#redis = this.#create(); // Now, so that a bad URL is reported to the constructor's caller.
  }

  /** One at a time. */
  async command<T>(...words: string[]): Promise<T> {
    this.mayHaveRun = false;
    const timer = setTimeout(() => this.drop(new Error('it is silent')), SILENCE_MS);
    const failure = new Promise<never>((_, reject) => (this.#failCommand = reject));
    try {
      return (await Promise.race([this.#send(words), failure])) as T;
    } catch (error) {
      if (error instanceof ErrorReply) this.mayHaveRun = false;
      this.drop(); // It may be to a server that has become a replica.
      throw error;
    } finally {
      clearTimeout(timer);
      this.#failCommand = undefined;
    }
  }

  /** Fails the command that is under way. The next one connects again. */
  drop(error = new Error('the connection was closed')): void {
    const redis = this.#redis;
    this.#redis = undefined;
    this.#failCommand?.(error);
    if (redis?.isOpen) {
      if (redis.destroy) redis.destroy();
      else redis.disconnect().catch(() => undefined);
    }
    this.#socketEnd?.abort();
  }

  async #send(words: string[]): Promise<unknown> {
    const redis = (this.#redis ??= this.#create());
    if (!redis.isOpen) await redis.connect();
    this.mayHaveRun = true;
    return redis.sendCommand(words);
  }

  #create(): Redis {
    this.#socketEnd = new AbortController();
    const socket = { ...this.#options.socket, signal: this.#socketEnd.signal };
    const options = { ...this.#options, socket } as RedisClientOptions;
    const redis = createClient(options) as unknown as Redis;
    redis.on('error', (error) => {
      if (redis === this.#redis) this.drop(error);
    });
    return redis;
  }
}
