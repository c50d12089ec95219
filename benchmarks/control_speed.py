"""Time every control on the built site, from a move to its new picture. The target is 100 ms."""

import sys

from playwright.sync_api import sync_playwright

from sentemb_book.export.pdf import launch
from sentemb_book.pages import ROOT, pages

TARGET = 100  # milliseconds
_EVERY_MOVE = """async () => {
    const times = [];
    for (const control of document.querySelectorAll(".control")) {
        const drawn = async () => {
            while (control.ariaBusy !== "false") await new Promise((done) => setTimeout(done));
            control.offsetHeight;
        };
        await drawn();
        for (const input of control.querySelectorAll("input")) {
            const isSlider = input.type === "range";
            for (let i = 0; i <= (isSlider ? input.max : 0); i++) {
                const start = performance.now();
                Object.assign(input, isSlider ? { value: i } : { checked: true });
                input.dispatchEvent(new Event("input", { bubbles: true }));
                await drawn();
                times.push(performance.now() - start);
            }
        }
    }
    return times;
}"""


def main() -> int:
    slowest = 0.0
    with sync_playwright() as playwright:
        tab = launch(playwright).new_page()
        for page in (page for page in pages() if "figures.control(" in page.text):
            tab.goto((ROOT / "_build" / "html" / page.address).as_uri())
            tab.evaluate("async () => { await window.sentembMaths }")
            times = tab.evaluate(_EVERY_MOVE)
            print(f"{page.name}: {len(times)} moves, the slowest in {max(times):.0f} ms")
            slowest = max(slowest, *times)
    print(f"The slowest took {slowest / TARGET:.2f} of the target")
    return int(slowest > TARGET)


if __name__ == "__main__":
    sys.exit(main())
