// A map of texts. The places are a projection, and the neighbours come from the full vectors.

import { largest, range } from "./maths.js";
import { button, choice, fixed, html, legend, mount, pointIn } from "./controls.js";
import { row, status, svg } from "./controls.js";
import { tokenize } from "./reading.js";

const [WIDTH, HEIGHT] = [330, 220];
const [REACH, SLOP] = [22, 6]; // pixels: how near a dot a press must be, and how far it may slide

/** Return the texts that have the query as whole words, and the others with words that begin so. */
function matching(spaced, query) {
  const wanted = ` ${tokenize(query).join(" ")}`;
  const all = wanted.trim() ? range(spaced.length).filter((i) => spaced[i].includes(wanted)) : [];
  return [true, false].map((whole) => all.filter((i) => spaced[i].includes(`${wanted} `) === whole));
}

export function render(data, el) {
  const { texts, groups, names, colours, encoders, views } = data;
  const which = choice("Encoder", encoders);
  const search = html("input", { type: "search", "aria-label": "Search the texts" });
  const label = `A map of ${texts.length} texts. Search, or follow the neighbours, to read them.`;
  const picture = svg("svg", { class: "map", role: "img", "aria-label": label });
  const dots = groups.map((group) => svg("circle", { fill: colours[group] }));
  const [links, found, reading, list] = [svg("path"), html("div"), status(), html("ol", { class: "neighbours" })];
  const spaced = texts.map((text) => ` ${tokenize(text).join(" ")} `);
  let [chosen, pinned, zoom, centre, press] = [0, false, 1, [0, 0], null];
  let [query, lit, drawn] = ["", null, 0];
  const view = () => views[which.input.selectedIndex];
  const follow = () => (centre = zoom > 1 ? view().places[chosen] : [0, 0]);

  function pick(i) {
    const byKeyboard = list.contains(document.activeElement);
    [chosen, pinned] = [i, true];
    follow();
    refresh();
    if (byKeyboard) list.querySelector("button")?.focus();
  }

  function scale(factor) {
    [zoom, pinned] = [Math.min(Math.max(zoom * factor, 1), 32), true];
    follow();
    refresh();
  }

  function dotAt(event) {
    const { x, y } = pointIn(picture, event);
    const closeness = view().places.map(([a, b]) => -Math.hypot(a - x, b - y));
    const [nearest] = largest(closeness, 1);
    return -closeness[nearest] * picture.getScreenCTM().a <= REACH ? nearest : undefined;
  }

  picture.append(links, ...dots);
  picture.addEventListener("pointerdown", (event) => {
    press = { grip: pointIn(picture, event), from: [event.clientX, event.clientY], slid: false };
    picture.setPointerCapture(event.pointerId);
  });
  picture.addEventListener("pointermove", (event) => {
    if (press && picture.hasPointerCapture(event.pointerId)) {
      press.slid ||= Math.hypot(event.clientX - press.from[0], event.clientY - press.from[1]) > SLOP;
      if (!press.slid || zoom === 1) return;
      const { x, y } = pointIn(picture, event);
      centre = [centre[0] + press.grip.x - x, centre[1] + press.grip.y - y];
      refresh();
    } else if (!pinned && (dotAt(event) ?? chosen) !== chosen) {
      chosen = dotAt(event);
      refresh();
    }
  });
  picture.addEventListener("pointerup", (event) => {
    if (!press || press.slid) return;
    const dot = dotAt(event); // a press away from every dot lets go of the pinned one
    [chosen, pinned] = [dot ?? chosen, dot !== undefined];
    refresh();
  });
  const controls = row(
    which,
    html("label", {}, html("span", {}, "Search the texts"), search),
    button("Zoom in", () => scale(2)),
    button("Zoom out", () => scale(0.5)),
  );
  const heading = html("p", {}, html("b", {}, "Its nearest neighbours, by cosine"));
  const hint = html("p", { class: "note" });
  // So many colours cannot be told apart, so a menu lights up one group at a time.
  const isMany = names.length > 8;
  const only = choice("Show", ["every group", ...names]);
  const shows = (i) => [0, groups[i] + 1].includes(only.input.selectedIndex);
  const parts = [controls, picture, isMany ? row(only) : legend(data.legend), hint, found, reading, heading, list];
  const brief = (i) => (texts[i].length > 110 ? `${texts[i].slice(0, 110)}…` : texts[i]);
  const link = (i, before = "") => button(before + brief(i), () => pick(i));

  function find() {
    const [whole, begun] = matching(spaced, query);
    const hits = whole.length ? whole : begun;
    lit = query ? new Set(hits) : null;
    if (hits.length) [chosen, pinned] = [hits[0], true];
    const count = `Texts with ${whole.length || !begun.length ? "" : "a word that begins "}“${query}”`;
    const first = html("ul", {}, hits.slice(0, 3).map((i) => html("li", {}, link(i))));
    found.replaceChildren(...(query ? [html("p", {}, `${count}: ${hits.length}`), first] : []));
  }

  const refresh = mount(el, parts, () => {
    const { places, neighbours, cosines } = view();
    if (search.value.trim() !== query || which.input.selectedIndex !== drawn) {
      drawn = which.input.selectedIndex;
      if (query !== (query = search.value.trim())) find();
      follow();
    }
    const [width, height] = [WIDTH / zoom, HEIGHT / zoom];
    picture.setAttribute("viewBox", [centre[0] - width / 2, centre[1] - height / 2, width, height]);
    picture.classList.toggle("zoomed", zoom > 1);
    dots.forEach((dot, i) => {
      const near = i === chosen || neighbours[chosen].includes(i);
      dot.setAttribute("cx", places[i][0]);
      dot.setAttribute("cy", places[i][1]);
      dot.setAttribute("r", (i === chosen ? 4.5 : near ? 3 : 1.9) / zoom);
      dot.setAttribute("class", i === chosen ? "near chosen" : near ? "near" : shows(i) && (!lit || lit.has(i)) ? "" : "faded");
    });
    links.setAttribute("d", neighbours[chosen].map((i) => `M${places[chosen]}L${places[i]}`).join(""));
    hint.textContent = pinned ? "Pinned. Press an empty spot to let go." : "Press a dot to pin it.";
    reading.replaceChildren(html("b", {}, `${names[groups[chosen]]}: `), texts[chosen]);
    const group = (i) => (names.length > 1 ? `${names[groups[i]]}: ` : "");
    const item = (i, k) => html("li", {}, link(i, `${fixed(cosines[chosen][k])}  ${group(i)}`));
    list.replaceChildren(...neighbours[chosen].map(item));
    return { chosen, pinned, zoom, matches: lit?.size ?? texts.length, neighbours: neighbours[chosen] };
  });
}
