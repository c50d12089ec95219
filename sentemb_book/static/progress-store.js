// A reader's progress, as records in this browser's local storage. Every release must open them.
//
//   sentemb:sif.weight   a task         { code, passed, others }   `passed` last passed its check
//   sentemb:sif          a final task   { text, others }
//   sentemb:read:sif     a lesson       { read }                   false if unmarked by hand
//
// `others` lists the versions that were set aside. Each record also has `at`, the time of its last
// change, and `version`. Any field may be missing: the second edition wrote only code, passed and text.

const sentembProgress = (() => {
  const VERSION = 1;
  const PREFIX = "sentemb:";
  const isText = (value) => typeof value === "string";
  const FIELDS = {
    code: isText,
    passed: isText,
    text: isText,
    others: (value) => Array.isArray(value) && value.every(isText),
    read: (value) => typeof value === "boolean",
    at: Number.isSafeInteger,
  };
  const unsaved = new Map(); // what the browser would not keep, so that it can still be exported
  const listeners = [];

  let isRefused = false;
  try {
    localStorage.length;
  } catch {
    isRefused = true;
    // The theme's scripts would throw too, and leave the menu dead. They get a storage that forgets.
    const forgetful = { getItem: () => null, setItem() {}, removeItem() {} };
    for (const name of ["localStorage", "sessionStorage"]) Object.defineProperty(window, name, { value: forgetful });
  }

  function isRecord(value) {
    if (value?.constructor !== Object) return false;
    return Object.entries(FIELDS).every(([field, isValid]) => !(field in value) || isValid(value[field]));
  }

  function stored(name) {
    try {
      const record = JSON.parse(localStorage.getItem(PREFIX + name));
      return isRecord(record) ? record : {};
    } catch {
      return {};
    }
  }

  function get(name) {
    return unsaved.has(name) ? merged(stored(name), unsaved.get(name)) : stored(name);
  }

  function all() {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    const names = [...keys.map((key) => key.slice(PREFIX.length)), ...unsaved.keys()];
    return Object.fromEntries(names.map((name) => [name, get(name)]));
  }

  function put(name, record) {
    unsaved.set(name, record);
    if (isRefused) return;
    try {
      localStorage.setItem(PREFIX + name, JSON.stringify({ ...record, version: VERSION }));
      unsaved.delete(name);
    } catch {
      // It is full, which warning() reports.
    }
  }

  /** Return a record that also keeps these versions. */
  function keeping(record, versions) {
    const others = new Set([...(record.others ?? []), ...versions.filter(isText)]);
    return others.size ? { ...record, others: [...others] } : record;
  }

  /** The newer record wins, or ours in a tie. Whatever it replaces is set aside, and a pass stays. */
  function merged(ours, theirs) {
    const [older, newer] = (theirs.at ?? 0) > (ours.at ?? 0) ? [ours, theirs] : [theirs, ours];
    const record = { ...older, ...newer };
    const shown = [record.code, record.passed, record.text];
    const replaced = [older.code, older.passed, older.text].filter((version) => !shown.includes(version));
    return keeping(record, [...(older.others ?? []), ...replaced]);
  }

  /** Change some fields of a record as it is now, since another tab may have changed the rest. */
  function update(name, fields, setAside = []) {
    const record = get(name);
    const at = Math.max(Date.now(), (record.at ?? 0) + 1); // a restored record's clock may be ahead
    put(name, keeping({ ...record, ...fields, at }, setAside));
    announce();
  }

  function merge(records) {
    for (const [name, record] of Object.entries(records)) put(name, merged(get(name), record));
    announce();
  }

  /** Return a sentence for the reader if the browser is not keeping their work, and otherwise "". */
  function warning() {
    if (isRefused) return "This browser refuses to store your progress, so it is lost when you leave this page.";
    if (unsaved.size) return "This browser's storage is full, so your latest work is lost when you leave this page.";
    return "";
  }

  /** Call a function now, and whenever this tab or another changes a record. */
  function watch(listener) {
    listeners.push(listener);
    listener();
  }

  function announce() {
    for (const listener of listeners) listener();
  }

  // A page that was asleep, or kept for the Back button, hears of no change meanwhile.
  for (const event of ["storage", "pageshow", "focus"]) addEventListener(event, announce);
  return { VERSION, isRecord, get, all, update, merge, warning, watch };
})();
