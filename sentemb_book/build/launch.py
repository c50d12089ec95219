"""The buttons under a page's title.

The theme's own would open the MyST source, which JupyterLab shows raw and with the solutions
exposed. These open the exported notebook. ``.binder/postBuild`` writes it for Binder. Colab opens
only what is in a GitHub repository, so the workflow puts it on a branch called ``notebooks``.
"""

from html import escape
from urllib.parse import quote, urlsplit

from .. import wheel
from ..pages import Page

_COLAB = "https://colab.research.google.com"


def buttons(page: Page, repository: str | None, branch: str | None) -> str:
    """Return links to the page's notebook and its library, and more if there is a repository."""
    notebook = f"notebooks/{page.name}.ipynb"
    links = [f'<a href="../{notebook}" download>Download this page as a notebook</a>']
    if page.runs and urlsplit(repository or "").hostname != "github.com":  # see wheel.address
        links += [f'<a href="../notebooks/{wheel.NAME}" download>The library, for Colab</a>']
    if repository:
        repository = repository.rstrip("/").removesuffix(".git")
        if page.runs:
            binder = f"{_on_binder(repository)}/{quote(branch or 'main', safe='')}"
            parts = urlsplit(repository)
            colab = f"{_COLAB}/github{parts.path}/blob/notebooks/{page.name}.ipynb"
            links += [
                f'<a href="{escape(colab)}">Run it on Colab</a>'
                if parts.hostname == "github.com"
                else f'<a href="{_COLAB}/">Upload it to Colab</a>',
                f'<a href="{escape(binder)}?urlpath=lab/tree/{notebook}">Run it on Binder</a>',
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
