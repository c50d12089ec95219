// Several hops on the reader's opinions, each of which follows the marker word of its aspect.

import { classify, DARKEST, open } from "./attention.js";
import { penalty, range, sigmoid, sum, unpack } from "./maths.js";
import { button, choice, fixed, html, mount, reader, row, status } from "./controls.js";
import { textBox, tint, words } from "./controls.js";

const MOST_NAMED = 8;

/** A table of numbers from 0 to 1, shaded, with one row for each hop. */
function grid(title, columns, rows) {
  const head = html("tr", {}, html("td"), columns.map((x) => html("th", { scope: "col" }, x)));
  const cell = (x) => html("td", { style: `background:${tint(x)}` }, fixed(x));
  const line = (cells, i) =>
    html("tr", {}, html("th", { scope: "row" }, `hop ${i + 1}`), cells.map(cell));
  const body = html("tbody", {}, head, rows.map(line));
  return html("table", { class: "shares" }, html("caption", {}, title), body);
}

/** Say which words were left out, and what else the reader should know about their texts. */
function notes(opinions, markers) {
  const tokens = opinions.flatMap((opinion) => opinion.tokens);
  const unknown = [...new Set(tokens.filter(({ id }) => id === undefined).map(({ word }) => word))];
  const named = unknown.slice(0, MOST_NAMED).join(", ") + (unknown.length > MOST_NAMED ? ", …" : "");
  const each = opinions.flatMap(({ ids, cut }, k) => [
    !ids.length && `Type some common English words for ${markers[k]}.`,
    cut && `For ${markers[k]}: ${cut}`,
  ]);
  return [
    unknown.length > 0 && `Left out, as outside this page's vocabulary: ${named}.`,
    tokens.some(({ word }) => markers.includes(word)) &&
      "A marker word inside an opinion looks like the start of another.",
    ...each,
  ].filter(Boolean);
}

export function render({ model, el }) {
  const data = model.get("data");
  const { markers } = data;
  const [read, table, models] = [reader(data.words), unpack(data.table), data.models.map(open)];
  const boxes = markers.map((marker, k) => textBox(`Your opinion of ${marker}`, data.opinions[k]));
  const which = choice("Model", data.names);
  which.input.selectedIndex = models.length - 1;
  let order = range(markers.length);
  const rotate = button("Change the order", () => {
    order = [...order.slice(1), order[0]];
    refresh();
  });
  const [result, shown] = [status(), html("div")];

  const refresh = mount(el, [...boxes, row(which, rotate), result, shown], () => {
    const opinions = boxes.map((box) => {
      const opinion = read(box.input.value);
      return { ...opinion, cut: opinion.note.match(/^Only the first[^.]*\./)?.[0] };
    });
    const tokens = order.flatMap((k) =>
      [{ ...read(markers[k]).tokens[0], marker: true }, ...opinions[k].tokens].map((token) => ({
        ...token,
        aspect: k,
      })),
    );
    const known = tokens.filter(({ id }) => id !== undefined);
    const X = known.map(({ id }) => table[id]);
    const { A, logits } = classify(X, models[which.input.selectedIndex]);
    const chances = logits.map(sigmoid);
    const shares = A.map((a) => markers.map((_, k) => sum(a.filter((_, t) => known[t].aspect === k))));
    const { G, focus, overlap } = penalty(A);

    const verdict = (p, k) => {
      const said = `${p > 0.5 ? "positive" : "negative"}, ${fixed(100 * Math.max(p, 1 - p), 0)}%`;
      return [`${markers[k]}: `, html("b", {}, opinions[k].ids.length ? said : "no opinion"), ". "];
    };
    result.replaceChildren(...chances.flatMap(verdict), notes(opinions, markers).join(" "));
    const line = (a, i) => {
      const look = (t) => ({
        class: Boolean(known[t].marker) && "marker",
        style: `background:${tint(a[t] / DARKEST)}`,
        title: fixed(a[t], 3),
      });
      return [html("b", {}, `hop ${i + 1}`), words({ tokens }, look)];
    };
    const hops = A.map((_, i) => `hop ${i + 1}`);
    shown.replaceChildren(
      html("div", { class: "hops" }, A.flatMap(line)),
      html(
        "div",
        { class: "columns" },
        grid("Share of attention on each aspect", markers, shares),
        grid(`AAᵀ, with P = ${fixed(focus + overlap)}`, hops, G),
      ),
    );
    return { A, chances, shares, P: focus + overlap, words: known.map(({ word }) => word) };
  });
}
