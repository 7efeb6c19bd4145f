// Laying a hall out as a grid. Runs with one row's name stand side by side, with an aisle between.

/** @typedef {{name: string, option: string | null, state: string}} PlannedSeat */
/** @typedef {{name: string, cells: (PlannedSeat | null)[]}} PlannedRow */
/** @typedef {{rows: PlannedRow[], width: number, classes: string[]}} Plan */

const SEATS_IN_RUN = 1000;

/** By a run's stored letters. Any other is a seat that was removed.
 * @type {Record<string, string>} */
const STATES = { '.': 'free', x: 'confirmed', '#': 'blocked' };

const NATURAL = new Intl.Collator('en', { numeric: true });

/** @param {Hall['runs'][0]} run @param {Map<number, string>} holds By the seat's number. */
function seatsOf(run, holds) {
  return run.labels.split('\t').map((label, i) => {
    const stored = STATES[run.states.charAt(i)];
    const state = (stored === 'confirmed' && holds.get(run.run * SEATS_IN_RUN + i)) || stored;
    return state ? { name: `${run.row}-${label}`, option: run.option, state } : null;
  });
}

/** Puts a row's runs in the order of their labels, which may count down.
 * @param {Hall['runs']} runs */
function sortRuns(runs) {
  const [first = '', second = first] = runs[0]?.labels.split('\t', 2) ?? [];
  const direction = NATURAL.compare(first, second) > 0 ? -1 : 1;
  return runs.sort((a, b) => direction * NATURAL.compare(a.labels, b.labels));
}

/** @param {Hall} hall @returns {Plan} */
export function layOut(hall) {
  const holds = new Map(hall.holds.flatMap(({ seats, is_over: isOver }) =>
    seats.split(',').map((seat) => [Number(seat), isOver ? 'free' : 'held'])));
  /** @type {Map<string, Hall['runs']>} */
  const byRow = new Map(hall.runs.map((run) => [run.row, []]));
  for (const run of hall.runs) byRow.get(run.row)?.push(run);
  const rows = [...byRow].map(([name, runs]) => ({
    name,
    cells: sortRuns(runs).flatMap((run, i) => [...(i ? [null] : []), ...seatsOf(run, holds)]),
  }));
  const width = Math.max(0, ...rows.map((row) => row.cells.length));
  for (const row of rows) {
    row.cells = Array(Math.floor((width - row.cells.length) / 2)).fill(null).concat(row.cells);
  }
  return { rows, width, classes: [...new Set(hall.runs.flatMap((run) => run.option ?? []))] };
}

/** @param {Plan} plan @param {string} name @returns {[row: number, column: number] | null} */
export function locate(plan, name) {
  for (const [row, { name: rowName, cells }] of plan.rows.entries()) {
    const column = name.startsWith(rowName) ? cells.findIndex((seat) => seat?.name === name) : -1;
    if (column >= 0) return [row, column];
  }
  return null;
}

/** The next seat in a direction, past aisles and short rows.
 * @param {Plan} plan @param {[number, number]} from @param {[number, number]} step */
export function neighbour(plan, [row, column], [down, right]) {
  while (row >= 0 && row < plan.rows.length && column >= 0 && column < plan.width) {
    row += down;
    column += right;
    const seat = plan.rows[row]?.cells[column];
    if (seat) return seat;
  }
  return null;
}
