/** One connection to Redis, made when it is needed and dropped at its first failure. */
import { setTimeout as sleep } from 'node:timers/promises';

import { ErrorReply } from 'redis';

import { createLink, type Link, type Server } from './link';

/** How long a command may block, and how long it takes to give up on a silent connection. */
export const BLOCK_MS = 1000;
const SILENCE_MS = 5000;
/** After a command has failed. */
export const PAUSE_MS = 250;
// The errors that waiting does not mend.
const LASTING_ERROR = /^(ERR (?!max number)|NOAUTH|NOPERM|WRONGPASS|WRONGTYPE)/;

export class Connection {
  /** After a command has failed: false if Redis refused it, or it was never sent. */
  mayHaveRun = false;
  readonly #server: Server;
  readonly #key: string;
  #link?: Link;
  #isConnected = false;
  #failCommand?: (error: Error) => void;

  /** All its commands are about `key`. */
  constructor(server: Server, key: string) {
    this.#server = server;
    this.#key = key;
    this.#link = this.#create(); // Now, so that a bad URL is reported to the constructor's caller.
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
    const link = this.#link;
    this.#link = undefined;
    this.#isConnected = false;
    this.#failCommand?.(error);
    link?.close();
  }

  async #send(words: string[]): Promise<unknown> {
    const link = (this.#link ??= this.#create());
    if (!this.#isConnected) await link.connect();
    if (link !== this.#link) return; // It was dropped meanwhile, and the command has failed.
    this.#isConnected = this.mayHaveRun = true;
    return link.send(words);
  }

  #create(): Link {
    const link = createLink(this.#server, this.#key, (error) => {
      if (link === this.#link) this.drop(error);
    });
    return link;
  }
}

/** A consumer waits through failures to read `key`, and warns of the first of each series. */
export class Outage {
  #isReported = false;

  constructor(private readonly key: string) {}

  /** Throws the error again unless waiting may mend it. */
  async pauseAfter(error: Error): Promise<void> {
    if (LASTING_ERROR.test(error.message)) throw error;
    if (!this.#isReported) process.emitWarning(`cannot read ${this.key} for now: ${error.message}`);
    this.#isReported = true;
    await sleep(PAUSE_MS);
  }

  end(): void {
    this.#isReported = false;
  }
}
