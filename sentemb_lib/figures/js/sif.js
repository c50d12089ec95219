// SIF on two typed sentences. The direction u was fitted beforehand for each value of a.

import { add, combine, cosine, dot, sum } from "./maths.js";
import { fixed, html, mount, row, slider, status, textBox, tint, toggle } from "./controls.js";
import { lexicon, reader, words } from "./reading.js";

export function render(data, el) {
  const [read, total] = [reader(lexicon(data)), sum(data.counts.n)];
  const p = new Map(data.counts.words.split(" ").map((word, i) => [word, data.counts.n[i] / total]));
  const boxes = ["First sentence", "Second sentence"].map((name, i) => textBox(name, data.texts[i]));
  const shown = boxes.map(() => html("div"));
  const a = slider("a", 0, data.a.length - 1, 1, data.start);
  const [removal, result] = [toggle("Remove the common direction"), status()];

  mount(el, [boxes[0], shown[0], boxes[1], shown[1], result, row(a, removal)], () => {
    const [value, u] = [data.a[a.input.value], data.u[a.input.value]];
    a.say(String(Number(value.toPrecision(1))));
    const sides = boxes.map((box, i) => {
      const text = read(box.input.value);
      const rows = text.known.map(({ x }) => x);
      const weights = text.known.map(({ word }) => value / (value + (p.get(word) ?? 0)));
      const v = combine(weights, rows, u.length); // 1 / |s| would change no cosine
      if (removal.input.checked) add(v, -dot(u, v), u);
      const largest = Math.max(...weights); // a cosine depends only on the weights' proportions
      const look = (t) => ({
        style: tint(weights[t] / largest),
        below: weights[t] < 0.01 ? weights[t].toPrecision(1) : fixed(weights[t]),
      });
      shown[i].replaceChildren(words(text, look), html("p", { class: "note" }, text.note));
      return { v, weights, sure: text.sure, plain: combine(rows.map(() => 1), rows, u.length) };
    });
    if (!sides.every((side) => side.sure)) {
      result.textContent = "There is no cosine until the model can read both sentences.";
      return {};
    }
    const [sif, average] = ["v", "plain"].map((key) => cosine(sides[0][key], sides[1][key]));
    result.replaceChildren(
      html("span", { class: "answer" }, "Cosine under SIF: ", html("b", {}, fixed(sif))),
      html("span", { class: "note" }, " Under the plain average: ", html("b", {}, fixed(average))),
    );
    return { sif, average, weights: sides.map((side) => side.weights) };
  });
}
