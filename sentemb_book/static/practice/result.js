// Run a box's code, and show Python's answer as being about the code that was sent, and no other.

/**
 * `current()` returns the text that an answer depends on, and `resting()` what to say if there is
 * no answer about it: `{ words, look }`, or nothing.
 */
function sentembResult(box, current, resting = () => null) {
  const [go, stop, status] = [".go", ".stop", "[role=status]"].map((part) => box.querySelector(part));
  let last = null; // the latest answer, and what it is `about`
  let shown = null;

  function say({ words = "", look = "", details = [] }) {
    const parts = words.split(/`([^`\n]+)`/).map((part, i) => (i % 2 ? sentembMake("code", { textContent: part }) : part));
    status.className = look;
    status.replaceChildren(...parts.filter(Boolean), ...details);
  }

  /** Show a report's details. Its sentences and errors wrap, and its arrays keep their rows. */
  function block(text) {
    const pre = sentembMake("pre", { tabIndex: 0 });
    const wraps = (line) => /^[A-Z]\w+:? [^=]/.test(line);
    pre.append(...text.split(/^/m).map((line) => (wraps(line) ? sentembMake("span", { textContent: line }) : line)));
    return pre;
  }

  function answer({ message, printed, passed, picture }) {
    const output = printed ? [block(`Your code printed:\n${printed}`)] : [];
    if (picture) return { words: message, look: passed ? "right" : "", details: output };
    const [words, ...rest] = message.split("\n");
    const details = rest.length ? [block(rest.join("\n").trim()), ...output] : output;
    return { words, look: passed ? "right" : "wrong", details };
  }

  function due() {
    if (last?.about === current()) return last;
    const otherwise = resting();
    if (!last || otherwise?.look === "right") return otherwise ?? {};
    if (last.look === "right" && otherwise) return otherwise;
    // The reader is mending the code, and still needs the error in view.
    return { words: `Changed since it was run. The last run said:\n${last.words}`, details: last.details };
  }

  function refresh() {
    if (!stop.hidden) return;
    const next = due();
    if (next.words !== shown?.words) say(next); // or a screen reader would repeat it at every key
    shown = next;
  }

  function tell(words, share) {
    const bar = sentembMake("progress", { ariaLabel: words });
    if (share !== undefined) bar.value = share;
    say({ words: `${words}… `, look: "busy", details: [bar] });
  }

  /** Ask Python, with a progress bar and a Stop button, and pass its report to a function. */
  async function run(request, parts, onReport) {
    if (!stop.hidden) return;
    stop.hidden = false;
    const about = current();
    try {
      const report = await sentembPython.ask(request, parts, tell);
      last = { ...answer(report), about };
      onReport(report);
    } catch (error) {
      last = { words: error.message, look: "wrong", about };
    }
    if (document.activeElement === stop) go.focus();
    stop.hidden = true;
    shown = due();
    say(shown);
  }

  function clear() {
    last = null;
    refresh();
  }

  stop.onclick = () => sentembPython.stop();
  sentembProgress.watch(refresh);
  return { run, clear };
}
