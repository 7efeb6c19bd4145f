// Calls the Node.js client for the tests, as driver.py does the Python ones.
'use strict';

const { createInterface } = require('node:readline');
const { Client, userKey } = require('headcount-client');
const { createCluster, createSentinel } = require('redis');

const [url, prefix, timeoutS] = process.argv.slice(2);
const { protocol, host, hostname, port, password, pathname } = new URL(url);
const redis = {
  'cluster:': () => createCluster({ rootNodes: [{ url: `redis://${host}` }] }),
  'sentinel:': () => createSentinel({
    name: pathname.slice(1),
    sentinelRootNodes: [{ host: hostname, port: Number(port) }],
    sentinelClientOptions: { password },
  }).on('error', () => undefined),
}[protocol]?.();
const sentinel = protocol === 'sentinel:' ? redis.connect() : undefined;
const client = new Client({ ...(redis ? { redis } : { url }), prefix, timeoutMs: 1000 * timeoutS });

const show = ({ ok, outcome, id, status, reply }) => ({ ok, outcome, id, status, reply });
const camelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());

const methods = {
  op: async ({ op, ...fields }) => show(await client[camelCase(op)](fields)),
  batch: async ({ requests }) => (await client.batch(requests)).map(show),
  at_once: ({ requests }) => Promise.all(requests.map((request) => client.ask(request).then(show))),
  not_a_number: async ({ event }) => show(await client.register({ event, quantity: NaN })),
  user_keys: ({ users, case_sensitive: caseSensitive }) =>
    users.map((user) => userKey(user, { caseSensitive })),
  close: () => client.close(),

  async cart({ action, saved, add = [], edits = [], options }) {
    const cart = client.cart(saved);
    for (const line of add) cart.add(line);
    for (const [method, fields] of edits) {
      const words = 'index' in fields ? [fields.index, fields.quantity] : [fields];
      cart[camelCase(method)](...words);
    }
    const result = await cart[action](action === 'extend' ? options?.seconds : options);
    const { places, refusedLines } = result;
    return { ...show(result), saved: cart, places, refused_lines: refusedLines };
  },

  async consume({ stream, count, mend = {}, after, numbers }) {
    const consumer =
      client[stream]({ after, numbers: numbers && Object.entries(numbers), follow: !!count });
    const items = [];
    for await (const item of consumer) {
      if (item.type === 'gap') for (const event in mend) consumer.numbers.set(event, mend[event]);
      if (items.push(item) === count) break;
    }
    return { items, position: consumer.position };
  },

  async work({ crash_at: crashAt, stop_at: stopAt, claim_after_s: claimAfterS, ...options }) {
    const claimAfterMs = claimAfterS && 1000 * claimAfterS;
    const [worker, items] = [client.notices({ follow: false, claimAfterMs, ...options }), []];
    for await (const item of worker) {
      if (items.push(item) === crashAt) break;
      if (items.length === stopAt) worker.stop();
    }
    return items;
  },
};

createInterface({ input: process.stdin })
  .on('line', async (line) => {
    const [number, method, fields] = JSON.parse(line);
    let value;
    try {
      await sentinel;
      value = await methods[method](fields);
    } catch (error) {
      value = { raised: error.message };
    }
    console.log(JSON.stringify([number, value]));
  })
  .on('close', async () => {
    client.close();
    await (await sentinel)?.destroy();
  });
