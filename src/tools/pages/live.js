// Parts of a page that keep themselves up to date.

import { CHANGED } from './api.js';
import { h, update } from './dom.js';
import { isMissing, reasonOf } from './refusals.js';

const USUAL_PAUSE_MS = 2000;
const LONGEST_PAUSE_MS = 20000;

/** A pause is this many times as long as the last answer took, to spare a server that is busy. */
const PAUSE_FACTOR = 20;

/** Rows hold still for this long after the pointer has moved over them. */
const HOLD_STILL_MS = 3000;

/**
 * @template T
 * @typedef {object} Source
 * @property {() => Promise<T>} load
 * @property {(data: T) => import('./dom.js').Child} render
 * @property {(error: unknown) => import('./dom.js').Child} [renderFailure]
 * @property {() => unknown} [version] While this stays the same, nothing is loaded.
 * @property {number} [pauseMs]
 * @property {boolean} [holdsStill] Its rows do not move while the user is aiming at one.
 */

/** @template T */
class Live {
  element = h('div', { class: 'live' });
  #loadCount = 0;
  #timer = 0;
  /** @type {unknown} */
  #version;
  #aimedAtMs = -Infinity;

  /** @param {Page} page @param {Source<T>} source */
  constructor(page, source) {
    this.signal = page.signal;
    this.source = source;
    this.element.onpointermove = () => {
      this.#aimedAtMs = performance.now();
    };
    addEventListener(CHANGED, this.refresh, { signal: page.signal });
    document.addEventListener('visibilitychange', this.#poll, { signal: page.signal });
  }

  /** @param {T} data @param {unknown} version @param {number} tookMs */
  show(data, version, tookMs = 0) {
    this.data = data;
    this.#version = version;
    delete this.element.dataset.stale;
    update(this.element, this.source.render(data));
    this.#pause(tookMs);
    return /** @type {this & {data: T}} */ (this);
  }

  /** @param {number} tookMs */
  #pause(tookMs) {
    const pauseMs = Math.min(tookMs * PAUSE_FACTOR, LONGEST_PAUSE_MS);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.#poll, Math.max(pauseMs, this.source.pauseMs ?? USUAL_PAUSE_MS));
  }

  #poll = () => {
    const { version, holdsStill } = this.source;
    const isInUse = holdsStill && performance.now() < this.#aimedAtMs + HOLD_STILL_MS;
    const isCurrent = version && version() === this.#version;
    if (this.signal.aborted || document.hidden) return;
    if (isInUse || isCurrent) this.#pause(0);
    else this.refresh();
  };

  /** @param {unknown} error */
  #showFailure(error) {
    this.#version = undefined;
    if (this.source.renderFailure) update(this.element, this.source.renderFailure(error));
    else if (isMissing(error)) update(this.element, h('p', { class: 'empty' }, reasonOf(error)));
    else this.element.dataset.stale = `This is out of date. ${reasonOf(error)} Trying again…`;
  }

  /** Loads it now. An answer that a later one has overtaken is dropped. */
  refresh = async () => {
    const loadNumber = ++this.#loadCount;
    const startMs = performance.now();
    const version = this.source.version?.();
    try {
      const data = await this.source.load();
      if (loadNumber === this.#loadCount) this.show(data, version, performance.now() - startMs);
    } catch (error) {
      if (loadNumber !== this.#loadCount) return;
      this.#showFailure(error);
      this.#pause(0);
    }
  };
}

/** Resolves once it has something to show, and throws if that first load fails.
 * @template T @param {Page} page @param {Source<T>} source */
export async function live(page, source) {
  const version = source.version?.();
  const data = await source.load();
  return new Live(page, source).show(data, version);
}

/** An element that is empty until its first load, and that outlasts a failure of that too.
 * @template T @param {Page} page @param {Source<T>} source */
export function liveAtOnce(page, source) {
  const part = new Live(page, source);
  part.refresh();
  return part.element;
}
