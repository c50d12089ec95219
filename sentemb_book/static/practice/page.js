// A practice page's tasks, its final task, and its count of those that are solved.

(() => {
  /** `earlier` holds the tasks above this one, whose helpers its code may call. */
  function startTask(box, earlier) {
    const key = box.dataset.task;
    const [chapter, name] = key.split(".");
    const stub = box.querySelector(".stub");
    const label = `Your code for ${name}. Control-Enter checks it. Escape and then Tab leaves it.`;
    const editor = sentembEditor(stub, label, () => draft.save(), check);
    const draft = sentembDraft(box, key, "code", editor);
    const passed = () => sentembProgress.get(key).passed;
    const result = sentembResult(box, editor.get, resting);
    const task = { name, code: editor.get, passed };

    function resting() {
      if (passed() === undefined) return null;
      if (passed() === editor.get()) return { words: "Right. This code passed its check.", look: "right" };
      return { words: "Changed since it passed. The task still counts as solved." };
    }

    function check() {
      const code = editor.get();
      result.run({ chapter, code: codeOf([...earlier, task]) }, [], (report) => {
        if (!report.passed) return;
        sentembProgress.update(key, { passed: code }, [passed()]);
        navigator.storage?.persist?.().catch(() => {}); // a request not to clear it, which may be denied
      });
    }

    function goBackTo(code) {
      draft.replace(code);
      result.clear();
      go.focus();
    }

    const [go, back, again] = [".go", ".back", ".again"].map((part) => box.querySelector(part));
    go.onclick = check;
    back.onclick = () => goBackTo(passed());
    again.onclick = () => goBackTo(stub.textContent);
    sentembProgress.watch(() => (back.hidden = [undefined, editor.get()].includes(passed())));
    box.classList.add("editable");
    return task;
  }

  function startFinalTask(box) {
    const { chapter, parts } = box.dataset;
    const [typed, picture] = [box.querySelector("textarea"), box.querySelector(".picture")];
    const draft = sentembDraft(box, chapter, "text", { get: () => typed.value, set: (text) => (typed.value = text) });
    const request = () => ({ chapter, code: codeOf(tasks), text: typed.value });
    const result = sentembResult(box, () => JSON.stringify(request()));
    typed.oninput = () => draft.save();
    box.querySelector(".go").onclick = () => {
      picture.replaceChildren();
      // pictures.py has escaped the reader's words.
      result.run(request(), parts.split(" "), (report) => (picture.innerHTML = report.picture));
    };
  }

  const codeOf = (some) => Object.fromEntries(some.map((task) => [task.name, task.code()]));
  const tally = () => `${tasks.filter((task) => task.passed() !== undefined).length} of ${tasks.length} tasks solved.`;

  function download() {
    const parts = tasks.map((task) => {
      const state = task.passed() === task.code() ? "passes" : "has not passed in this form";
      return `# ${task.name}: ${state}\n${task.code().trimEnd()}\n`;
    });
    const name = `my_${boxes[0].dataset.task.split(".")[0].replace("-", "_")}.py`;
    sentembSave(name, [`# ${tally()}\n`, ...parts].join("\n\n"), "text/x-python");
  }

  function tallyLine() {
    const line = sentembMake("p", { className: "tally" });
    sentembProgress.watch(() => (line.textContent = tally()));
    return line;
  }

  const boxes = [...document.querySelectorAll(".task[data-task]")];
  const finals = [...document.querySelectorAll(".climb")];
  const tasks = [];
  for (const box of boxes) tasks.push(startTask(box, [...tasks]));
  finals.forEach(startFinalTask);

  const tools = sentembMake("div", { className: "progress-tools" });
  tools.append(tallyLine());
  sentembProgressTools(tools, sentembMake("button", { type: "button", textContent: "Download my code", onclick: download }));
  boxes[0].closest("section").before(tallyLine());
  [...boxes, ...finals].at(-1).closest("section").append(tools);
  for (const box of [...boxes, ...finals]) {
    box.addEventListener("keydown", (event) => event.stopPropagation()); // or an arrow turns the page
  }
})();
