"""The buttons under a page's title.

The theme's own would open the MyST source, which JupyterLab shows raw and with the solutions
exposed. These open the exported notebook, which ``.binder/postBuild`` writes.
"""

from html import escape
from urllib.parse import quote, urlsplit

from ..pages import Page


def buttons(page: Page, repository: str | None, branch: str | None) -> str:
    """Return a link to the page's notebook and, if the book has a repository, two more."""
    notebook = f"notebooks/{page.name}.ipynb"
    links = [f'<a href="../{notebook}" download>Download this page as a notebook</a>']
    if repository:
        repository = repository.rstrip("/").removesuffix(".git")
        if page.runs:
            binder = f"{_on_binder(repository)}/{quote(branch or 'main', safe='')}"
            links += [
                f'<a href="{escape(binder)}?urlpath=lab/tree/{notebook}">Run it on Binder</a>'
            ]
        links += [f'<a href="{escape(repository)}">Repository</a>']
    return f'<p class="notebook">{" ".join(links)}</p>'


def _on_binder(repository: str) -> str:
    parts = urlsplit(repository)
    if parts.scheme not in ("http", "https") or not parts.path:
        raise ValueError(
            f"repository.url in _config.yml must be the repository's web page, not {repository!r}."
        )
    if parts.hostname == "github.com":
        return f"https://mybinder.org/v2/gh{parts.path}"
    return f"https://mybinder.org/v2/git/{quote(repository, safe='')}"
