// Numbers, times and lists as words.

const grouped = (count) => count.toLocaleString("en-US");
const amount = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const joined = (parts, by) => parts.filter(Boolean).flatMap((part, i) => (i ? [by, part] : [part]));
const sum = (items, value) => items.reduce((total, item) => total + (value(item) ?? 0), 0);

function percent(value) {
  const shown = value > 0 && value < 100 ? Math.min(Math.max(value, 0.1), 99.9) : value;
  return `${shown.toFixed(1)}%`;
}

function duration(seconds) {
  if (seconds == null) return "";
  if (seconds < 0.9995) return `${Math.round(seconds * 1000)}ms`;
  if (seconds < 59.95) return `${seconds.toFixed(1)}s`;
  const whole = Math.round(seconds);
  const two = (value) => String(Math.floor(value % 60)).padStart(2, "0");
  if (whole < 3600) return `${Math.floor(whole / 60)}m${two(whole)}s`;
  return `${Math.floor(whole / 3600)}h${two(whole / 60)}m`;
}

function size(bytes) {
  if (bytes == null) return "";
  if (bytes < 1000) return amount(bytes, "byte");
  return bytes < 999500 ? `${Math.round(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

// The day in UTC, so that all who read the page speak of the same one.
function day(time) {
  const [, year, month, date] = /^(\d+)-(\d+)-(\d+)/.exec(time ?? "") ?? [];
  return year ? `${Number(date)} ${MONTHS[month - 1]} ${year}` : "";
}
