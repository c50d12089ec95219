// What every page needs: its data files, its links, its drawers, and signs on whatever scrolls.

const sentembRoot = new URL("../", document.currentScript.src);
window.sentembData = {};

/** Resolve to the JSON that build/data_files.py wrote under a name. */
function sentembLoad(name) {
  return (sentembLoad[name] ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = new URL(`_static/data/${name}.js`, sentembRoot);
    script.onload = () => resolve(sentembData[name]);
    script.onerror = () => {
      delete sentembLoad[name];
      reject(new Error(`${script.src} could not be loaded.`));
    };
    document.head.append(script);
  }));
}

function sentembMake(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Have the browser download some text as a file. */
function sentembSave(name, text, type) {
  sentembMake("a", { href: URL.createObjectURL(new Blob([text], { type })), download: name }).click();
}

(() => {
  const SCROLLERS = "article :is(pre, .text_html, .pst-scrollable-table-container, .math > mjx-container, .math.too-wide, .math.scrolls)";

  /** Whatever scrolls sideways fades at the edge that has more, and is reachable by keyboard. */
  function markScroller(box) {
    const [hidden, gone] = [box.scrollWidth - box.clientWidth, box.scrollLeft];
    const scrolls = hidden > 1 && box.clientWidth > 0 && /auto|scroll/.test(getComputedStyle(box).overflowX);
    box.classList.toggle("scrolls", scrolls);
    box.classList.toggle("has-more", scrolls && gone < hidden - 1);
    if (scrolls) box.tabIndex = 0;
    const key = scrolls && box.querySelector("tbody tr > :first-child");
    box.classList.toggle("keyed", Boolean(key) && key.offsetWidth < 0.55 * box.clientWidth);
  }

  const markScrollers = () => document.querySelectorAll(SCROLLERS).forEach(markScroller);
  addEventListener("scroll", ({ target }) => target.matches?.(SCROLLERS) && markScroller(target), true);
  for (const change of ["resize", "toggle", "equations-fitted"]) addEventListener(change, markScrollers, true);

  /** Equations, plots and figures arrive after the text. Keep a link's place in view meanwhile. */
  function holdPlace() {
    const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
    if (!target || performance.getEntriesByType("navigation")[0]?.type !== "navigate") return;
    for (let box = target; (box = box.parentElement.closest("details")); ) box.open = true;
    target.closest(".toggle-hidden")?.querySelector(".toggle-button")?.click();
    const keep = new ResizeObserver(() => {
      const mark = target.querySelector("mark.found");
      const far = mark && mark.getBoundingClientRect().top - target.getBoundingClientRect().top > innerHeight / 2;
      (far ? mark : target).scrollIntoView({ behavior: "instant", block: far ? "center" : "start" });
    });
    keep.observe(document.querySelector("article"));
    for (const move of ["wheel", "pointerdown", "keydown", "hashchange"]) {
      addEventListener(move, () => keep.disconnect(), { once: true, capture: true, passive: true });
    }
    const done = () => setTimeout(() => keep.disconnect(), 1000);
    addEventListener("load", () => Promise.resolve(window.sentembMaths).then(done));
  }

  /** The theme's drawers close only on Escape, or on a press beside them. */
  function closeDrawers() {
    for (const drawer of document.querySelectorAll("dialog[id$='-sidebar-modal']")) {
      drawer.addEventListener("click", ({ target }) => target.closest("a[href], .close-drawer") && drawer.close());
      const sidebar = document.getElementById(drawer.id.replace("-modal", ""));
      sidebar?.insertAdjacentHTML("afterbegin", '<button type="button" class="close-drawer">Close ✕</button>');
    }
  }

  /** The theme opens the contents at their top, or wherever they were left on another page. */
  function showCurrentPage() {
    const link = document.querySelector(".bd-docs-nav a.current");
    if (!link?.offsetParent) return;
    const contents = link.closest(".bd-sidebar-primary");
    const [place, frame] = [link.getBoundingClientRect(), contents.getBoundingClientRect()];
    const isInView = place.top >= frame.top && place.bottom <= Math.min(frame.bottom, innerHeight);
    if (!isInView) contents.scrollTop += place.top - frame.top - contents.clientHeight / 3;
  }

  /** From file://, a browser ignores `download`, and would show the notebook's JSON instead. */
  async function download(event) {
    const link = event.target.closest(".lesson-line a[download]");
    if (!link || location.protocol !== "file:" || !link.pathname.endsWith(".ipynb")) return;
    event.preventDefault();
    const name = decodeURIComponent(link.pathname.split("/").at(-1));
    sentembSave(name, await sentembLoad(`notebooks/${name}`), "application/x-ipynb+json");
  }

  /** Open or fold all the code that only sets up or draws. */
  function toggleCode({ target }) {
    if (!target.matches(".all-code")) return;
    const open = target.classList.toggle("on");
    for (const code of document.querySelectorAll("details.hide")) code.open = open;
    target.textContent = open ? "Fold the code again" : "Show all code";
  }

  addEventListener("click", toggleCode);
  addEventListener("click", download);
  addEventListener("DOMContentLoaded", () => {
    holdPlace();
    closeDrawers();
    const drawer = document.getElementById("pst-primary-sidebar-modal");
    if (drawer) new MutationObserver(showCurrentPage).observe(drawer, { attributeFilter: ["open"] });
    // The bibliography says that it is a list, but does not mark its entries as the items.
    for (const entry of document.querySelectorAll(".citation-list > .citation")) entry.role = "listitem";
  });
  addEventListener("load", markScrollers);
  addEventListener("load", showCurrentPage);
})();
