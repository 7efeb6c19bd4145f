// Parts of a page that keep themselves up to date.

import { CHANGED } from './api.js';
import { h, update } from './dom.js';
import { isMissing, reasonOf } from './refusals.js';

const USUAL_PAUSE_MS = 2000;
const LONGEST_PAUSE_MS = 20000;

/** A pause is this many times as long as the last answer took, to spare a server that is busy. */
const PAUSE_FACTOR = 20;

/**
 * @template T
 * @typedef {object} Source
 * @property {() => Promise<T>} load
 * @property {(data: T) => import('./dom.js').Child} render
 * @property {(error: unknown) => import('./dom.js').Child} [renderFailure]
 * @property {() => unknown} [version] While this stays the same, nothing is loaded.
 * @property {number} [pauseMs]
 * @property {boolean} [holdsStill] Its rows do not move while the user is pointing at them.
 */

/** @template T */
class Live {
  element = h('div', { class: 'live' });
  #loadCount = 0;
  #timer = 0;
  /** @type {unknown} */
  #version;

  /** @param {Page} page @param {Source<T>} source @param {T} data @param {unknown} version */
  constructor(page, source, data, version) {
    this.signal = page.signal;
    this.source = source;
    this.data = data;
    this.#version = version;
    update(this.element, source.render(data));
    addEventListener(CHANGED, this.refresh, { signal: page.signal });
    document.addEventListener('visibilitychange', this.#poll, { signal: page.signal });
    this.#pause(0);
  }

  /** @param {number} tookMs */
  #pause(tookMs) {
    const pauseMs = Math.min(tookMs * PAUSE_FACTOR, LONGEST_PAUSE_MS);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.#poll, Math.max(pauseMs, this.source.pauseMs ?? USUAL_PAUSE_MS));
  }

  #poll = () => {
    const { version, holdsStill } = this.source;
    const isInUse = holdsStill && this.element.querySelector('tbody:hover, tbody:focus-within');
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
      if (loadNumber !== this.#loadCount) return;
      this.data = data;
      this.#version = version;
      delete this.element.dataset.stale;
      update(this.element, this.source.render(data));
      this.#pause(performance.now() - startMs);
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
  return new Live(page, source, await source.load(), version);
}
