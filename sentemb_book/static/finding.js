// The site's search: the glossary's definition first, then each page's best passage, lessons first.
// The passage's words are marked on arrival.

(() => {
  const { at, likeness, named, namesOf, paragraph, pieces, stem, typeset, words } = sentembPassages;
  const WORD = /([\p{L}\p{N}_]+)/u;
  const QUESTION = /^\s*(what (is|are)|define) +((an?|the) +)?/i;
  const EXCERPT = 40; // words

  const prose = (text) => pieces(text).filter((_, i) => i % 2 === 0).join(" ");

  /** Return a text as nodes, with each word that has one of these stems marked. */
  function marked(text, stems) {
    const isFound = (word) => words(word).some((plain) => stems.includes(stem(plain)));
    return text.split(WORD).map((part, i) => (i % 2 && isFound(part) ? sentembMake("mark", { className: "found" }, part) : part));
  }

  /** Return the share of the stems that a text has. "Fine-tuning" also counts as one word. */
  function share(text, stems) {
    const joined = (text.match(/\w+(-\w+)+/g) ?? []).map((word) => words(word).join(""));
    const has = new Set([...words(prose(text)), ...joined].map(stem));
    return stems.filter((wanted) => has.has(wanted)).length / stems.length;
  }

  /** A label may be on a section. The definition is where the term is bold, or else first used. */
  async function definition(entry) {
    const { page, passage } = await at(entry.target);
    const onward = page.passages.slice(page.passages.indexOf(passage));
    const end = onward.findIndex(({ kind }, i) => i > 0 && kind === "heading");
    const section = end < 0 || passage === page.passages[0] ? onward : onward.slice(0, end);
    const names = namesOf(entry);
    const isBold = ({ bold }) => bold.map(words).some((phrase) => names.some((name) => likeness(name, phrase) || likeness(phrase, name)));
    const isUsed = ({ text }) => names.some((name) => share(text, name.map(stem)) === 1);
    const paragraphs = section.filter(({ kind }) => kind === "prose");
    const place = passage.kind === "prose" ? passage : (paragraphs.find(isBold) ?? paragraphs.find(isUsed) ?? paragraphs[0] ?? passage);
    const address = `${entry.target.split("#")[0]}#${place.ids[0]}`;
    return { address, title: entry.term, where: `Defined in “${page.title}”`, text: entry.text, isDefinition: true };
  }

  /** Return a page's best passage, if the page has every word. Code counts after all prose. */
  function hit(name, rank, { title, passages }, stems) {
    const searched = passages.filter(({ kind }) => kind !== "equation");
    if (share(searched.map(({ text }) => text).join(" "), stems) < 1) return [];
    const shares = searched.map(({ text }) => share(text, stems));
    const scores = searched.map(({ kind, bold }, i) => {
      if (kind === "code") return shares[i] - 0.1;
      return shares[i] + (kind === "heading" ? 0.1 : 0.2 * share(bold.join(" "), stems));
    });
    const top = Math.max(...scores);
    const index = scores.indexOf(top);
    const best = searched[index];
    const heading = searched.slice(0, index + 1).findLast(({ kind }) => kind === "heading");
    const isTerm = best.kind === "heading" || best.text.length < 40; // what follows it says more
    const next = isTerm && searched.slice(index + 1).find(({ kind }) => kind === "prose");
    return {
      address: `${name}.html#${best.ids[0]}`,
      title,
      where: heading === searched[0] || heading === best ? "" : heading.text,
      text: next ? `${best.text}: ${next.text}` : best.text,
      order: [rank === 3, shares[index] < 1, best.kind === "code", rank, -share(title, stems), -top, -shares.filter((s) => s === 1).length],
    };
  }

  function excerpt(text, stems) {
    const tokens = text.match(/(\\\(.*?\\\)|\S)+/g); // a formula is never cut
    const first = tokens.findIndex((token) => share(token, stems) > 0);
    const start = first > EXCERPT / 2 ? first - EXCERPT / 4 : 0;
    const kept = tokens.slice(start, start + EXCERPT).join(" ");
    return (start ? "… " : "") + kept + (start + EXCERPT < tokens.length ? " …" : "");
  }

  function item({ address, title, where, text, isDefinition }, stems) {
    const href = new URL(address, sentembRoot);
    href.search = new URLSearchParams({ mark: (isDefinition ? words(title).map(stem) : stems).join(" ") });
    const context = paragraph(isDefinition ? text : excerpt(text, stems), (piece) => marked(piece, stems));
    context.classList.add("context");
    const place = Object.assign(paragraph(where), { className: "where" });
    return sentembMake("li", { className: isDefinition ? "definition" : "" }, sentembMake("a", { href }, title), place, context);
  }

  /** Resolve to the definitions of what a query names. */
  window.sentembDefine = async (query) => Promise.all(named(await sentembLoad("glossary"), query).map(definition));

  async function search(typed) {
    const query = typed.replace(QUESTION, "");
    const telling = words(query).filter((word) => !stopwords.includes(word));
    const stems = (telling.length ? telling : words(query)).map(stem);
    const status = sentembMake("p", { role: "status" }, "Searching …");
    const list = sentembMake("ul", { className: "search" });
    document.getElementById("search-results").replaceChildren(status, list);

    const definitions = await sentembDefine(query);
    list.append(...definitions.map((found) => item(found, stems)));
    const ranks = Object.entries(stems.length ? await sentembLoad("pages") : {});
    const pages = await Promise.all(ranks.map(([name]) => sentembLoad(`passages/${name}`)));
    const hits = ranks.flatMap(([name, rank], i) => hit(name, rank, pages[i], stems));
    hits.sort((a, b) => a.order.map((key, i) => key - b.order[i]).find(Boolean) ?? 0);
    const isNew = ({ address }) => definitions.every((found) => found.address !== address);
    list.append(...hits.filter(isNew).map((found) => item(found, stems)));
    const count = list.children.length;
    status.textContent = count ? `${count} found for “${typed}”` : `Nothing was found for “${typed}”. Try fewer words.`;
    await typeset(list);
  }

  function markArrival() {
    const stems = new URLSearchParams(location.search).get("mark")?.split(" ");
    const target = stems && document.getElementById(decodeURIComponent(location.hash.slice(1)));
    if (!target) return;
    const [walker, texts] = [document.createTreeWalker(target, NodeFilter.SHOW_TEXT), []];
    while (walker.nextNode()) texts.push(walker.currentNode);
    for (const text of texts.filter((text) => !text.parentNode.closest(".math, script, style, textarea, svg"))) {
      const parts = marked(text.data, stems);
      if (parts.some((part) => part instanceof Node)) text.replaceWith(...parts);
    }
  }

  // Sphinx's search page calls this with its query, from a listener that is added after ours.
  document.addEventListener("DOMContentLoaded", () => {
    Search.performSearch = (query) => document.getElementById("search-results") && search(query);
    markArrival();
  });
})();
