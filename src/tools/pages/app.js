// Shows the page that the address names. Everything after the # stays in the browser.

import { toast } from './dialog.js';
import { find, h } from './dom.js';
import { doorPage } from './door.js';
import { eventPage } from './event.js';
import { isAtDoor } from './format.js';
import { watchHealth } from './health.js';
import { orderPage, ordersPage } from './orders.js';
import { doorChoicePage, overviewPage, rejectedPage } from './overview.js';
import { empty, heading, link } from './parts.js';
import { peoplePage, personPage } from './people.js';
import { Refusal, isMissing, reasonOf } from './refusals.js';
import { registrationPage } from './registration.js';
import { forgetAnsweredScans, watchScans } from './scans.js';
import { settleInBackground } from './send.js';
import { signOut } from './sign-in.js';
import { stockPage } from './stock.js';

const SHOW_LOADING_AFTER_MS = 400;
const RETRY_MS = 3000;

/** Where in the top bar a kind of page belongs, if not under its own name.
 * @type {Record<string, string>} */
const SECTIONS = { event: '', rejected: '', person: 'people', order: 'orders' };

let showing = new AbortController();

/** @param {Page} page @param {string} path @returns {Promise<import('./dom.js').Child>} */
async function drawPage(page, path) {
  const [kind = '', name = '', part = '', partName = ''] = path.split('/').map(decodeURIComponent);
  if (kind === '') return overviewPage(page);
  if (kind === 'rejected') return rejectedPage(page);
  if (kind === 'door') return doorChoicePage(page);
  if (kind === 'stock') return stockPage(page);
  if (kind === 'orders') return ordersPage(page);
  if (kind === 'order' && name) return orderPage(page, name);
  if (kind === 'people') return peoplePage(page);
  if (kind === 'person' && name) return personPage(page, name);
  if (kind !== 'event') throw new Refusal('There is no such page.', { httpStatus: 404 });
  if (part === 'door') return doorPage(page, name);
  if (part === 'registration') return registrationPage(page, name, partName);
  return eventPage(page, name, part);
}

/** @param {unknown} error @param {AbortSignal} signal */
function drawFailure(error, signal) {
  if (isMissing(error) || error instanceof URIError) {
    const reason = isMissing(error) ? reasonOf(error) : 'The address is not whole.';
    return [heading(null, 'Not found', null), empty(reason, ' ', link('See all events.'))];
  }
  setTimeout(() => signal.aborted || show(), RETRY_MS);
  return [heading(null, 'This page cannot be shown yet', null),
    empty(reasonOf(error), ' It will appear by itself once that is mended.')];
}

/** @param {string} path */
function markSection(path) {
  const kind = isAtDoor() ? 'door' : path.split('/')[0] ?? '';
  const section = `#/${SECTIONS[kind] ?? kind}`;
  for (const anchor of document.querySelectorAll('.top nav a')) {
    anchor.ariaCurrent = anchor.getAttribute('href') === section ? 'page' : null;
  }
}

/** @param {import('./dom.js').Child} content */
function replacePage(content) {
  const wasOnTabs = document.activeElement?.closest('.tabs');
  const main = h('main', {}, content);
  find('main').replaceWith(main);
  document.title = `${main.querySelector('h1')?.textContent} · headcount`;
  const first = main.querySelector('[autofocus]') ??
    main.querySelector(wasOnTabs ? '.tabs [aria-current]' : 'h1');
  if (first instanceof HTMLElement) first.focus({ preventScroll: true });
  if (!wasOnTabs) scrollTo(0, 0);
}

async function show() {
  showing.abort();
  const { signal } = showing = new AbortController();
  const [path = '', ...rest] = location.hash.replace(/^#\/?/, '').split('?');
  const page = { params: new URLSearchParams(rest.join('?')), signal };
  markSection(path);
  const timer = setTimeout(() => {
    find('main').ariaBusy = 'true';
  }, SHOW_LOADING_AFTER_MS);
  const content = await drawPage(page, path).catch((error) => drawFailure(error, signal));
  clearTimeout(timer);
  if (!signal.aborted) replacePage(content);
}

// The second click of a double click may land on a button that the first has just put there.
addEventListener('click', (event) => {
  const button = event.target instanceof Element && event.target.closest('.changes, dialog button');
  if (event.detail < 2 || !(button instanceof HTMLButtonElement)) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });

addEventListener('hashchange', () => {
  for (const dialog of document.querySelectorAll('dialog')) {
    if (dialog.matches('.form')) dialog.close();
  }
  show();
});

find('#sign-out').onclick = () =>
  signOut(forgetAnsweredScans).catch((error) => toast(reasonOf(error), 'bad'));

const health = watchHealth();
watchScans();
settleInBackground();
// Other pages first learn whether the console is read-only. The door must take scans at once.
if (!isAtDoor()) await health;
show();
