/** `headcount sandbox`, for an application's tests. */
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';

interface Ready {
  redis_url: string;
  config: string;
  database_socket: string;
}

/** The running command, which answers each line with one line. */
class Command {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #answers: AsyncIterator<string>;
  readonly #ended: Promise<unknown>;
  #errors = '';
  #waitCount = 0;

  constructor(program: string) {
    const child = (this.#child = spawn(program, ['sandbox', '--json']));
    this.#answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    this.#ended = new Promise((resolve) => child.on('close', resolve));
    child.on('error', (error) => {
      this.#errors += `cannot run ${program} (${error.message}): install the package headcount`;
    });
    child.stderr.setEncoding('utf8').on('data', (text: string) => (this.#errors += text));
    child.stdin.on('error', () => undefined); // The end of its output says so too.
  }

  async exchange(line: string): Promise<string> {
    this.#child.stdin.write(line);
    const answer = await this.#wait(this.#answers.next());
    if (!answer.done) return answer.value;
    await this.#wait(this.#ended);
    throw new Error(`the sandbox has ended\n${this.#errors}`.trim());
  }

  async end(): Promise<void> {
    this.#child.kill();
    await this.#wait(this.#ended);
  }

  /** Only a wait keeps Node.js running, so a sandbox that is never closed hangs no test run. */
  async #wait<T>(promise: Promise<T>): Promise<T> {
    const child = this.#child;
    const handles = [child, child.stdout as Socket, child.stderr as Socket];
    if (this.#waitCount++ === 0) handles.forEach((handle) => handle.ref());
    try {
      return await promise;
    } finally {
      if (--this.#waitCount === 0) handles.forEach((handle) => handle.unref());
    }
  }
}

/** A private MariaDB, Redis and daemon. They end, and their data goes, with `close()` or with this
 * process. */
export class Sandbox {
  readonly redisUrl: string;
  /** The path of a settings file, for headcount's other commands. */
  readonly config: string;
  readonly databaseSocket: string;
  readonly #command: Command;

  private constructor(command: Command, ready: Ready) {
    this.#command = command;
    this.redisUrl = ready.redis_url;
    this.config = ready.config;
    this.databaseSocket = ready.database_socket;
  }

  static async start({ program = 'headcount' }: { program?: string } = {}): Promise<Sandbox> {
    const command = new Command(program);
    return new Sandbox(command, JSON.parse(await command.exchange('')) as Ready);
  }

  /** Moves the clock and stops it there. All that falls due has happened when this resolves. */
  async advance(seconds: number): Promise<void> {
    await this.#ask(`advance ${Number(seconds)}`);
  }

  /** Empties everything, remembered ids too, and goes back to the real clock. */
  async reset(): Promise<void> {
    await this.#ask('reset');
  }

  async close(): Promise<void> {
    await this.#command.end();
  }

  async #ask(line: string): Promise<void> {
    const answer = await this.#command.exchange(`${line}\n`);
    if (answer !== 'ok') throw new RangeError(answer.replace(/^error: /, ''));
  }
}
