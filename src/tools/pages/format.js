// Numbers, times and addresses, as people read them.

const NUMBER = new Intl.NumberFormat();
const DATE_AND_TIME = new Intl.DateTimeFormat(undefined, {
  year: 'numeric', month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit',
  timeZoneName: 'short',
});
const TIME = new Intl.DateTimeFormat(undefined, {
  hour: 'numeric', minute: '2-digit', second: '2-digit', timeZoneName: 'short',
});

export const ZONE = TIME.resolvedOptions().timeZone;

/** @param {number} value */
export const number = (value) => NUMBER.format(value);

/** @param {number} value @param {string} one @param {string} many */
export const count = (value, one, many = `${one}s`) =>
  `${number(value)} ${value === 1 ? one : many}`;

/** @param {number | null} value */
export const limit = (value) => (value === null ? 'No limit' : number(value));

/** @param {number} ms */
export const dateAndTime = (ms) => DATE_AND_TIME.format(ms);

/** Leaves today's date out. @param {number} ms */
export function moment(ms) {
  const isToday = new Date(ms).toDateString() === new Date().toDateString();
  return isToday ? TIME.format(ms) : dateAndTime(ms);
}

/** In the largest unit that says it exactly. @param {number} seconds */
export function duration(seconds) {
  if (seconds % 86400 === 0) return count(seconds / 86400, 'day');
  if (seconds % 3600 === 0) return count(seconds / 3600, 'hour');
  return seconds % 60 === 0 ? count(seconds / 60, 'minute') : count(seconds, 'second');
}

/** The value of a datetime-local input. @param {number | null} ms */
export function localTime(ms) {
  if (ms === null) return '';
  return new Date(ms - new Date(ms).getTimezoneOffset() * 60000).toISOString().slice(0, 16);
}

/** @param {string | null} json A stored list of names. @returns {string[]} */
export const names = (json) => (json ? JSON.parse(json) : []);

/** The query part of an address, without what is empty.
 * @param {Record<string, string | number | null | undefined>} values */
export function query(values) {
  const given = Object.entries(values).filter(([, value]) => value);
  const text = new URLSearchParams(given.map(([key, value]) => [key, String(value)])).toString();
  return text && `?${text}`;
}

/** The address of a page. @param {string[]} parts */
export const address = (...parts) => `#/${parts.map(encodeURIComponent).join('/')}`;

export const isAtDoor = () => /^#\/event\/[^/]*\/door$/.test(location.hash);
