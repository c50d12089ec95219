// A link to a term, an equation or a cited work shows what is there: on hover, on focus, or on a tap.

addEventListener("DOMContentLoaded", async () => {
  const { at, named, paragraph, typeset } = sentembPassages;
  const [WAIT, MARGIN] = [200, 8]; // milliseconds, and pixels
  if (!HTMLElement.prototype.showPopover) return;
  const glossary = await sentembLoad("glossary");
  const box = document.body.appendChild(sentembMake("div", { id: "preview", className: "bd-content", popover: "auto", role: "note" }));
  let shown, timer, pointer;

  const onward = (href, words) => sentembMake("a", { className: "onward", href }, `${words} →`);
  const withoutQuery = (url) => url.pathname + url.hash;

  /** Terms may share the paragraph that defines them. The link's words then choose among them. */
  function entriesOf(link) {
    if (link.pathname.endsWith("/glossary.html")) return named(glossary, link.textContent);
    const entries = glossary.filter(({ target }) => link.hash && withoutQuery(new URL(target, sentembRoot)) === withoutQuery(link));
    const chosen = named(entries, link.textContent);
    return chosen.length ? chosen : entries;
  }

  async function term(link) {
    const { page } = await at(link.href);
    const entries = entriesOf(link).flatMap(({ term, text }) => [sentembMake("strong", {}, term), paragraph(text)]);
    return [...entries, onward(link.href, page.title)];
  }

  async function equation(link) {
    const { page, passage } = await at(link.href);
    const tex = passage.text.includes("\\\\") ? `\\begin{split}${passage.text}\\end{split}` : passage.text; // as Sphinx does
    return [sentembMake("div", { className: "math" }, `\\[${tex}\\]`), onward(link.href, `${link.textContent} in “${page.title}”`)];
  }

  async function citation(link) {
    const { passage } = await at(link.href);
    const [reference, address] = passage.text.split(/ URL: (https:\S+?)[.,]?(?: |$)/);
    return [paragraph(reference), onward(address ?? link.href, address ? "Read it" : "Bibliography")];
  }

  /** Return the function that gives a link's preview, if it has one. */
  function contentOf(link) {
    if (link.hash.startsWith("#equation-")) return equation;
    if (link.hash && link.pathname.endsWith("/bibliography.html")) return citation;
    const isInGlossary = location.pathname.endsWith("/glossary.html"); // beside the definition itself
    return !isInGlossary && entriesOf(link).length ? term : undefined;
  }

  /** Put the box under the link, or over it if there is no room, and within the screen. */
  function place(link) {
    box.style.left = 0; // where it cannot widen the page that is being measured
    const { left, top, bottom } = link.getBoundingClientRect();
    const furthest = document.documentElement.clientWidth - box.offsetWidth - MARGIN;
    const isOver = bottom + box.offsetHeight + MARGIN > innerHeight && top > innerHeight - bottom;
    box.style.left = `${scrollX + Math.max(MARGIN, Math.min(left, furthest))}px`;
    box.style.top = `${scrollY + (isOver ? top - box.offsetHeight - MARGIN / 2 : bottom + MARGIN / 2)}px`;
  }

  async function show(link) {
    clearTimeout(timer);
    if (link === shown) return;
    hide();
    shown = link;
    const content = await contentOf(link)(link);
    if (link !== shown) return;
    window.MathJax?.typesetClear?.([box]);
    box.replaceChildren(...content);
    box.style = "visibility: hidden"; // MathJax needs its width, and placing it needs its height
    box.showPopover();
    await typeset(box);
    if (link !== shown) return;
    place(link);
    box.style.visibility = "";
    link.setAttribute("aria-describedby", box.id);
  }

  function forget() {
    shown?.removeAttribute("aria-describedby");
    shown = undefined;
  }

  function hide() {
    forget();
    box.togglePopover(false);
  }

  function soon(action) {
    clearTimeout(timer);
    timer = setTimeout(action, WAIT);
  }

  const onMouse = (element, type, action) => element.addEventListener(type, (event) => event.pointerType === "mouse" && action());
  box.addEventListener("beforetoggle", ({ newState }) => newState === "closed" && forget()); // by a press outside
  box.addEventListener("click", ({ target }) => target.closest("a") && hide());
  onMouse(box, "pointerenter", () => clearTimeout(timer));
  onMouse(box, "pointerleave", () => soon(hide));
  addEventListener("resize", () => shown && place(shown));
  addEventListener("pointerdown", ({ pointerType }) => (pointer = pointerType), true);
  addEventListener("keydown", ({ key }) => {
    pointer = undefined;
    if (key === "Escape") hide(); // Sphinx's own listener keeps it from the popover
  });

  const links = [...document.querySelectorAll("article a.reference.internal:not(.toctree-wrapper *)")];
  for (const link of links.filter(contentOf)) {
    link.classList.add("previewed");
    onMouse(link, "pointerenter", () => soon(() => show(link)));
    onMouse(link, "pointerleave", () => soon(hide));
    link.addEventListener("focus", () => link.matches(":focus-visible") && show(link));
    link.addEventListener("blur", () => !pointer && hide()); // a press in the box must not close it
    link.addEventListener("click", (event) => {
      clearTimeout(timer);
      if (!pointer || pointer === "mouse") return hide();
      event.preventDefault();
      show(link);
    });
  }
});
