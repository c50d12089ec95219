"""A book of two pages, the second of which fails, on which the press is tested."""

import shutil

from sentemb_book.pages import ROOT

KERNEL = "{name: python3, display_name: Python 3, language: python}"
HEAD = f"---\nfile_format: mystnb\nkernelspec: {KERNEL}\n---\n"
# For another process, which must not fetch MathJax or the fonts either.
OFFLINE = "from sentemb_book.build import runtime; runtime.TYPESETTING = {}"
BUILD = f"{OFFLINE}; from sentemb_book.build.site import *; build(Path('_build'), root=Path.cwd())"


def chapter(title, *cells):
    return f"{HEAD}# {title}\n" + "".join(f"\n```{{code-cell}}\n{cell}\n```\n" for cell in cells)


def write_book(root, **texts):
    """Write these pages. One whose name has an underscore belongs to the chapter before it."""
    texts = texts or {
        "one": chapter("One", "print(6 * 7 * 1001)"),
        "two": chapter("Two", "x = 0", "1 / x"),
    }
    (root / "chapters").mkdir(parents=True, exist_ok=True)
    shutil.copy(ROOT / "_config.yml", root)
    toc, inside = "format: jb-book\nroot: chapters/index\nparts:\n- chapters:\n", False
    for name in texts:
        toc += "    sections:\n" * ("_" in name and not inside)
        inside = "_" in name
        toc += f"{'  ' * inside}  - file: chapters/{name.replace('_', '-')}\n"
    files = {"_toc.yml": toc, "chapters/references.bib": "", "chapters/index.md": "# Home\n"}
    files |= {f"chapters/{name.replace('_', '-')}.md": text for name, text in texts.items()}
    for name, text in files.items():
        (root / name).write_text(text, encoding="utf-8")
    return root


def built(root, name):
    return (root / "_build" / "html" / "chapters" / f"{name}.html").read_text(encoding="utf-8")


def write_taught_book(root):
    """A book whose first page links to an instructor's page, which holds an answer."""
    write_book(root, one=chapter("One", "print(6 * 7 * 1001)"))
    home = "# Home\n\nSee the [guide](../course/guide.md), and $x$.\n"
    (root / "chapters" / "index.md").write_text(home, encoding="utf-8")
    (root / "course").mkdir()
    (root / "course" / "guide.md").write_text("# Teaching\n\nIt is xylophone.\n", encoding="utf-8")
    with (root / "_toc.yml").open("a", encoding="utf-8") as toc:
        toc.write("- caption: For instructors\n  chapters:\n  - file: course/guide\n")
    return root
