"""The line under a page's title: its place in the chapter, its minutes, and its notebook.

The theme's own buttons would open the MyST source, which JupyterLab shows raw and with the
solutions exposed. These links open the exported notebook. ``.binder/postBuild`` writes it for
Binder. Colab opens only what is in a GitHub repository, so the workflow puts it on a branch called
``notebooks``.
"""

from html import escape
from pathlib import Path
from urllib.parse import quote, urlsplit

from docutils import nodes
from sphinx.application import Sphinx

from .. import wheel
from ..pages import Page, pages
from ..reading_time import minutes

_COLAB = "https://colab.research.google.com"
_UPLOAD = (
    "<details><summary>Colab</summary><p>Download the notebook, and upload it to Colab. Its first "
    f'cell will ask you for one more file, <a href="../notebooks/{wheel.NAME}" download>the '
    "book's library</a>.</p></details>"
)
_ALL_CODE = '<button type="button" class="all-code">Show all code</button>'


def add(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Put the line under the title."""
    book, title = pages(Path(app.srcdir)), doctree.next_node(nodes.title)
    page = next(page for page in book if page.document == docname)
    if title is None or not page.exported or app.builder.name != "html":
        return
    parts, theme = [], app.config.html_theme_options
    if page.number:
        chapter = [other for other in book if other.number == page.number]
        name = app.env.titles[chapter[0].document].astext().partition(":")[0]
        if place := _place(page, chapter, name):
            parts.append(f'<span class="place">{escape(place)}</span>')
        if page.kind == "lesson":
            parts.append(f"<span>{minutes(page)} min</span>")
    parts += links(page, theme.get("repository_url"), theme.get("repository_branch"))
    if "hide-input" in page.source:
        parts.append(_ALL_CODE)
    html = f'<div class="lesson-line {escape(page.chapter)}">{" ".join(parts)}</div>'
    title.parent.insert(1, nodes.raw("", html, format="html"))


def _place(page: Page, chapter: list[Page], name: str) -> str:
    lessons = [other for other in chapter if other.kind == "lesson"]
    if page not in lessons or len(lessons) == 1:
        return name if page.parent else ""
    return f"{name}, lesson {lessons.index(page) + 1} of {len(lessons)}"


def links(page: Page, repository: str | None, branch: str | None) -> list[str]:
    """Return links to the page's notebook, and to the places where it can run."""
    notebook = f"notebooks/{page.name}.ipynb"
    about = "Download this page as a notebook"
    found = [f'<a href="../{notebook}" download title="{about}" aria-label="{about}">Notebook</a>']
    repository = (repository or "").rstrip("/").removesuffix(".git")
    if page.runs and urlsplit(repository).hostname == "github.com":  # see wheel.address
        colab = f"{_COLAB}/github{urlsplit(repository).path}/blob/{notebook}"
        found.append(f'<a href="{escape(colab)}">Colab</a>')
    elif page.runs:
        found.append(_UPLOAD)
    if page.runs and repository:
        binder = f"{_on_binder(repository)}/{quote(branch or 'main', safe='')}"
        found.append(f'<a href="{escape(binder)}?urlpath=lab/tree/{notebook}">Binder</a>')
    if repository:
        found.append(f'<a href="{escape(repository)}">Repository</a>')
    return found


def _on_binder(repository: str) -> str:
    parts = urlsplit(repository)
    if parts.scheme not in ("http", "https") or not parts.path:
        raise ValueError(
            f"repository.url in _config.yml must be the repository's web page, not {repository!r}."
        )
    if parts.hostname == "github.com":
        return f"https://mybinder.org/v2/gh{parts.path}"
    return f"https://mybinder.org/v2/git/{quote(repository, safe='')}"
