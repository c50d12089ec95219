"""How long the built site's live figures take to answer, from an input to the finished layout.

Run it with: python benchmarks/live_speed.py
"""

import os
import shutil
import sys
from statistics import median

from harness import describe_machine, report
from playwright.sync_api import sync_playwright

from sentemb_book.pages import ROOT, pages

TEXT = "the old man tells a funny story but the end is far too long and the music is bad"
# Type a new text of 40 words if the figure takes text, and otherwise touch its first control.
UPDATE = """(root, text) => {
  const control = root.querySelector("textarea") ?? root.querySelector("input");
  const start = performance.now();
  if (control.type === "textarea") control.value = text;
  control.dispatchEvent(new Event("input", { bubbles: true }));
  root.getBoundingClientRect();
  return performance.now() - start;
}"""


def main() -> bool:
    describe_machine()
    words, met = TEXT.split() * 3, []
    with sync_playwright() as playwright:
        path = shutil.which(os.environ.get("SENTEMB_BROWSER", "chromium"))
        tab = playwright.chromium.launch(executable_path=path).new_page()
        for page in pages():
            tab.goto((ROOT / "_build" / "html" / page.address).as_uri())
            tab.evaluate("async () => { await window.sentembMaths }")
            for figure in tab.locator(".live").all():
                texts = [" ".join(words[i : i + 40]) for i in range(11)]
                times = [figure.locator(".live-app").evaluate(UPDATE, text) for text in texts]
                name = f"{page.name}, {figure.get_attribute('data-figure')}"
                met.append(
                    report(f"{name}, median {median(times):.0f} ms, worst", max(times), most=100)
                )
    return bool(met) and all(met)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
