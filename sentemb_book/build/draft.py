"""Have Sphinx write the site in a folder of its own, and keep its work for the next build.

Sphinx replaces whatever is in its way, so it never writes among a user's files. It also warns only
about the pages that it reads or writes. So a draft is reused only if it was written to its end
with no warning, and if nothing but pages and their results has changed since.
"""

import hashlib
import logging
import shutil
import sys
import warnings
from pathlib import Path

from jupyter_book.sphinx import build_sphinx

from sentemb_lib.files.keys import cache_key, checksums

from ..pages import pages
from . import in_browser, results, runtime

NAME = ".sentemb-draft"


class Draft:
    """The book at ``root``, as Sphinx writes it to ``folder/html``."""

    def __init__(self, folder: Path, root: Path) -> None:
        self.folder, self.root, self.html = folder, root, folder / "html"
        runtime.typesetting()  # so that a build that cannot fetch MathJax stops before its work
        self.python = in_browser.wanted(root)
        self.key = cache_key(repr([str(folder), _other_sources(root), _installed(), self.python]))
        self.is_clean = True
        self._is_begun = False

    def write(self, lacking: dict[str, str]) -> None:
        """Write the pages that changed. ``lacking`` says why some have no results."""
        seal = self.folder / "clean.txt"
        is_sealed = seal.is_file() and seal.read_bytes() == self.key.encode()
        seal.unlink(missing_ok=True)
        if not (is_sealed or self._is_begun) and self.folder.exists():
            shutil.rmtree(self.folder)
        self._is_begun = True
        if not self._sphinx(lacking):
            self.is_clean = False
        if self.is_clean:
            seal.write_bytes(self.key.encode())

    def check(self) -> None:
        """Fail if Sphinx has warned."""
        if not self.is_clean:
            raise _unclean()

    def _sphinx(self, lacking: dict[str, str]) -> bool:
        warnings.filterwarnings("ignore", module="sphinx_external_toc")  # it inspects all objects
        logging.basicConfig()  # before the theme does, which would log every request of a download
        status = build_sphinx(
            self.root,
            self.html,
            doctreedir=self.folder / "doctrees",
            path_config=self.root / "_config.yml",
            noconfig=True,
            confoverrides={
                "external_toc_path": (self.root / "_toc.yml").as_posix(),
                "latex_individualpages": False,
                "nitpicky": True,
                "sentemb_lacking": dict(lacking),
                "sentemb_runtime": self.python,
            },
            warningiserror=True,
            keep_going=True,
            quiet=True,
        )
        if isinstance(status, KeyboardInterrupt):
            raise status
        if isinstance(status, Exception):  # half a site must not take the place of a whole one
            raise _unclean()
        return status == 0


def stamps(root: Path, lacking: dict[str, str]) -> dict[str, str]:
    """Return, by document, a text that changes whenever the page's source or its results do."""
    kept = results.locations(page for page in pages(root) if page.runs)
    found = {}
    for page in pages(root):
        outputs = lacking.get(page.name, "")
        if page in kept and not outputs and kept[page].is_file():
            outputs = f"{kept[page].name} {kept[page].stat().st_mtime_ns}"
        found[page.document] = f"{hashlib.sha256(page.text.encode()).hexdigest()} {outputs}"
    return found


def _unclean() -> ChildProcessError:
    return ChildProcessError("The pages could not be written cleanly. See the messages above.")


def _other_sources(root: Path) -> list[object]:
    """Describe all that the site is made from, apart from the library and the pages."""
    listed = {page.path for page in pages(root)}
    found: list[object] = [str(root), checksums(root, "_*.yml"), checksums(root / "data")]
    for folder in sorted({path.parent for path in listed}):
        files = checksums(folder).items()
        found.append([(name, checksum) for name, checksum in files if folder / name not in listed])
    press = checksums(results.PRESS).items()
    return [*found, [(name, checksum) for name, checksum in press if not name.startswith("_book")]]


def _installed() -> list[str]:
    """Return the names and versions of the installed packages."""
    # Importing setuptools adds its private copies of other packages to the path.
    folders = [Path(folder) for folder in sys.path if Path(folder).name != "_vendor"]
    return sorted({path.name for folder in folders for path in folder.glob("*.dist-info")})
