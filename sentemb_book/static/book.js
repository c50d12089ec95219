// Whatever scrolls sideways must be reachable by keyboard. What scrolls depends on the width.
function markScrollers() {
  for (const box of document.querySelectorAll("article :is(pre, .text_html, .math, mjx-container)")) {
    if (box.scrollWidth > box.clientWidth) box.tabIndex = 0;
  }
}

addEventListener("resize", markScrollers);
addEventListener("load", async () => {
  // The bibliography says that it is a list, but does not mark its entries as the items.
  for (const entry of document.querySelectorAll(".citation-list > .citation")) {
    entry.setAttribute("role", "listitem");
  }
  await window.MathJax?.startup?.promise;
  markScrollers();
});

// A link into a chapter may name a place that is on another of its pages.
function followMoved() {
  const anchor = location.hash.slice(1);
  const moved = JSON.parse(document.getElementById("moved")?.textContent ?? "{}");
  if (Object.hasOwn(moved, anchor) && !document.getElementById(anchor)) location.replace(moved[anchor]);
}

addEventListener("DOMContentLoaded", followMoved);
addEventListener("hashchange", followMoved);
