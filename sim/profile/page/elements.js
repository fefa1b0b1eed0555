// The data, and ways to make elements and write numbers. Strings only ever become text nodes, never markup.

const profile = JSON.parse(document.getElementById("data").textContent);
const chip = profile.chip;

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat(Infinity)) element.append(child);
  return element;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function show(id, ...children) {
  const element = document.getElementById(id);
  element.replaceChildren();
  filled(element, {}, children);
}

// A tally leaves out what is 0.
const countsOf = (tally) => new Proxy(tally.counters, { get: (counters, name) => counters[name] ?? 0 });

const sum = (values) => values.reduce((total, value) => total + value, 0);
const ratio = (part, whole) => (whole > 0 ? part / whole : 0);
const percent = (share, places = 0) => `${(100 * share).toFixed(places)}%`;
const threeDigits = (value) => Number(value.toPrecision(3)).toLocaleString("en-US", { maximumFractionDigits: 6 });
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

function scaled(value, step, units) {
  let unit = 0;
  for (; unit < units.length - 1 && value >= step; unit++) value /= step;
  return `${threeDigits(value)} ${units[unit]}`;
}

const withPrefix = (value, unit = "") => scaled(value, 1000, ["", "k", "M", "G", "T", "P"].map((p) => p + unit)).trim();
const inBytes = (bytes) => scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
const brief = (count) => (count < 1e6 ? count.toLocaleString("en-US") : withPrefix(count));
