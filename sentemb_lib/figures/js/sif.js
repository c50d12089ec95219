// SIF on two typed sentences. The direction u was fitted beforehand for each value of a.

import { add, combine, cosine, dot, unpack } from "./maths.js";
import { fixed, html, mount, reader, row, slider, status } from "./controls.js";
import { textBox, tint, toggle, words } from "./controls.js";

export function render({ model, el }) {
  const data = model.get("data");
  const [E, read] = [unpack(data.table), reader(data.words)];
  const boxes = ["First sentence", "Second sentence"].map((name, i) => textBox(name, data.texts[i]));
  const shown = boxes.map(() => html("div"));
  const a = slider("a", 0, data.a.length - 1, 1, data.start);
  const [removal, result] = [toggle("Remove the common direction"), status()];

  mount(el, [boxes[0], shown[0], boxes[1], shown[1], row(a, removal), result], () => {
    const [value, u] = [data.a[a.input.value], data.u[a.input.value]];
    a.say(String(Number(value.toPrecision(1))));
    const sides = boxes.map((box, i) => {
      const text = read(box.input.value);
      const rows = text.ids.map((id) => E[id]);
      const weights = text.ids.map((id) => value / (value + data.p[id]));
      const v = combine(weights, rows, u.length); // 1 / |s| would change no cosine
      if (removal.input.checked) add(v, -dot(u, v), u);
      const largest = Math.max(...weights); // a cosine depends only on the weights' proportions
      const look = (t) => ({
        style: `background:${tint(weights[t] / largest)}`,
        below: weights[t] < 0.01 ? weights[t].toPrecision(1) : fixed(weights[t]),
      });
      shown[i].replaceChildren(words(text, look), html("p", { class: "note" }, text.note));
      return { v, weights, plain: combine(rows.map(() => 1), rows, u.length) };
    });
    const [sif, average] = ["v", "plain"].map((key) => cosine(sides[0][key], sides[1][key]));
    result.replaceChildren(
      ...["Cosine under SIF: ", html("b", {}, fixed(sif))],
      ...[". Under the plain average: ", html("b", {}, fixed(average)), "."],
    );
    return { sif, average, weights: sides.map((side) => side.weights) };
  });
}
