// Bars and charts. Each has its figures in words beside it.

import { h, svg } from './dom.js';
import { count, duration, moment, number } from './format.js';
import { empty, note } from './parts.js';

const HEIGHT = 100;
const TRAFFIC_MS = 120000;
const LEAST_BARS = 30;

/** How full an event or an option is. Places on hold are striped.
 * @param {{capacity: number | null, confirmed: number, held: number}} counts */
export function fillBar({ capacity, confirmed, held }) {
  const whole = Math.max(capacity ?? 0, confirmed + held, 1);
  /** @param {string} style @param {number} from @param {number} to */
  const part = (style, from, to) => svg('line', {
    class: style, x1: `${100 * from / whole}%`, x2: `${100 * to / whole}%`, y1: '50%', y2: '50%',
  });
  return svg('svg', { class: 'fill', 'aria-hidden': 'true' }, capacity !== null && [
    part('confirmed', 0, confirmed), part('held', confirmed, confirmed + held),
  ]);
}

/** @param {string} label @param {number} width @param {number} peak @param {string[]} ends
 * @param {SVGElement[]} shapes */
function chart(label, width, peak, ends, shapes) {
  return h('figure', { class: 'chart' },
    svg('svg', {
      viewBox: `0 0 ${width} ${HEIGHT}`, preserveAspectRatio: 'none', role: 'img',
      'aria-label': `${label}, with a peak of ${number(peak)}`,
    }, shapes),
    h('figcaption', {}, h('span', {}, ends[0]), h('span', {}, `Peak ${number(peak)}`),
      h('span', {}, ends[1])));
}

/** The last two minutes of one figure.
 * @param {string} label @param {[timeMs: number, value: number][]} all */
export function trafficChart(label, all) {
  const [endMs, latest] = all.at(-1) ?? [Date.now(), 0];
  const samples = all.filter(([ms]) => ms >= endMs - TRAFFIC_MS);
  const peak = Math.max(0, ...samples.map(([, value]) => value));
  const x = (/** @type {number} */ ms) => (ms - endMs + TRAFFIC_MS) / 1000;
  const points = samples.map(([ms, value]) =>
    `${x(ms)},${HEIGHT - 1 - (HEIGHT - 6) * value / (peak || 1)}`).join(' ');
  const floor = `${x(endMs)},${HEIGHT} ${x(samples[0]?.[0] ?? endMs)},${HEIGHT}`;
  return h('section', { class: 'card' }, h('h2', { class: 'label' }, label),
    h('p', { class: 'figure' }, number(latest)),
    chart(label, TRAFFIC_MS / 1000, peak, ['2 minutes ago', 'Now'],
      [svg('polygon', { points: `${points} ${floor}` }), svg('polyline', { points })]));
}

/** @param {Answers['sales']} sales */
export function salesChart({ bars, bar_ms: barMs, only_latest: onlyLatest }) {
  const peak = Math.max(0, ...bars.map((bar) => bar.places));
  if (!peak) return empty('No places are confirmed yet. Sales will show here as they are made.');
  const last = bars[0]?.bar ?? 0;
  const first = Math.min(bars.at(-1)?.bar ?? 0, last - LEAST_BARS + 1);
  const shapes = bars.map(({ bar, places }) => svg('rect', {
    x: bar - first + 0.1, width: 0.8,
    y: HEIGHT * (1 - places / peak), height: HEIGHT * places / peak,
  }, svg('title', {}, `${moment(bar * barMs)}: ${count(places, 'place')}`)));
  return [
    chart('Sales', last - first + 1, peak, [moment(first * barMs), moment((last + 1) * barMs)],
      shapes),
    note('Confirmed places, by when they were first asked for. ',
      `Each bar is ${duration(barMs / 1000)}.`,
      onlyLatest && ` This shows only the latest ${number(onlyLatest)} registrations.`),
  ];
}
