// The picture of a hall. Only what is in view is drawn, so any size of hall is quick. A seat's
// shape tells its state, and its colour its class.

import { h } from './dom.js';
import { locate, neighbour } from './seat-plan.js';

const SMALLEST_CELL = 4;
const READABLE_CELL = 12;
const NUMBERED_CELL = 16;
const LARGEST_CELL = 32;
const LABEL_WIDTH = 44;
export const CLASS_COLOURS = 6;

/** Keys among the colours of the price classes. No class can have such a name. */
const INK = '\nink';
const PAPER = '\npaper';

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** @param {CanvasRenderingContext2D} pen @param {string} state
 * @param {number} x @param {number} y @param {number} size */
function drawSeat(pen, state, x, y, size) {
  if (state === 'blocked') {
    pen.beginPath();
    pen.moveTo(x, y);
    pen.lineTo(x + size, y + size);
    pen.moveTo(x + size, y);
    pen.lineTo(x, y + size);
    pen.stroke();
    return;
  }
  if (state !== 'confirmed') pen.strokeRect(x + 0.5, y + 0.5, size - 1, size - 1);
  if (state === 'confirmed') pen.fillRect(x, y, size, size);
  if (state !== 'held') return;
  // A tint and a bar, because a darker fill would hide the seat's number.
  pen.fillRect(x, y + size * 0.8, size, size * 0.2);
  pen.globalAlpha /= 4;
  pen.fillRect(x, y, size, size);
  pen.globalAlpha *= 4;
}

export class SeatMap {
  /** @type {import('./seat-plan.js').Plan} */
  plan = { rows: [], width: 0, classes: [] };
  /** The seat that the arrow keys move from. */
  cursor = '';
  /** @type {Set<string>} */
  picked = new Set();
  /** Seats of other classes are faint, unless this is empty. */
  shownClass = '';
  /** The map scrolls if cells of this size do not fit. */
  #wantedCell = NUMBERED_CELL;
  #cell = LARGEST_CELL;
  #left = LABEL_WIDTH;
  #canvas = h('canvas');
  #extent = h('div', {}, this.#canvas);
  element = h('div', {
    class: 'seat-map', tabindex: 0, role: 'application',
    'aria-label': 'Map of the seats. The arrow keys move from seat to seat, and Space picks one.',
  }, this.#extent);

  /** @param {AbortSignal} signal @param {(name: string) => void} onPick
   * @param {(name: string) => void} onMove For the arrow keys. The space bar then picks. */
  constructor(signal, onPick, onMove = onPick) {
    const observer = new ResizeObserver(() => requestAnimationFrame(this.draw));
    observer.observe(this.element);
    signal.addEventListener('abort', () => observer.disconnect());
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', this.draw, { signal });
    this.element.onscroll = this.draw;
    this.#canvas.onmousemove = (event) => {
      const seat = this.#seatAt(event);
      this.#canvas.title = [seat?.name, seat?.option].filter(Boolean).join(' · ');
    };
    this.#canvas.onclick = (event) => {
      const seat = this.#seatAt(event);
      if (seat) onPick(seat.name);
    };
    this.element.onkeydown = (event) => {
      const step = ARROWS[event.key];
      if (step || event.key === ' ') event.preventDefault();
      if (event.key === ' ' && this.cursor) onPick(this.cursor);
      if (!step) return;
      const from = locate(this.plan, this.cursor);
      const seat = from ? neighbour(this.plan, from, step) : this.plan.rows[0]?.cells.find(Boolean);
      if (seat) onMove(seat.name);
    };
  }

  /** @param {MouseEvent} event */
  #seatAt({ offsetX, offsetY }) {
    const { scrollLeft, scrollTop } = this.element;
    const row = this.plan.rows[Math.floor((offsetY + scrollTop) / this.#cell)];
    return row?.cells[Math.floor((offsetX + scrollLeft - this.#left) / this.#cell)];
  }

  /** Keeps the middle of the view where it is. @param {number} factor */
  zoom(factor) {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.element;
    const before = this.#cell;
    this.#wantedCell = before * factor;
    this.draw();
    const growth = this.#cell / before;
    this.element.scrollTo((scrollLeft + clientWidth / 2) * growth - clientWidth / 2,
      (scrollTop + clientHeight / 2) * growth - clientHeight / 2);
  }

  /** Puts the cursor on a seat, and brings that into view. @param {string} name */
  moveTo(name) {
    this.cursor = name;
    const [row, column] = locate(this.plan, name) ?? [];
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.element;
    if (row !== undefined && column !== undefined) {
      const x = this.#left + column * this.#cell;
      const y = row * this.#cell;
      this.element.scrollTo(
        Math.min(Math.max(scrollLeft, x + 2 * this.#cell - clientWidth), x - LABEL_WIDTH),
        Math.min(Math.max(scrollTop, y + 2 * this.#cell - clientHeight), y));
    }
    this.draw();
  }

  #resize() {
    const { element, plan } = this;
    const fitting = Math.max((element.clientWidth - LABEL_WIDTH) / plan.width, SMALLEST_CELL);
    this.#cell = Math.floor(Math.min(Math.max(fitting, this.#wantedCell), LARGEST_CELL));
    const width = LABEL_WIDTH + plan.width * this.#cell;
    this.#left = LABEL_WIDTH + Math.max(Math.floor((element.clientWidth - width) / 2), 0);
    this.#extent.style.width = `${Math.max(width, element.clientWidth)}px`;
    this.#extent.style.height = `${plan.rows.length * this.#cell}px`;
    this.#canvas.style.width = `${element.clientWidth}px`;
    this.#canvas.style.height = `${element.clientHeight}px`;
    this.#canvas.width = element.clientWidth * devicePixelRatio;
    this.#canvas.height = element.clientHeight * devicePixelRatio;
  }

  /** @param {CanvasRenderingContext2D} pen @param {import('./seat-plan.js').PlannedRow} row
   * @param {number} y @param {Map<string | null, string>} colours */
  #drawSeats(pen, row, y, colours) {
    const cell = this.#cell;
    const gap = Math.max(Math.round(cell / 5), 1);
    const left = this.#left - this.element.scrollLeft;
    const end = Math.min(row.cells.length, (this.element.clientWidth - left) / cell);
    for (let column = Math.max(Math.floor(-left / cell), 0); column < end; column++) {
      const seat = row.cells[column];
      if (!seat) continue;
      const x = left + column * cell + gap / 2;
      pen.fillStyle = pen.strokeStyle = colours.get(seat.option) ?? '';
      pen.globalAlpha = this.shownClass && seat.option !== this.shownClass ? 0.15 : 1;
      const isPicked = this.picked.has(seat.name);
      if (isPicked) pen.fillStyle = pen.strokeStyle = colours.get(INK) ?? '';
      const state = isPicked ? 'confirmed' : seat.state;
      drawSeat(pen, state, Math.floor(x), Math.floor(y + gap / 2), cell - gap);
      pen.fillStyle = colours.get(state === 'confirmed' ? PAPER : INK) ?? '';
      if (cell >= NUMBERED_CELL && state !== 'blocked') {
        pen.fillText(seat.label, x + (cell - gap) / 2, y + cell / 2 + 0.5, cell - gap - 2);
      }
      pen.globalAlpha = 1;
      if (seat.name !== this.cursor) continue;
      pen.save();
      pen.strokeStyle = colours.get(INK) ?? '';
      pen.lineWidth = 3;
      pen.strokeRect(x - gap / 2, y, cell, cell);
      pen.restore();
    }
  }

  draw = () => {
    const pen = this.#canvas.getContext('2d');
    if (!pen || !this.element.clientWidth) return;
    this.#resize();
    pen.scale(devicePixelRatio, devicePixelRatio);
    const style = getComputedStyle(this.element);
    const colours = new Map([null, ...this.plan.classes].map((name, i) =>
      [name, style.getPropertyValue(`--class-${Math.max(i - 1, 0) % CLASS_COLOURS}`)]));
    if (this.plan.classes.length) colours.set(null, style.getPropertyValue('--muted'));
    colours.set(INK, style.color).set(PAPER, style.getPropertyValue('--card'));
    Object.assign(pen, {
      font: `${Math.min(this.#cell / 2, 12)}px ${style.fontFamily}`, textAlign: 'center',
      textBaseline: 'middle',
    });
    const { scrollTop, clientHeight } = this.element;
    const first = Math.floor(scrollTop / this.#cell);
    const rows = this.plan.rows.slice(first, first + clientHeight / this.#cell + 2);
    const top = first * this.#cell - scrollTop;
    rows.forEach((row, i) => this.#drawSeats(pen, row, top + i * this.#cell, colours));

    pen.clearRect(0, 0, LABEL_WIDTH - 2, clientHeight);
    Object.assign(pen, {
      fillStyle: style.color, font: `11px ${style.fontFamily}`, textAlign: 'right',
    });
    const labelEvery = Math.ceil(READABLE_CELL / this.#cell);
    rows.forEach(({ name }, i) => {
      if ((first + i) % labelEvery) return;
      const y = Math.max(top + (i + 0.5) * this.#cell, 6);
      pen.fillText(name, this.#left - 8, y, LABEL_WIDTH - 8);
    });
  };
}
