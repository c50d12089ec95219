// Export a reader's progress to a file, and merge such a file into what the browser has.

/** Add the two buttons to an element, and any `more`, with a note on how progress is kept. */
function sentembProgressTools(place, ...more) {
  const FORMAT = "sentemb-progress";
  const KEPT = "A browser may clear what it keeps, as Safari does after seven days without a visit, so export a copy.";
  const APART = "Firefox keeps each file's progress apart. For the contents to add it up, read the book from a web address.";

  function save() {
    const contents = { format: FORMAT, version: sentembProgress.VERSION, records: sentembProgress.all() };
    sentembSave("sentemb-progress.json", JSON.stringify(contents, null, 2), "application/json");
    status.textContent = "Exported as sentemb-progress.json.";
  }

  /** Return a file's records, once every one of them is known to be sound. */
  async function read(file) {
    let contents;
    try {
      contents = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer()));
    } catch {
      throw new Error("is damaged, or is not a file that Export wrote: it is not JSON in UTF-8");
    }
    if (contents?.format !== FORMAT) throw new Error("is not a file that Export wrote");
    if (contents.version > sentembProgress.VERSION) throw new Error("is from a later edition of the book");
    if (contents.version !== sentembProgress.VERSION) throw new Error("is damaged: it has no version");
    if (contents.records?.constructor !== Object) throw new Error("is damaged: it has no records");
    for (const [name, record] of Object.entries(contents.records)) {
      if (!sentembProgress.isRecord(record)) throw new Error(`is damaged at “${name}”`);
    }
    return contents.records;
  }

  async function restore() {
    const [file] = chooser.files;
    chooser.value = ""; // so that the same file can be chosen again
    let records;
    try {
      records = await read(file);
    } catch (error) {
      status.textContent = `“${file.name}” ${error.message}. Nothing was changed.`;
      return;
    }
    sentembProgress.merge(records);
    const lessons = Object.values(records).filter((record) => record.read).length;
    const tasks = Object.values(records).filter((record) => "passed" in record).length;
    status.textContent = `Merged “${file.name}” with your work here. Lessons read in it: ${lessons}. Tasks solved: ${tasks}.`;
  }

  const chooser = sentembMake("input", { type: "file", accept: ".json,application/json", hidden: true, onchange: restore });
  const buttons = sentembMake("p", { className: "progress-buttons" });
  buttons.append(
    sentembMake("button", { type: "button", textContent: "Export progress", onclick: save }),
    sentembMake("button", { type: "button", textContent: "Restore progress", onclick: () => chooser.click() }),
    ...more,
    chooser,
  );
  const note = sentembMake("p", { className: "progress-note" });
  const status = sentembMake("p", { role: "status" });
  place.append(buttons, status, note);

  const isApart = location.protocol === "file:" && navigator.userAgent.includes("Firefox/");
  sentembProgress.watch(() => {
    const warning = sentembProgress.warning();
    note.classList.toggle("progress-warning", Boolean(warning));
    if (warning) note.textContent = `${warning} Export it first.`;
    else note.textContent = isApart ? APART : KEPT;
  });
}
