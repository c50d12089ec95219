"""What a reader's browser kept for the second edition opens, whatever the page is now called."""

import re

from sentemb_book import tasks
from sentemb_book.build import in_browser
from sentemb_book.pages import ROOT, pages

STATIC = ROOT / "sentemb_book" / "static"
RELEASED = {
    "attention": "scores masked_softmax embed penalty penalty_gradient",
    "comparison": "pass_rate paired_differences worth_keeping",
    "finetuning": "info_nce_gradient alignment uniformity",
    "foundations": "cosine pearson ppmi",
    "modern": "whiten info_nce head",
    "own-text": "coverage leaked",
    "paragraph": "noise_distribution loss gradient step infer",
    "paraphrastic": "dan lstm_step lstm hardest_negatives margin_loss",
    "search": "bm25 ndcg fuse hamming",
    "sif": "weight weighted_average common_direction remove encode",
}
TASKS = [f"{chapter}.{name}" for chapter, names in RELEASED.items() for name in names.split()]
FINAL_TASKS = ["sif", "paragraph", "paraphrastic", "attention"]
STORE = "([key, value]) => localStorage.setItem(key, JSON.stringify(value))"


def every_box():
    """The HTML of every task that the book's pages set today."""
    body = "Write it.\n**Hint.** A hint.\n**Solution.** A solution."
    for page in pages():
        for kind, name in re.findall(r"\{(task|climb)\} (\S+)", page.text):
            yield re.search(r"\{raw\} html\n(.*?)\n```", tasks.for_site(kind, name, body), re.S)[1]


def test_stored_answers_open_on_a_page_of_any_name(tab, tmp_path):
    old, new = tmp_path / "sif-practice.html", tmp_path / "renamed.html"
    names = ["book.js", "progress-store.js", "progress-file.js"]
    names += [f"practice/{name}" for name in in_browser.SCRIPTS]
    scripts = "".join(f'<script src="{(STATIC / name).as_uri()}"></script>' for name in names)
    old.write_text("<p>The old page</p>", encoding="utf-8")
    html = f"<section>{''.join(every_box())}</section>{scripts}"
    new.write_text(f'<meta charset="utf-8">{html}', encoding="utf-8")

    tab.goto(old.as_uri())
    for name in TASKS:
        tab.evaluate(STORE, [f"sentemb:{name}", {"code": f"# {name}", "passed": f"# {name}"}])
    for chapter in FINAL_TASKS:
        tab.evaluate(STORE, [f"sentemb:{chapter}", {"text": f"about {chapter}"}])

    tab.goto(new.as_uri())
    boxes = tab.locator("textarea").evaluate_all("boxes => boxes.map((box) => box.value)")
    assert {f"# {name}" for name in TASKS} <= set(boxes)
    assert {f"about {chapter}" for chapter in FINAL_TASKS} <= set(boxes)
    assert tab.locator("[role=status].right").count() == len(TASKS)
