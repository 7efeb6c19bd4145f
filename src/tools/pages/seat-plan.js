// The hall as a grid of cells. The server gives the order of the rows and of their runs.

/** @typedef {{name: string, label: string, option: string | null, state: string}} PlannedSeat */
/** @typedef {{name: string, cells: (PlannedSeat | null)[]}} PlannedRow */
/** @typedef {{rows: PlannedRow[], width: number, classes: string[]}} Plan */

/** By the letters in a run's `seats`. Any other letter is a seat that was removed.
 * @type {Record<string, string>} */
const STATES = { '.': 'free', h: 'held', x: 'confirmed', '#': 'blocked' };

/** @param {HallRun} run */
function cellsOf({ name_start: start, option, labels, seats }) {
  return labels.split('\t').map((label, i) => {
    const state = STATES[seats.charAt(i)];
    return state ? { name: start + label, label, option: option ?? null, state } : null;
  });
}

/** Centres each row, with an empty cell between its runs. @param {Hall} hall @returns {Plan} */
export function layOut(hall) {
  const rows = hall.rows.map(({ name, runs }) =>
    ({ name, cells: runs.flatMap((run) => [null, ...cellsOf(run)]).slice(1) }));
  const width = Math.max(0, ...rows.map((row) => row.cells.length));
  for (const row of rows) {
    row.cells = Array(Math.floor((width - row.cells.length) / 2)).fill(null).concat(row.cells);
  }
  const classes = hall.rows.flatMap(({ runs }) => runs.flatMap((run) => run.option ?? []));
  return { rows, width, classes: [...new Set(classes)] };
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

/** @param {string} name */
const asTyped = (name) => name.toLowerCase().replace(/[\s-]/g, '');

/** The seat of that name, or else the only one that differs from it in capitals, spaces or dashes.
 * @param {Plan} plan @param {string} name */
export function findSeat(plan, name) {
  const [row = -1, column = -1] = locate(plan, name) ?? [];
  const exact = plan.rows[row]?.cells[column];
  if (exact) return exact;
  const typed = asTyped(name);
  const alike = plan.rows.filter((other) => typed.startsWith(asTyped(other.name)))
    .flatMap(({ cells }) => cells.filter((seat) => seat && asTyped(seat.name) === typed));
  return alike.length === 1 ? alike[0] : null;
}
