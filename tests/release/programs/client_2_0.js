// A shop written against the Node.js client of version 2.0.0. It must keep working unchanged.
//
// Its arguments are a Redis URL and a prefix, whose daemon has the feed on and no events yet.
'use strict';

const assert = require('node:assert/strict');
const { Client, newId, userKey } = require('headcount-client');

const [url, prefix] = process.argv.slice(2);
const TOMORROW = new Date(Date.now() + 86_400_000);
const PAST = '2020-01-01T00:00:00Z';

async function expectOutcome(outcome, call, status, fields = {}) {
  const result = await call;
  const shown = JSON.stringify(result);
  assert.deepEqual(
    [result.status, result.outcome, result.ok], [status, outcome, outcome === 'success'], shown);
  for (const name in fields) assert.deepEqual(result.reply[name], fields[name], shown);
  assert.equal(result.id, String(result.request.id));
  return result;
}

const succeeds = (...rest) => expectOutcome('success', ...rest);
const isRefused = (...rest) => expectOutcome('refusal', ...rest);
const hasLapsed = (...rest) => expectOutcome('lapsed', ...rest);

async function linesAre(call, ...statuses) {
  assert.deepEqual((await succeeds(call, 'ok')).reply.steps.map((line) => line.status), statuses);
}

async function take(consumer, event, count) {
  const entries = [];
  for await (const entry of consumer) {
    if (entry.type === 'gap' || entry.event === event) entries.push(entry);
    if (entries.length === count) break;
  }
  return entries;
}

function names() {
  assert.match(newId(), /^[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}$/);
  assert.notEqual(newId(), newId());
  assert.equal(userKey(' Straße '), 'strasse');
  assert.equal(userKey(' Straße ', { caseSensitive: true }), 'Straße');
  assert.equal(userKey(7), '7');
}

async function tickets(client) {
  const event = 'gig';
  await succeeds(client.setEvent({
    event, capacity: 3, options: { vip: { capacity: 1 }, spare: 1 }, max_per_user: 3,
    opens_at: PAST, closes_at: TOMORROW, waitlist: true, promote_until: 'never', id: 'gig',
    deadline: TOMORROW, recount: undefined,
  }), 'ok', { available: 3, closes_at: TOMORROW.toISOString() });
  const data = { diet: ['vegan', null] };
  const order = await succeeds(client.hold({ event, user: 'ann', quantity: 2, data }), 'held');
  const ann = { event, registration: order.id };
  await succeeds(client.extend({ ...ann, seconds: 700 }), 'held');
  await succeeds(client.confirm({ ...ann, only_if: { user: 'ANN' } }), 'confirmed', { data });
  const bob =
    await succeeds(client.register({ event, user: 'bob', options: ['vip'], id: 42 }), 'confirmed');
  await isRefused(client.register({ event, user: 'cy', wait: false }), 'full', { available: 0 });
  await succeeds(client.register({ event, user: 'cy', id: 'cy' }), 'waiting', { position: 1 });
  await isRefused(client.release(ann), 'wrong_state', { state: 'confirmed' });
  await succeeds(client.cancel({ ...ann, keep: 1 }), 'confirmed', { quantity: 1 });
  await succeeds(client.change({ event, registration: 'cy', user: 'eve' }), 'confirmed');
  await succeeds(client.redeem({ event, registration: 'cy' }), 'redeemed', { redeemed: 1 });
  await isRefused(client.redeem({ event, registration: 'cy' }), 'already_redeemed');
  await succeeds(client.ask(bob.request), 'confirmed', { replayed: true });
  await succeeds(client.erase({ event, user: 'bob', cancel: true }), 'ok', { erased: 1 });
  await hasLapsed(client.ask(bob.request), 'cancelled');
  await succeeds(client.getRegistration({ event, registration: 42 }), 'cancelled');
  await isRefused(client.register({ event, user: 'fay', id: 42 }), 'id_conflict');
  await isRefused(client.register({ event, user: 'fay', deadline: PAST }), 'too_late');
  await isRefused(client.register({ event, quantity: 0 }), 'invalid', { field: 'quantity' });
  await succeeds(client.cancelEvent({ event }), 'ok', { cancelled: true });
  await succeeds(client.deleteEvent({ event, force: true }), 'ok');
  await isRefused(client.getEvent({ event }), 'unknown_event');
}

async function codes(client) {
  const event = 'keys';
  await succeeds(client.setEvent({ event, codes: true }), 'ok');
  await succeeds(client.addCodes({ event, codes: [...'ABCDa'], expires_at: TOMORROW }), 'ok',
    { added: 4 });
  await succeeds(client.voidCodes({ event, codes: 'D' }), 'ok', { voided: 1 });
  await succeeds(client.register({ event, code: 'B' }), 'confirmed', { codes: ['B'] });
  await succeeds(client.getCode({ event, code: 'a' }), 'free');
  await succeeds(client.redeem({ event, code: 'C', user: 'ann' }), 'redeemed');
}

async function seats(client) {
  const event = 'hall';
  await succeeds(client.setEvent({ event, seats: true }), 'ok');
  await succeeds(client.addSeats({ event, row: 'A', from: 1, to: 3 }), 'ok', { added: 3 });
  await succeeds(client.addSeats({ event, row: 'B', labels: ['x', 'y'], option: 'box' }), 'ok');
  await succeeds(client.blockSeats({ event, seats: ['A-3'] }), 'ok', { capacity: 4 });
  await succeeds(client.register({ event, quantity: 2 }), 'confirmed', { seats: ['A-1', 'A-2'] });
}

async function lottery(client) {
  const event = 'race';
  await succeeds(
    client.setEvent({ event, capacity: 2, entries_until: TOMORROW, draw: 'manual' }), 'ok');
  await succeeds(client.register({ event, user: 'ann', priority: 5, id: 'ann' }), 'entered');
  await succeeds(client.register({ event, user: 'bob', id: 'bob' }), 'entered');
  await succeeds(client.admit({ event, registration: 'bob' }), 'confirmed');
  await succeeds(client.setEvent({ event, entries_until: PAST }), 'ok');
  await succeeds(client.draw({ event, seed: 'dice' }), 'ok', { seed: 'dice' });
  await succeeds(client.getRegistration({ event, registration: 'ann' }), 'confirmed');
}

async function stock(client) {
  await succeeds(client.restock({ event: 'mug', quantity: 20, producer: 'pottery' }), 'ok');
  await succeeds(client.restock({ event: 'cap', quantity: 20 }), 'ok', { capacity: 20 });
  const steps = [{ op: 'hold', event: 'mug' }, { event: 'cap', quantity: 99 }];
  await isRefused(client.all({ steps }), 'full', { step: 2 });
  const results = await client.batch(new Set([
    { op: 'hold', event: 'mug', id: 'one' }, { op: 'release', event: 'mug', registration: 'one' },
    { event: 'nowhere' }]));
  assert.deepEqual(results.map(({ status }) => status), ['held', 'cancelled', 'unknown_event']);
  assert.deepEqual(await client.batch([]), []);
  await succeeds(client.setEvent({ event: 'rush', capacity: 5 }), 'ok');
  const rush = Array.from({ length: 20 }, () => client.register({ event: 'rush' }));
  assert.equal((await Promise.all(rush)).filter(({ ok }) => ok).length, 5);
}

async function carts(client) {
  const cart = client.cart({ id: 'order-1' }).add({ event: 'mug', user: 'ann', quantity: 2 });
  assert.equal(cart.add({ event: 'cap', data: { gift: true } }), cart);
  assert.deepEqual([cart.id, cart.lines.map(({ event }) => event)], ['order-1', ['mug', 'cap']]);
  await linesAre(cart.hold(), 'held', 'held');
  await succeeds(cart.hold(), 'ok', { replayed: true });
  await linesAre(cart.extend(900), 'held', 'held');
  await succeeds(client.getRegistration({ event: 'mug', registration: 'order-1.1' }), 'held');
  await linesAre(client.cart(JSON.parse(JSON.stringify(cart))).confirm(), 'confirmed', 'confirmed');
  await succeeds(
    client.cart({ id: cart.id, lines: cart.lines }).confirm(), 'ok', { replayed: true });
  await isRefused(cart.release(), 'wrong_state');
  await linesAre(cart.cancel(), 'cancelled', 'cancelled');
  await hasLapsed(cart.confirm(), 'lapsed', { lapsed: [1, 2] });

  const left = client.cart().add({ event: 'hall', seats: 'B-x' }).add({ event: 'keys', code: 'A' });
  await linesAre(left.hold(), 'held', 'held');
  await linesAre(left.release(), 'cancelled', 'cancelled');
  await hasLapsed(left.hold(), 'lapsed');
  await isRefused(client.cart().add({ event: 'cap', quantity: 99 }).hold(), 'full', { step: 1 });
}

/** These are the lines that version 2.0.0 stored, and the requests that it sent. */
async function cartsFromBeforeAnUpgrade(client) {
  const lines = [{ event: 'mug', quantity: 2 }, { event: 'cap' }];
  const steps = lines.map((line) => ({ ...line, op: 'hold' }));
  for (const id of ['old-held', 'old-paid']) await succeeds(client.all({ id, steps }), 'ok');
  await succeeds(client.all({ id: 'old-paid:confirm', steps: [
    { op: 'confirm', event: 'mug', registration: 'old-paid.1' },
    { op: 'confirm', event: 'cap', registration: 'old-paid.2' }] }), 'ok');
  await succeeds(client.cart({ id: 'old-held', lines }).hold(), 'ok', { replayed: true });
  await linesAre(client.cart({ id: 'old-held', lines }).confirm(), 'confirmed', 'confirmed');
  await succeeds(client.cart({ id: 'old-paid', lines }).confirm(), 'ok', { replayed: true });
  await succeeds(client.getEvent({ event: 'mug' }), 'ok', { confirmed: 4, held: 0 });
}

async function streams(client) {
  const notices = client.notices();
  assert.deepEqual((await take(notices, 'gig', 3)).map(({ type }) => type),
    ['promoted', 'cancelled', 'cancelled']);
  assert.deepEqual(await take(client.notices({ after: notices.position, follow: false }), 'gig', 1),
    []);

  const feed = client.changes({ after: undefined, numbers: new Map([['rush', 4]]) });
  const [first] = await take(feed, 'rush', 1);
  assert.deepEqual([first.number, feed.numbers.get('rush')], [5, 5]);
  const [second] = await take(client.changes({ after: feed.position }), 'rush', 1);
  assert.deepEqual([second.number, second.type, second.cause], [6, 'registration', 'register']);
  const [gap] = await take(client.changes({ after: '1-0', follow: false }), 'rush', 1);
  assert.deepEqual([gap.type, gap.event], ['gap', null]);
}

async function failures(client) {
  await assert.rejects(client.register({ event: 'mug', data: NaN }), RangeError);
  await assert.rejects(client.register({ event: 'mug', data: 'x'.repeat(2 ** 20) }), RangeError);
  const unserved = new Client({ url, prefix: `${prefix}-unserved`, timeoutMs: 200 });
  const { request, reply } =
    await expectOutcome('undecided', unserved.register({ event: 'cap' }), 'silence');
  assert.ok(reply.message);
  await succeeds(client.ask(request), 'confirmed');
  const configured = new Client({ prefix, redis: { url } });
  await succeeds(configured.getEvent({ event: 'mug' }), 'ok');
  configured.close();
  unserved.close();
  await assert.rejects(unserved.getEvent({ event: 'mug' }), Error);
}

async function main() {
  names();
  assert.equal((await import(require.resolve('headcount-client'))).Client, Client);
  const client = new Client({ url, prefix, timeoutMs: 60_000 });
  for (const part of
    [tickets, codes, seats, lottery, stock, carts, cartsFromBeforeAnUpgrade, streams, failures]) {
    await part(client);
  }
  client.close();
  console.log('done');
}

main();
