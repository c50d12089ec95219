"""The live figures and a chapter's tasks in Firefox, against Chromium's answers.

Playwright drives only its own build of Firefox, so this speaks WebDriver BiDi to the system's.
"""

import itertools
import json
import re
import shutil
import subprocess

import psutil
import pytest
import websocket

from sentemb_book.pages import ROOT
from sentemb_lib.practice.tasks.task import task_set

pytestmark = pytest.mark.book
PAGES = ["index", "search-book", "paragraph", "attention-reviews", "sif-build"]
USE = """async () => {
  while (!document.querySelector(".live-app")) await new Promise((go) => setTimeout(go, 50));
  const root = document.querySelector(".live-app");
  const box = root.querySelector("textarea, input[type=search]") ?? root.querySelector("input");
  box.value = { range: 0.8, search: "dog" }[box.type] ?? "We didn't love the ﬁlm!";
  box.dispatchEvent(new Event("input", { bubbles: true }));
  return [root.textContent, root.scrollWidth <= root.clientWidth];
}"""
CLIMB = """async (code) => {
  const said = [];
  const press = async (place, name) => {
    const buttons = [...place.querySelectorAll("button")];
    const button = (label) => buttons.find((b) => b.textContent === label);
    button(name).click();
    do await new Promise((go) => setTimeout(go, 100));
    while (button("Stop").offsetParent);
    said.push(place.querySelector("[role=status]").textContent);
  };
  for (const [name, source] of Object.entries(code)) {
    const task = document.querySelector(`[data-task="sif.${name}"]`);
    task.querySelector(".CodeMirror").CodeMirror.setValue(source);
    await press(task, "Check");
  }
  await press(document.querySelector(".climb"), "Run my functions");
  return said;
}"""


class Firefox:
    def __init__(self, address):
        self.socket = websocket.create_connection(address, 240, suppress_origin=True)
        self.ids, self.errors = itertools.count(1), []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.tab = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.ids), "method": method, "params": params}))
        while (reply := json.loads(self.socket.recv()))["type"] == "event":
            self.errors += [reply["params"]["text"]] * (reply["params"]["level"] == "error")
        assert reply["type"] == "success", reply
        return reply["result"]

    def run(self, page, function, argument=None):
        url = (ROOT / "_build" / "html" / "chapters" / f"{page}.html").as_uri()
        self.send("browsingContext.navigate", context=self.tab, url=url, wait="complete")
        code = f"({function})({json.dumps(argument)}).then(JSON.stringify)"
        options = {"target": {"context": self.tab}, "awaitPromise": True}
        reply = self.send("script.evaluate", expression=code, **options)
        assert reply["type"] == "success" and self.errors == [], reply
        return json.loads(reply["result"]["value"])


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("Firefox is not on PATH")
    options = ["--headless", "--no-remote", "--remote-debugging-port=0", "--profile"]
    command = [program, *options, tmp_path_factory.mktemp("profile")]
    with psutil.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            found = (re.search(r"ws://127\.0\.0\.1:\d+", line) for line in process.stderr)
            yield Firefox(f"{next(filter(None, found))[0]}/session")
        finally:
            for each in [*process.children(recursive=True), process]:
                each.kill()


@pytest.mark.parametrize("page", PAGES)
def test_a_live_figure_shows_what_it_does_in_chromium(firefox, visit, page):
    assert firefox.run(page, USE) == [visit(page).evaluate(USE)[0], True]


def test_a_page_says_that_each_file_has_its_own_progress(firefox):
    note = "async () => document.querySelector('.progress-note').textContent"
    assert "each file's progress apart" in firefox.run("index", note)


def test_a_chapters_tasks_are_solved(firefox):
    code = {name: task.source() for name, task in task_set("sif").tasks.items()}
    *checks, top = firefox.run("sif-practice", CLIMB, code)
    assert len(checks) == 5 and all("Right." in said for said in checks)
    yours, books = map(float, re.search(r"yours (\d+\.\d), the book's (\d+\.\d)", top).groups())
    assert yours == pytest.approx(books, abs=0.15) and books > 70
