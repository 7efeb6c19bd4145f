// A producer on node-redis.
//
//     REDIS_URL=redis://127.0.0.1:6379 node producer.js EVENT USER
'use strict';

const { randomUUID } = require('node:crypto');
const { setTimeout: sleep } = require('node:timers/promises');
const { createClient } = require('redis');

const PREFIX = 'headcount';
const ATTEMPTS = 10;
const REPLY_WAIT_S = 3;
const PAUSE_MS = 500;

async function exchange(client, request) {
  await client.connect();
  await client.lPush(`${PREFIX}:requests`, JSON.stringify(request));
  const popped = await client.brPop(request.reply_to, REPLY_WAIT_S);
  return popped ? JSON.parse(popped.element) : { status: 'silence' };
}

// BRPOP blocks its connection, so concurrent requests cannot share one. A busy server would take
// this one from a pool.
async function askOnce(url, request) {
  const reconnectStrategy = () => new Error('no connection to Redis'); // ask() retries.
  const client = createClient({ url, socket: { reconnectStrategy } });
  const hangUp = () => client.isOpen && client.disconnect();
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
    return await Promise.race([exchange(client, request), failure]);
  } finally {
    clearTimeout(timer);
    await hangUp();
  }
}

// Returns the reply. Every attempt has the same id, so the request takes effect once.
async function ask(url, request) {
  // The id's own list may hold an unread reply to an earlier call, which is no longer true.
  const addressed = { ...request, reply_to: `${PREFIX}:reply:${randomUUID()}` };
  let cause;
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    if (attempt) await sleep(PAUSE_MS);
    try {
      const reply = await askOnce(url, addressed);
      cause = reply.status;
      if (cause !== 'silence' && cause !== 'busy') return reply;
    } catch (error) {
      cause = error.message;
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
