// What search and the previews share: the lists that extension/passage_index.py wrote, and which
// glossary entries some words name. `Stemmer` is Sphinx's, which the theme loads.

const sentembPassages = (() => {
  const IRREGULAR = { corpora: "corpus", matrices: "matrix", indices: "index", hypotheses: "hypothesis" };
  const stems = new Map();

  /** Return a text's words in lower case, without possessives, and with -ize spelt as -ise. */
  function words(text) {
    const plain = text.toLowerCase().replace(/['’]s\b/g, "").replace(/(?<=\w\w[iy])z(?=[aei])/g, "s");
    return (plain.match(/[\p{L}\p{N}_]+/gu) ?? []).map((word) => (Object.hasOwn(IRREGULAR, word) ? IRREGULAR[word] : word));
  }

  function stem(word) {
    if (!stems.has(word)) stems.set(word, new Stemmer().stemWord(word));
    return stems.get(word);
  }

  /** Cut a word down to what its singular and its plural share. */
  const numberless = (word) => word.replace(/ies$/, "y").replace(/(?<=..)[es]+$/, "");
  const initials = (list) => list.map((word) => word[0]).join("");

  /** Say how closely some words give a name: 4 is letter for letter, and 0 is not at all. */
  function likeness(typed, name) {
    const same = (form) => form(typed) === form(name);
    if (same((list) => list.join(""))) return 4;
    if (same((list) => numberless(list.join(""))) || same((list) => list.map(numberless).join(""))) return 3;
    if (same((list) => list.map(stem).join(""))) return 2;
    return typed.every((word) => name.map(numberless).includes(numberless(word))) ? 1 : 0;
  }

  /** Whether a word is a name's initials, or what its definition says that it is also called. */
  function abbreviates(word, names, text) {
    const called = (text.match(/(?<=called )[A-Z]{2,}/g) ?? []).flatMap(words);
    const known = [...names.filter((name) => name.length > 1).map(initials), ...called];
    return known.map(numberless).includes(numberless(word));
  }

  /** Whether several words spell out a name, such as LSTM, BiLSTM, DBOW or self-attention. */
  function spellsOut(typed, names, text) {
    const clipped = (letters) => typed.slice(0, -1).map((word) => word.slice(0, letters)).join("") + typed.at(-1);
    const short = [clipped(1), clipped(2), ...(typed.length > 2 ? [initials(typed)] : [])];
    if (names.some((name) => short.includes(name.join("")))) return true;
    const run = (list) => ` ${list.map(numberless).join(" ")} `;
    const isRelated = ([word, ...more]) => !more.length && (word === typed.at(-1) || (word.length < 6 && word[0] === typed[0][0]));
    return run(words(text)).includes(run(typed)) && names.some(isRelated);
  }

  /** A term such as "AdaGrad, Adam" has several names. */
  const namesOf = ({ term }) => [term, ...term.split(/, | and /)].map(words);

  /** Return the entries that a phrase names best. */
  function named(entries, phrase) {
    const typed = words(phrase);
    if (!typed.length) return [];
    const scores = entries.map((entry) => {
      const names = namesOf(entry);
      const isOtherName = typed.length > 1 ? spellsOut(typed, names, entry.text) : abbreviates(typed[0], names, entry.text);
      return Math.max(isOtherName ? 1.5 : 0, ...names.map((name) => likeness(typed, name)));
    });
    return entries.filter((_, i) => scores[i] > 0 && scores[i] === Math.max(...scores));
  }

  /** Resolve to the page at an address, and the passage that its fragment leads to. */
  async function at(address) {
    const url = new URL(address, sentembRoot);
    const name = decodeURIComponent(url.pathname.slice(sentembRoot.pathname.length)).replace(/\.html$/, "");
    const page = await sentembLoad(`passages/${name}`);
    const id = decodeURIComponent(url.hash.slice(1));
    return { page, passage: page.passages.find(({ ids }) => ids.includes(id)) ?? page.passages[0] };
  }

  /** Split a passage's text. The pieces at odd places are formulas. */
  const pieces = (text) => text.split(/(\\\(.*?\\\))/);

  /** Return a text as a paragraph. `draw` turns what is between its formulas into nodes. */
  function paragraph(text, draw = (piece) => [piece]) {
    const parts = pieces(text).flatMap((piece, i) => (i % 2 ? sentembMake("span", { className: "math" }, piece) : draw(piece)));
    return sentembMake("p", { className: "mathjax_ignore" }, ...parts);
  }

  /** Set the formulas in an element. A page that has none of its own has yet to load MathJax. */
  let loading;
  async function typeset(element) {
    if (!element.querySelector(".math")) return;
    if (!window.sentembMaths) {
      const script = sentembMake("script", { src: new URL("_static/maths.js", sentembRoot) });
      await (loading ??= new Promise((resolve) => document.head.appendChild(script).addEventListener("load", resolve)));
    }
    await window.sentembMaths;
    await window.MathJax?.typesetPromise?.([element]);
  }

  return { at, likeness, named, namesOf, paragraph, pieces, stem, typeset, words };
})();
