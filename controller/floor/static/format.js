// Numbers and times, in the browser's own time zone.

const TIME = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });
const DAY = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short" });
const HOUR = new Intl.DateTimeFormat("en-GB", { timeStyle: "short" });

export const number = (value) => value.toLocaleString("en-US");
export const day = (ms) => DAY.format(ms);
export const hour = (ms) => HOUR.format(ms);

export function when(ms) {
  const today = new Date(ms).toDateString() === new Date().toDateString();
  return today ? TIME.format(ms) : `${day(ms)} ${hour(ms)}`;
}

export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function percent(part, whole) {
  return whole ? `${((100 * part) / whole).toFixed(1)}%` : "–";
}

export const tableLink = (id) => `#table=${encodeURIComponent(id)}`;
