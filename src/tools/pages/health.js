// The sign in the top bar, and the banner that says who is away.

import { get } from './api.js';
import { find, h, update } from './dom.js';
import { live } from './live.js';
import { badge } from './parts.js';
import { reasonOf, sentence } from './refusals.js';

/** @param {Health} health @returns {[title: string, advice: string][]} */
function troublesOf({ queue, database_trouble: database }) {
  /** @type {([string, string] | false)[]} */
  const troubles = [
    database !== undefined && ['The database is away',
      `Nothing can be shown or changed until it is back. ${sentence(database)}`],
    queue.trouble !== undefined && ['Redis is away',
      `You can look, but nothing is sold or changed until it is back. ${sentence(queue.trouble)}`],
    queue.daemon === '' && ['No daemon is active',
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

/** Resolves after the first answer, and goes on for as long as the window is open. */
export async function watchHealth() {
  const forGood = { params: new URLSearchParams(), signal: new AbortController().signal };
  try {
    const { element } = await live(forGood, { load: () => get('status'), render, renderFailure });
    find('#health').replaceChildren(element);
  } catch (error) {
    find('#health').replaceChildren(renderFailure(error));
    setTimeout(watchHealth, 2000);
  }
}
