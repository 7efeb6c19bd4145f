// A producer on node-redis.
//
//     REDIS_URL=redis://127.0.0.1:6379 node producer.js EVENT USER
'use strict';

const { randomUUID } = require('node:crypto');
const { setTimeout: sleep } = require('node:timers/promises');
const { createClient, ErrorReply } = require('redis');

const PREFIX = 'headcount';
const ATTEMPTS = 10;
const REPLY_WAIT_S = 3;
const PAUSE_MS = 500;
const UNREMEMBERED = ['invalid', 'unknown_event', 'id_conflict'];

async function exchange(client, request, push) {
  await client.connect();
  push.isUnderWay = true;
  await client.lPush(`${PREFIX}:requests`, JSON.stringify(request));
  push.isUnderWay = false;
  const popped = await client.brPop(request.reply_to, REPLY_WAIT_S);
  return popped ? JSON.parse(popped.element) : { status: 'silence' };
}

// BRPOP blocks its connection, so concurrent requests cannot share one. A busy server would take
// this one from a pool.
async function askOnce(url, request, push) {
  const reconnectStrategy = () => new Error('no connection to Redis'); // ask() retries.
  const socketEnd = new AbortController(); // node-redis cannot end a socket that is connecting.
  const client = createClient({ url, socket: { reconnectStrategy, signal: socketEnd.signal } });
  const hangUp = () => client.isOpen && client.disconnect().catch(() => {});
  let timer;
  const failure = new Promise((_, reject) => {
    client.on('error', (error) => {
      reject(error);
      hangUp(); // At once, or the client would reconnect by itself.
    });
    // Without a timeout, a connection that dies in silence would block for ever.
    timer = setTimeout(() => reject(new Error('Redis is silent')), (REPLY_WAIT_S + 2) * 1000);
  });
  try {
    return await Promise.race([exchange(client, request, push), failure]);
  } finally {
    clearTimeout(timer);
    await hangUp();
    socketEnd.abort();
  }
}

// Returns the reply. Every attempt has the same id, so the request takes effect once.
async function ask(url, request) {
  let cause, addressed;
  let pushes = 0; // That name this reply list.
  let isInDoubt = false; // A push that failed may still reach Redis.
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    if (attempt) await sleep(PAUSE_MS);
    // The id's own list may hold an unread reply to an earlier call, which is out of date.
    if (!pushes) addressed = { ...request, reply_to: `${PREFIX}:reply:${randomUUID()}` };
    pushes++;
    const push = { isUnderWay: false };
    try {
      const reply = await askOnce(url, addressed, push);
      cause = reply.status;
      if (UNREMEMBERED.includes(cause) && isInDoubt) break;
      // Another push may yet succeed. One more, behind them all, will tell.
      if (UNREMEMBERED.includes(cause) && pushes > 1) pushes = 0;
      else if (cause !== 'silence' && cause !== 'busy') return reply;
    } catch (error) {
      cause = error.message;
      isInDoubt ||= push.isUnderWay && !(error instanceof ErrorReply);
    }
  }
  throw new Error(`request ${request.id} may yet take effect; send it again (${cause})`);
}

module.exports = { ask };

if (require.main === module) {
  const [event, user] = process.argv.slice(2);
  // An application stores the id with its order first, to ask again after a crash of its own.
  ask(process.env.REDIS_URL ?? 'redis://127.0.0.1:6379', { id: randomUUID(), event, user })
    .then((reply) => console.log(JSON.stringify(reply)));
}
