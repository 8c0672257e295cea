// Making and finding elements. Users' text only ever becomes a text node or an attribute's value.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

const html = (tag, attributes, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const NUMBERS = new Intl.NumberFormat("en");
const plural = (count, noun) => `${NUMBERS.format(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => `${Math.round(100 * share)}%`;
const leading = (some, total) => `${NUMBERS.format(some)} of ${NUMBERS.format(total)}`;

const HUES = new Map(DATA.hues);
const tint = (type) => `hsl(${HUES.get(type) ?? 212},75%,90%)`;

function goTo(element, block = "start") {
  element.scrollIntoView({ block, inline: "nearest" });
  element.focus({ preventScroll: true });
}
