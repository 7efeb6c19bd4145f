// The sign in the top bar, and the banners that say who is away and what is still to do.

import { get } from './api.js';
import { find, h, update } from './dom.js';
import { address, count, isAtDoor } from './format.js';
import { liveAtOnce } from './live.js';
import { badge } from './parts.js';
import { reasonOf, sentence } from './refusals.js';
import { SCANS_CHANGED, allScans } from './scans.js';

/** @param {Health} health @returns {[title: string, advice: string][]} */
function troublesOf({ queue, database_trouble: database }) {
  /** @type {([string, string] | false)[]} */
  const troubles = [
    database !== undefined && ['The database is away',
      `Nothing can be shown or changed until it is back. ${sentence(database)}`],
    queue.trouble !== undefined && ['Redis is away',
      `You can look, but nothing is sold or changed until it is back. ${sentence(queue.trouble)}`],
    queue.halt !== undefined && ['The daemon waits for “headcount resume”',
      `Tell whoever looks after headcount. ${sentence(queue.halt)} ` +
      'Until then, what you see here may be out of date.'],
    queue.daemon === '' && queue.halt === undefined && ['No daemon is active',
      'You can look, but nothing is sold or changed until someone starts “headcount run”.'],
  ];
  return troubles.filter((trouble) => trouble !== false);
}

/** @param {[string, string][]} troubles */
function showTroubles(troubles) {
  update(find('#trouble'), troubles.map(([title, advice]) =>
    h('p', {}, h('strong', {}, `${title}. `), advice)));
}

/** @param {Health} health */
function render(health) {
  const troubles = troublesOf(health);
  const { name, daemon } = health.queue;
  showTroubles(troubles);
  document.body.classList.toggle('is-read-only', health.is_read_only);
  return [
    health.is_read_only && badge('Read-only', 'plain'),
    troubles.length ? badge('✕ Not selling', 'bad')
      : h('span', { title: `${daemon} serves the queue “${name}”` }, badge('● Running', 'good')),
  ];
}

/** @param {unknown} error */
function renderFailure(error) {
  showTroubles([['This page is out of date', `${reasonOf(error)} Trying again…`]]);
  return badge('✕ Offline', 'bad');
}

/** Away from the door, it says that the door has scans without an answer. */
function showUncheckedScans() {
  const unchecked = isAtDoor() ? [] : allScans().filter((scan) => !scan.outcome);
  update(find('#unchecked'), unchecked[0] && h('p', {},
    h('strong', {}, `${count(unchecked.length, 'scan')} not checked yet. `),
    h('a', { href: address('event', unchecked[0].event, 'door') }, 'Go to the door')));
}

/** Resolves after the first answer or failure, and goes on for as long as the window is open. */
export function watchHealth() {
  addEventListener(SCANS_CHANGED, showUncheckedScans);
  addEventListener('hashchange', showUncheckedScans);
  const forGood = { params: new URLSearchParams(), signal: new AbortController().signal };
  return new Promise((resolve) => {
    const load = () => get('status').finally(() => setTimeout(resolve));
    find('#health').append(liveAtOnce(forGood, { load, render, renderFailure }));
  });
}
