/** A connection of our own to the Redis that has one key, however the caller named that Redis. */
import { createClient, type RedisClientOptions } from 'redis';

/** What createClient(), createCluster() or createSentinel() gives. */
export interface RedisClient {
  sendCommand(...words: never[]): Promise<unknown>;
}

export type Server = RedisClientOptions | RedisClient;

/** It is never connected again: its users retry, and need to know that they did. */
export interface Link {
  connect(): Promise<unknown>;
  send(words: string[]): Promise<unknown>;
  close(): void;
}

/** What versions 4 to 6 of node-redis have in common, and how each hangs up. */
interface Redis {
  options?: RedisClientOptions;
  connect(): Promise<unknown>;
  sendCommand(...words: unknown[]): Promise<unknown>;
  on(event: 'error', listener: OnError): unknown;
  duplicate(overrides: object): Redis;
  destroy?(): void;
  disconnect(): Promise<void>;
}

interface Sentinel {
  _execute<T>(isReadonly: false, use: (primary: Redis) => Promise<T>): Promise<T>;
}

type OnError = (error: Error) => void;

/** Replies must come in their plain form, whatever the caller's own client asks for. */
const PLAIN_REPLIES = {
  RESP: 2, commandOptions: {}, clientSideCache: undefined, maintNotifications: 'disabled',
};

export function createLink(server: Server, key: string, onError: OnError): Link {
  if (!('sendCommand' in server)) return directLink(server, onError);
  if ('getMasterNode' in server) return sentinelLink(server as unknown as Sentinel, onError);
  const redis = server as unknown as Redis;
  return 'getSlotMaster' in redis
    ? clusterLink(redis, key, onError)
    : directLink(redis.options ?? {}, onError);
}

/** It throws if it was not open, which is just as good. */
function hangUp(redis: Redis): void {
  (async () => (redis.destroy ? redis.destroy() : redis.disconnect()))().catch(() => undefined);
}

function directLink(options: RedisClientOptions, onError: OnError): Link {
  // This ends the socket even while it is connecting, which node-redis 4 and 5 cannot do.
  const end = new AbortController();
  const reconnectStrategy = () => new Error('no connection');
  const socket = { ...options.socket, reconnectStrategy, signal: end.signal };
  const redis = createClient(
    { ...options, ...PLAIN_REPLIES, socket } as RedisClientOptions) as unknown as Redis;
  redis.on('error', onError);
  return {
    connect: () => redis.connect(),
    send: (words) => redis.sendCommand(words),
    close() {
      hangUp(redis);
      end.abort();
    },
  };
}

/**
 * The caller's client only says where the primary is and how to log in. A command that blocks would
 * hold up its one connection, and it repeats commands of its own accord.
 */
function sentinelLink(sentinel: Sentinel, onError: OnError): Link {
  let direct: Link | undefined;
  let isClosed = false;
  return {
    async connect() {
      const options = await sentinel._execute(false, async (primary) => primary.options);
      if (isClosed) return;
      direct = directLink(options ?? {}, onError);
      await direct.connect();
    },
    send: async (words) => direct?.send(words),
    close() {
      isClosed = true;
      direct?.close();
    },
  };
}

function clusterLink(cluster: Redis, key: string, onError: OnError): Link {
  // Version 4 never finishes connecting while a node is down.
  if (!cluster.destroy) throw new TypeError('a Cluster needs version 5 of node-redis, or later');
  const redis = cluster.duplicate({ ...PLAIN_REPLIES, minimizeConnections: true });
  redis.on('error', onError);
  let connecting: Promise<unknown> = Promise.resolve();
  return {
    connect: () => (connecting = redis.connect()),
    send: (words) => redis.sendCommand(key, false, words),
    close: () => void connecting.then(() => hangUp(redis), () => undefined),
  };
}
