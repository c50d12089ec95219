// Show what the reader has done: in the contents, at the end of a lesson, and on the landing page.
// extension/outline.py lists the pages. One that has `tasks` is for practice, and the rest are lessons.

(() => {
  const REST = 200; // milliseconds without scrolling, after which the reader has seen what is in view
  const isLesson = (page) => !page.tasks;
  const recordNames = (page) => page.tasks ?? [`read:${page.name}`];
  const records = (page) => recordNames(page).map(sentembProgress.get);
  const isDone = (record) => record.read === true || "passed" in record;
  const isBegun = (record) => isDone(record) || "code" in record;
  const isFinished = (page) => records(page).every(isDone);
  const address = (page) => new URL(page.address, sentembRoot);

  function count(pages) {
    const found = pages.flatMap(records);
    return { done: found.filter(isDone).length, total: found.length };
  }

  /** Return phrases such as "2 of 5 lessons read" and "1 of 5 tasks solved", but none for a zero. */
  function summary(pages) {
    const lessons = count(pages.filter(isLesson));
    const tasks = count(pages.filter((page) => !isLesson(page)));
    const unit = lessons.total === 1 ? "lesson" : "lessons";
    const parts = [];
    if (lessons.done) parts.push(`${lessons.done} of ${lessons.total} ${unit} read`);
    if (tasks.done) parts.push(`${tasks.done} of ${tasks.total} tasks solved`);
    return parts;
  }

  /** A finished page gets a tick. A practice page gets its count, and so does a folded chapter. */
  function markContents(pages) {
    const byAddress = new Map(pages.map((page) => [address(page).href, page]));
    const here = pages.find(isHere);
    const pageOf = (link) => (link.getAttribute("href") === "#" ? here : byAddress.get(link.href));
    for (const link of document.querySelectorAll(".bd-docs-nav li > a")) {
      const page = pageOf(link);
      if (!page) continue;
      const within = [...link.parentNode.querySelectorAll("a")].map(pageOf).filter(Boolean);
      const label = isLesson(page) ? "(read)" : "(finished)";
      const tick = sentembMake("span", { className: "progress-tick", role: "img", ariaLabel: label });
      const line = sentembMake("span", { className: "progress-count" });
      link.append(tick, line);
      sentembProgress.watch(() => {
        tick.hidden = !isFinished(page);
        line.textContent = isLesson(page) && within.length === 1 ? "" : summary(within).join(",\n");
      });
    }
  }

  function isHere(page) {
    return page.address === `${DOCUMENTATION_OPTIONS.pagename}.html`;
  }

  /** Call a function when the reader rests at the end, having rested in most quarters of the page. */
  function whenRead(article, then) {
    const seen = new Set();
    let timer;
    function look() {
      if (document.hidden) return;
      const { top, height, bottom } = article.getBoundingClientRect();
      for (const quarter of [0, 1, 2, 3]) {
        const start = top + (quarter * height) / 4;
        if (start < innerHeight && start + height / 4 > 0) seen.add(quarter);
      }
      if (seen.size >= 3 && bottom <= innerHeight) then();
    }
    function wait() {
      clearTimeout(timer);
      timer = setTimeout(look, REST);
    }
    addEventListener("scroll", wait, { passive: true });
    document.addEventListener("visibilitychange", wait);
    wait();
  }

  function addReadBox(page) {
    const [name] = recordNames(page);
    const box = sentembMake("input", { type: "checkbox" });
    const label = sentembMake("label");
    const warning = sentembMake("span", { className: "progress-warning", role: "status" });
    const line = sentembMake("p", { className: "progress-read" });
    label.append(box, "I have read this lesson");
    line.append(label, warning);
    document.querySelector(".prev-next-area").before(line);
    box.onchange = () => sentembProgress.update(name, { read: box.checked });
    sentembProgress.watch(() => {
      box.checked = isFinished(page);
      warning.textContent = sentembProgress.warning();
    });
    whenRead(document.querySelector("article"), () => {
      const isDecided = "read" in sentembProgress.get(name); // so that an unmarked lesson stays so
      if (!isDecided) sentembProgress.update(name, { read: true });
    });
  }

  /** Return the first unfinished page from the one last worked on. A side trip moves nobody on. */
  function nextPage(pages) {
    const road = pages.filter((page) => !page.background);
    let [start, latest] = [0, 0];
    for (const [place, page] of road.entries()) {
      for (const record of records(page).filter(isBegun)) {
        const at = record.at ?? 0; // the second edition kept no time, so the furthest page wins
        if (at >= latest) [start, latest] = [place, at];
      }
    }
    return [...road.slice(start), ...pages].find((page) => !isFinished(page));
  }

  function offerToContinue(start, pages) {
    const link = start.querySelector("a");
    const first = { href: link.href, text: link.textContent };
    const line = sentembMake("p", { className: "progress-summary" });
    start.append(line);
    sentembProgress.watch(() => {
      const hasBegun = pages.flatMap(records).some(isBegun);
      const next = hasBegun && nextPage(pages);
      const done = summary(pages).join(", ");
      link.href = next ? address(next) : first.href;
      link.textContent = next ? `Continue: ${next.title}` : first.text;
      line.textContent = done && `${done}.`;
    });
  }

  addEventListener("DOMContentLoaded", async () => {
    for (const place of document.querySelectorAll(".progress-tools:not(:has(button))")) sentembProgressTools(place);
    const pages = await sentembLoad("outline");
    const [here, start] = [pages.find(isHere), document.querySelector("div.start:has(a)")];
    markContents(pages);
    if (here && isLesson(here)) addReadBox(here);
    if (start) offerToContinue(start, pages);
  });
})();
