// Starts MathJax from the site's own copy, and has it break each equation again when its room changes.
// It is loaded part by part, since its ready-made bundles speak from a worker, which file:// forbids.

window.MathJax = {
  loader: {
    load: ["input/tex", "[tex]/html", "output/chtml", "a11y/assistive-mml"], // the last is for screen readers
    paths: { fonts: "[mathjax]" },
  },
  tex: { packages: { "[+]": ["html"] } }, // for \class
  output: {
    font: "mathjax-tex",
    fontPath: "[mathjax]/font",
    displayOverflow: "linebreak",
  },
  options: { processHtmlClass: "math|output_area" },
  startup: {
    ready() {
      const { LinebreakVisitor } = MathJax._.output.common.LinebreakVisitor;
      MathJax.config.chtml.linebreaks = { lineleading: 0.35, LinebreakVisitor: sentembBreaker(LinebreakVisitor) };
      delete MathJax.config.options.menuOptions; // there is no menu
      MathJax.startup.defaultReady();
    },
  },
};

/** Return the wide spaces that stand between two parts of a row. */
function sentembQuads(row) {
  return row.childNodes.flatMap((part, i) => {
    if (["mstyle", "inferredMrow"].includes(part.node.kind)) return sentembQuads(part);
    return i > 1 && part.node.isKind("mspace") && part.getBBox().w >= 1 ? [part] : [];
  });
}

/** MathJax's line breaker, which is called for each row that is too wide, with three rules more. */
const sentembBreaker = (Breaker) =>
  class extends Breaker {
    breakToWidth(row, width) {
      // A fraction stays whole.
      if (row.parent.node.isKind("mfrac")) return;

      // In `aligned`, a short left side stays whole, and the right side has the rest of the room.
      const table = row.parent.node.isKind("mtd") && row.parent.parent.parent;
      if (table?.numCols === 2 && table.node.attributes.get("columnalign") === "right left") {
        const [left, room] = [table.getTableData().W[0], table.containerWidth];
        if (left < room / 2) width = row.parent === row.parent.parent.getChild(0) ? left : room - left;
      }

      // Statements that \quad or \qquad sets side by side each get a line.
      if (row.getBBox().w <= width) return;
      for (const space of sentembQuads(row)) {
        space.setBreakStyle("before");
        space.invalidateBBox();
      }
      super.breakToWidth(row, width);
    }
  };

/** Set again each equation in these elements that no longer fits, or was broken for another width. */
function sentembFit(elements) {
  const page = MathJax.startup.document;
  const equations = page.getMathItemsWithin(elements).filter(({ display }) => display);
  const sizes = equations.map(({ typesetRoot }) => [typesetRoot.clientWidth, typesetRoot.firstChild.offsetWidth]);
  equations.forEach((equation, i) => {
    const [room, width] = sizes[i];
    const isWhole = width <= room && !equation.typesetRoot.querySelector("mjx-linestack");
    if (!room || isWhole || Math.abs(room - equation.metrics.containerWidth) < 2) return;
    equation.metrics.containerWidth = room;
    equation.rerender(page);
  });
  dispatchEvent(new Event("equations-fitted"));
}

/** A browser would let the comma or full stop after a formula begin a line. */
addEventListener("DOMContentLoaded", () => {
  for (const formula of document.querySelectorAll("span.math")) {
    const after = formula.nextSibling;
    const marks = after instanceof Text && after.data.match(/^[.,;:?)]+/);
    if (!marks) continue;
    const glued = sentembMake("span", { className: "glued" });
    after.splitText(marks[0].length);
    formula.before(glued);
    glued.append(formula, after);
  }
});

/** Resolves once the page's formulas are set. */
window.sentembMaths = (async () => {
  const script = Object.assign(document.createElement("script"), { src: new URL("mathjax/startup.js", document.currentScript.src) });
  await new Promise((resolve) => document.head.appendChild(script).addEventListener("load", resolve));
  await MathJax.startup.promise;
  sentembFit([document.body]);

  // A closed box's equations have no width, so opening it is a change of width too.
  const widths = new ResizeObserver((changes) => {
    requestAnimationFrame(() => sentembFit(changes.map(({ target }) => target)));
  });
  for (const equation of document.querySelectorAll("div.math")) widths.observe(equation);

  // The browser wraps an inline formula. Only one that it cannot wrap may scroll, and so take focus.
  const inline = new ResizeObserver((changes) => {
    const isWide = ({ target }) => target.querySelector("mjx-math")?.offsetWidth > target.clientWidth + 2;
    changes.map(isWide).forEach((wide, i) => changes[i].target.classList.toggle("too-wide", wide));
    dispatchEvent(new Event("equations-fitted"));
  });
  for (const formula of document.querySelectorAll("span.math")) inline.observe(formula);
})();
