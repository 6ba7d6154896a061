// Quantities as text. Each function gives "" for a figure that a result lacks.

function significant(value) {
  const size = Math.abs(value);
  return size >= 1000 ? d3.format(",.0f")(value) : size === 0 ? "0" : String(value.toPrecision(size >= 100 ? 4 : 3));
}

/** `sizes` has the size of each unit by its name, largest first. */
function withUnit(sizes) {
  const units = Object.entries(sizes);
  return (value) => {
    if (value == null) return "";
    const [name, size] = units.find(([, size]) => Math.abs(value) >= size) ?? units[units.length - 1];
    return value === 0 ? "0" : `${significant(value / size)} ${name}`.trim();
  };
}

const format = {
  number: withUnit({ "": 1 }),
  count: withUnit({ B: 1e9, M: 1e6, "": 1 }),
  seconds: withUnit({ s: 1, ms: 1e-3, µs: 1e-6 }),
  amount: (value) => (value == null ? "" : d3.format(",")(Number(value.toPrecision(3)))),
  bytes: withUnit({ TB: 1e12, GB: 1e9, MB: 1e6, kB: 1e3, B: 1 }),
  memory: withUnit({ GiB: 2 ** 30, MiB: 2 ** 20, KiB: 2 ** 10, B: 1 }),
  bitRate: (bytesPerSecond) => `${Number((bytesPerSecond * 8e-9).toPrecision(4))} Gb/s`,
  percent: (fraction) => (fraction == null ? "" : `${(100 * fraction).toFixed(1)}%`),
  times: (ratio) => (ratio == null ? "" : `${ratio.toFixed(2)}×`),
  counted: (count, one, many = `${one}s`) => `${d3.format(",")(count)} ${count === 1 ? one : many}`,
  status: (status) => ({ ok: "fits", out_of_memory: "does not fit" })[status] ?? status,
};

/** For the ticks of a time axis that ends at `end` seconds: one unit, and as many digits as the zoom needs. */
function timeTicks(end) {
  const [size, name] = end >= 2 ? [1, "s"] : end >= 2e-3 ? [1e-3, "ms"] : [1e-6, "µs"];
  return (seconds) => `${Number((seconds / size).toPrecision(10))} ${name}`;
}

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `600 11px ${getComputedStyle(document.body).fontFamily}`;

/** In a chart, at most. */
const textWidth = (text) => ruler.measureText(text).width;

/** Leaves out the middle, since names differ most at their ends. */
function shortened(text, width) {
  if (textWidth(text) <= width) return text;
  const letters = [...text];
  for (let kept = Math.min(letters.length, Math.floor(width / 3)); kept > 2; kept--) {
    const short = `${letters.slice(0, kept >> 1).join("")}…${letters.slice((kept >> 1) - kept).join("")}`;
    if (textWidth(short) <= width) return short;
  }
  return "";
}
