// Keep what is in a box and its stored record in step. Text that is replaced whole is set aside.

/** `field` is the record's "code" or "text", and `editor` holds what a reader starts from. */
function sentembDraft(box, name, field, editor) {
  const initial = editor.get();
  const warning = sentembMake("p", { className: "progress-warning" });
  const versions = sentembMake("details", { className: "versions" });
  let seen; // the stored text as this tab last knew it
  let listed;

  function save(setAside = []) {
    const stored = sentembProgress.get(name)[field];
    const unseen = stored === seen ? [] : [stored]; // another tab wrote it, and no news came
    seen = editor.get();
    sentembProgress.update(name, { [field]: seen }, [...setAside, ...unseen]);
  }

  function replace(text) {
    const before = editor.get();
    editor.set(text);
    save([before]);
  }

  function version(text) {
    const use = () => {
      replace(text);
      box.querySelector(".go").focus();
    };
    return [
      sentembMake("pre", { textContent: text, tabIndex: 0 }),
      sentembMake("button", { type: "button", textContent: "Use this version", onclick: use }),
    ];
  }

  function list(record) {
    const elsewhere = [initial, editor.get(), record.passed, ""];
    const others = (record.others ?? []).filter((text) => !elsewhere.includes(text)).reverse();
    if (JSON.stringify(others) === listed) return;
    listed = JSON.stringify(others);
    const title = sentembMake("summary", { textContent: `Your other versions (${others.length})` });
    versions.replaceChildren(title, ...others.flatMap(version));
    versions.hidden = others.length === 0;
  }

  box.querySelector("[role=status]").after(warning, versions);
  sentembProgress.watch(() => {
    const record = sentembProgress.get(name);
    if (field in record && record[field] !== seen) {
      seen = record[field];
      editor.set(seen);
    }
    const trouble = sentembProgress.warning();
    warning.textContent = trouble && `${trouble} Export it first, with the button after the last task.`;
    list(record);
  });
  return { save, replace };
}
