// A task's editor: CodeMirror, or a plain box if the build could not get it.

/** Put an editor before the stub, and return `get` and `set`. `onEdit` hears only of the reader's edits. */
function sentembEditor(stub, label, onEdit, onCheck) {
  const value = stub.textContent;
  if (!window.CodeMirror) {
    const box = sentembMake("textarea", { value, rows: 10, spellcheck: false, ariaLabel: label, oninput: onEdit });
    stub.before(box);
    return { get: () => box.value, set: (text) => (box.value = text) };
  }
  // Tab indents only once the reader is at work in the editor, so it never traps the keyboard.
  for (const key of ["Tab", "Shift-Tab"]) delete CodeMirror.keyMap.basic[key];
  let atWork = false;
  const tab = (command) => () => (atWork ? mirror.execCommand(command) : CodeMirror.Pass);
  const mirror = CodeMirror((element) => stub.before(element), {
    value,
    mode: "python",
    theme: "book",
    indentUnit: 4,
    lineNumbers: true,
    lineWrapping: true,
    viewportMargin: Infinity,
    screenReaderLabel: label,
    extraKeys: {
      Tab: tab("indentMore"),
      "Shift-Tab": tab("indentLess"),
      Esc: () => void (atWork = false),
      "Ctrl-Enter": onCheck,
      "Cmd-Enter": onCheck,
    },
  });
  mirror.on("mousedown", () => (atWork = true));
  mirror.on("cursorActivity", () => (atWork = mirror.hasFocus()));
  mirror.on("blur", () => (atWork = false));
  mirror.on("change", (_, change) => change.origin !== "setValue" && onEdit());
  // The rest of a wrapped line hangs a little to the right of where the line began.
  mirror.on("renderLine", (_, line, element) => {
    const columns = CodeMirror.countColumn(line.text, null, mirror.getOption("tabSize"));
    element.style.setProperty("--hang", `${columns + 2}ch`);
  });
  mirror.getScrollerElement().tabIndex = -1;
  document.fonts.ready.then(() => mirror.refresh());
  return { get: () => mirror.getValue(), set: (text) => mirror.setValue(text) };
}
