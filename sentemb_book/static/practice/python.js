// The page's end of Python: it loads the runtime when first asked, and can stop it at any time.

const sentembFiles = {}; // each script in ../python puts one file here, in base64

const sentembPython = (() => {
  const FOLDER = new URL("../python/", document.currentScript.src);
  const RUNTIME = [
    ...["pyodide.mjs", "pyodide.asm.mjs", "pyodide-lock.json", "tasks.zip"],
    ...["python_stdlib.zip", "numpy.whl", "pyodide.asm.wasm"],
  ];
  const NO_RUNTIME =
    "Python could not be loaded. If you are online, try again. Otherwise this copy of the book " +
    "lacks Pyodide, and the page's notebook has the same tasks.";
  const NO_DATA =
    "The data for this step could not be loaded. If the book is still being built, try again " +
    "when this page has its results.";
  const PATIENCE = 4000; // milliseconds
  const STILL_RUNNING = "Is there an endless loop, here or in a task above? If so, press Stop. Still running";
  let session = null; // the worker, what it has been given, and how to cancel what it is doing
  let cancel = null;

  function load(name, ifMissing) {
    return new Promise((resolve, reject) => {
      if (name in sentembFiles) return resolve();
      const script = Object.assign(document.createElement("script"), {
        src: new URL(`${name}.js`, FOLDER),
        onload: () => (script.remove(), resolve()),
        onerror: () => reject(new Error(ifMissing)),
      });
      document.head.append(script);
    });
  }

  function send(worker, message, tell = () => {}) {
    return new Promise((resolve, reject) => {
      const failed = (why) => reject(new Error(`Python stopped: ${why}. Your code is kept.`));
      worker.onerror = (event) => failed(event.message ?? "this browser would not start it");
      worker.onmessage = ({ data }) => {
        if (data.stage) tell(data.stage);
        else data.error ? failed(data.error) : resolve(data.done);
      };
      worker.postMessage(message);
    });
  }

  async function work(request, parts, tell, live) {
    if (!session) {
      let loaded = 0;
      tell("Loading Python, which happens once", 0);
      const counted = () => tell("Loading Python, which happens once", (0.4 * ++loaded) / RUNTIME.length);
      await Promise.all(RUNTIME.map((name) => load(name, NO_RUNTIME).then(counted)));
      if (!live()) return;
      tell("Starting Python", 0.5);
      const code = `data:text/javascript,${encodeURIComponent(`(${sentembWorker})()`)}`;
      session = { worker: new Worker(code, { type: "module" }), given: new Set() };
      const files = Object.fromEntries(RUNTIME.map((name) => [name, sentembFiles[name]]));
      await send(session.worker, { files }, (stage) => tell(stage, 0.75));
    }
    const { worker, given } = session;
    for (const name of parts.filter((part) => !given.has(part))) {
      tell("Loading the real weights");
      await load(name, NO_DATA);
      const shared = sentembFiles[name].match(/^@(\w+)$/)?.[1]; // the live figures' vocabulary
      const missing = () => Promise.reject(new Error(NO_DATA));
      const part = shared ? await sentembLoad(shared).then(JSON.stringify, missing) : sentembFiles[name];
      await send(worker, { part });
      given.add(name);
    }
    tell("Running your code");
    const hint = setTimeout(tell, PATIENCE, STILL_RUNNING);
    return send(worker, { request }).finally(() => clearTimeout(hint));
  }

  /** Resolve to Python's report. `tell(words, share)` hears of the progress. One runs at a time. */
  async function ask(request, parts, tell) {
    stop();
    let live = true;
    const stopped = new Promise((_, reject) => {
      cancel = () => {
        live = false;
        discard();
        reject(new Error("Stopped. Your code is kept, and Python will start afresh."));
      };
    });
    try {
      const told = (...news) => live && tell(...news);
      return await Promise.race([stopped, work(request, parts, told, () => live)]);
    } catch (error) {
      if (live && error.message !== NO_DATA) discard();
      throw error;
    } finally {
      if (live) cancel = null;
      live = false;
    }
  }

  function discard() {
    session?.worker.terminate();
    session = null;
  }

  function stop() {
    cancel?.();
    cancel = null;
  }

  return { ask, stop };
})();
