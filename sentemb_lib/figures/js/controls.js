// The parts that every figure is built from. A reader's text only ever becomes a text node.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value !== undefined) node.setAttribute(name, value);
  }
  node.append(...children.flat());
  return node;
}

export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const fixed = (x, digits = 2) =>
  x.toFixed(digits).replace(/^-(?=[0.]+$)/, "").replace("-", "−");

/** Lay out a figure, and call `update` now and after every input. It returns what it computed. */
export function mount(el, parts, update) {
  const root = html("div", { class: "live-app", "data-lm-suppress-shortcuts": "true" }, parts);
  const refresh = () => (root.result = update());
  root.addEventListener("input", refresh);
  root.addEventListener("keydown", (event) => {
    if (event.key.startsWith("Arrow")) event.stopPropagation(); // or the site turns the page
  });
  el.append(root);
  refresh();
  return refresh;
}

const labelled = (input, ...children) => Object.assign(html("label", {}, children), { input });

export function textBox(label, value) {
  const input = html("textarea", { rows: 2, spellcheck: "false", "aria-label": label }, value);
  return labelled(input, html("span", {}, label), input);
}

/** A slider. Its `say` method shows the value in words. */
export function slider(label, min, max, step, value) {
  const input = html("input", { type: "range", min, max, step, value, "aria-label": label });
  const shown = html("b");
  const say = (text) => {
    shown.textContent = text;
    input.setAttribute("aria-valuetext", text);
  };
  return Object.assign(labelled(input, html("span", {}, `${label}: `, shown), input), { say });
}

export function toggle(label) {
  const input = html("input", { type: "checkbox", checked: "" });
  return Object.assign(labelled(input, input, ` ${label}`), { className: "toggle" });
}

export function choice(label, names) {
  const options = names.map((name) => html("option", {}, name));
  const input = html("select", { "aria-label": label }, options);
  return labelled(input, html("span", {}, label), input);
}

export const button = (label, onclick) => html("button", { type: "button", onclick }, label);
export const row = (...children) => html("div", { class: "controls" }, children);
export const status = () => html("p", { role: "status" });

/** A style from the page's colour at 0 to a weight's colour at 1. */
export const tint = (x) =>
  `background:color-mix(in srgb,var(--live-tint) ${(100 * Math.min(x, 1)).toFixed(1)}%,var(--live-paper))`;

/** Where a pointer is, in the coordinates of an SVG picture. */
export const pointIn = (picture, { clientX, clientY }) =>
  new DOMPoint(clientX, clientY).matrixTransform(picture.getScreenCTM().inverse());

/** Each of `entries` is a name and its colour. */
export function legend(entries) {
  const key = ([name, colour]) => html("span", {}, html("i", { style: `background:${colour}` }), name);
  return html("div", { class: "legend" }, entries.map(key));
}
