"""Time the whole book: with no trained model, with nothing changed, and after a prose edit.

Run it with: python benchmarks/build_speed.py
It builds a copy of the book with a cache of its own, so it takes as long as a first build.
"""

import os
import shutil
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from harness import describe_machine, report

from sentemb_book.pages import ROOT
from sentemb_lib import datasets

SOURCES = ["_config.yml", "_toc.yml", "chapters", "course", "data", "sentemb_book", "sentemb_lib"]


def build(book: Path, home: Path) -> tuple[float, float]:
    """Return the seconds taken, and the most gigabytes that all its processes held at once."""
    command = [sys.executable, "-m", "sentemb_book", "build"]
    start, peak = time.perf_counter(), 0
    with psutil.Popen(command, cwd=book, env=os.environ | {"SENTEMB_HOME": str(home)}) as process:
        while process.poll() is None:
            with suppress(psutil.Error):  # a worker may end while we look
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.1)
    if process.returncode:
        sys.exit("The build failed.")
    return time.perf_counter() - start, peak / 1e9


def main() -> int:
    describe_machine()
    datasets.fetch()
    with tempfile.TemporaryDirectory() as folder:
        book, home = Path(folder, "book"), Path(folder, "home")
        for name in ("corpora", "downloads", "hub"):
            shutil.copytree(datasets.home() / name, home / name)
        book.mkdir()
        for name in SOURCES:
            if (ROOT / name).is_dir():  # without Numba's compiled kernels
                shutil.copytree(ROOT / name, book / name, ignore=lambda *_: ["__pycache__"])
            else:
                shutil.copy(ROOT / name, book)
        cold, memory = build(book, home)
        unchanged, _ = build(book, home)

        kept = set(home.rglob("*"))
        for page in (book / "chapters").glob("*.md"):  # a heading, captions, computed paragraphs
            text = page.read_text(encoding="utf-8").replace("## Summary", "## In short")
            text = text.replace('caption: "', 'caption: "Look. ')
            page.write_text(text.replace('Markdown(f"""', 'Markdown(f"""So.'), encoding="utf-8")
        edited, _ = build(book, home)
        made = len(set(home.rglob("*")) - kept)
    print(f"A build with nothing changed takes 1/{cold / unchanged:.0f} of the first one's time.")
    met = [
        report("first build, minutes", cold / 60, most=20),
        report("its peak memory, GB", memory, most=4),
        report("nothing changed, seconds", unchanged, most=60),
        report("prose edited in every chapter, seconds", edited, most=60),
        report("models and results that this remade", made, most=0),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
