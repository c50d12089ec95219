"""Build the website as its pages run, so that there is soon something to read."""

import logging
import os
import sys
import tempfile
import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from importlib.metadata import distributions
from pathlib import Path

from jupyter_book.sphinx import build_sphinx

from sentemb_lib._support import keys
from sentemb_lib._support.atomic import taking_turns

from ..pages import ROOT, Page, pages
from . import cleaning, in_browser, output, results, schedule
from .runner import ChapterError, say

_PATIENCE = 30  # seconds that a finished page may wait to be written along with others


def build(out: Path, chapters: Sequence[str] = (), root: Path = ROOT) -> None:
    """Write the site to ``out/html``, and update it as each page gets its results.

    If chapters or pages are named, only those are run. The others keep any results that are still
    current, and otherwise appear without outputs.
    """
    out = out.expanduser().resolve()
    chosen, address = _chosen(chapters, root), (out / "html" / "index.html").as_uri()
    with taking_turns(out / "html"):
        lacking = _lacking(chosen, root)
        due = [page for page in chosen if page.name in lacking]
        python = in_browser.wanted(root)
        if due or not _is_written(out, root, python):
            before = _sources(root)  # so that an edit made during the build is not taken as built
            _run_and_write(out, root, due, lacking, python, address)
            output.finish(out / "html", _fingerprint(root, python, before))
        else:
            say("The pages are up to date")
        results.offer_to_notebooks(results.claims(root))
    cleaning.trim(root)
    say(f"The book is ready. Open {address}")


def run_chapters(root: Path = ROOT) -> None:
    """Bring every page's results up to date, stopping at the first failure."""
    chosen = _chosen((), root)
    lacking = _lacking(chosen, root)
    with schedule.running(page for page in chosen if page.name in lacking) as futures:
        for future in futures:
            future.result()
    cleaning.trim(root)


@contextmanager
def for_printing(root: Path = ROOT) -> Iterator[Path]:
    """Yield a site with all its results: the one in ``_build`` if it is current, or a new one."""
    run_chapters(root)
    out = Path("_build").resolve()
    if _is_written(out, root, in_browser.wanted(root)):
        with taking_turns(out / "html"):
            yield out / "html"
        return
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        if not _sphinx(Path(folder), root, {}, {}, afresh=True):
            raise _unclean()
        yield Path(folder, "html")


def _is_written(out: Path, root: Path, python: dict[str, Path]) -> bool:
    return output.is_finished(out / "html", _fingerprint(root, python))


def _chosen(names: Sequence[str], root: Path) -> list[Page]:
    """Return the pages to run. A chapter's name stands for all of its pages."""
    notebooks = [page for page in pages(root) if page.runs]
    wanted = {Path(name).stem.lower() for name in names}
    if unknown := sorted(wanted - {name for p in notebooks for name in (p.name, p.chapter)}):
        choices = ", ".join(dict.fromkeys(page.chapter for page in notebooks))
        raise ValueError(f"There is no chapter {unknown[0]!r}. Choose from {choices}.")
    return [p for p in notebooks if not wanted or wanted & {p.name, p.chapter} or p.gathers_claims]


def _lacking(chosen: list[Page], root: Path) -> dict[str, str]:
    """Return, for each page that has no results, why: it is "waiting", or was "skipped"."""
    notebooks = [page for page in pages(root) if page.runs]
    stale = {page for page in notebooks if not results.is_current(page)}
    if any(page.makes_claims for page in stale & set(chosen)):
        stale |= {page for page in notebooks if page.gathers_claims}
    for chapter in dict.fromkeys(page.chapter for page in notebooks):
        own = {page for page in stale if page.chapter == chapter}
        if not own:
            say(f"{chapter} is up to date")
        elif own.isdisjoint(chosen):
            say(f"{chapter} was not asked for, so it will lack outputs")
    return {page.name: "waiting" if page in chosen else "skipped" for page in stale}


def _run_and_write(
    out: Path,
    root: Path,
    due: list[Page],
    lacking: dict[str, str],
    python: dict[str, Path],
    address: str,
) -> None:
    failures = []
    scratch = tempfile.TemporaryDirectory(prefix="sentemb-", ignore_cleanup_errors=True)
    with scratch, schedule.running(due) as futures:
        draft = Path(scratch.name).resolve()  # Sphinx replaces whatever is in its way
        say("Writing the pages ...")
        clean = _sphinx(draft, root, lacking, python, afresh=True)
        output.update(out / "html", draft / "html")
        if due:
            say(f"You can start reading. Open {address}\nResults appear as their pages finish.")
        while os.environ.get("SENTEMB_REPLAY") and wait(futures, 1).not_done:
            continue  # nobody reads a build that is under test, so its site is updated once
        while futures:
            for future in _next_batch(futures):
                page = futures.pop(future)
                try:
                    future.result()
                    del lacking[page.name]
                except ChapterError as error:  # any other, such as a full disk, would fail them all
                    print(error, file=sys.stderr)
                    lacking[page.name] = "failed"
                    failures.append(str(error))
            clean &= _sphinx(draft, root, lacking, python, afresh=False)
            output.update(out / "html", draft / "html")
            say(f"On the site: {len(due) - len(futures)} of the {len(due)} pages to run")
    if failures:
        raise ChapterError("\n\n".join([*failures, f"The other pages are ready at {address}"]))
    if not clean:
        raise _unclean()


def _next_batch(futures: dict[Future[None], Page]) -> set[Future[None]]:
    """Wait for some pages to finish. Writing takes seconds, so it is not done after each one."""
    done, deadline = set[Future[None]](), float("inf")
    while len(done) < len(futures) and time.monotonic() < deadline:
        done |= wait(futures.keys() - done, 1, FIRST_COMPLETED).done  # Ctrl-C is seen in between
        if done:
            deadline = min(deadline, time.monotonic() + _PATIENCE)
        parts = {future: (page.chapter, page.kind) for future, page in futures.items()}
        if {parts[f] for f in done} - {parts[f] for f in futures.keys() - done}:
            break  # a chapter's lessons are complete, or its retest
    return done


def _sphinx(
    out: Path, root: Path, lacking: dict[str, str], python: dict[str, Path], afresh: bool
) -> bool:
    """Write every page, or those whose entry in ``lacking`` changed. Say if nothing warned."""
    warnings.filterwarnings("ignore", module="sphinx_external_toc")  # it inspects every live object
    logging.basicConfig()  # before the theme does, which would log every request of a download
    status = build_sphinx(
        root,
        out / "html",
        doctreedir=out / ".doctrees",
        path_config=root / "_config.yml",
        noconfig=True,
        confoverrides={
            "external_toc_path": (root / "_toc.yml").as_posix(),
            "latex_individualpages": False,
            "nitpicky": True,
            "sentemb_lacking": dict(lacking),
            "sentemb_runtime": python,
        },
        force_all=afresh,
        freshenv=afresh,
        warningiserror=True,
        keep_going=True,
        quiet=True,
    )
    if isinstance(status, KeyboardInterrupt):
        raise status
    if isinstance(status, Exception):  # half a site must not take the place of a whole one
        raise _unclean()
    return status == 0


def _unclean() -> ChildProcessError:
    return ChildProcessError("The pages could not be written cleanly. See the messages above.")


def _sources(root: Path) -> list[object]:
    paths = {root / name for name in ("_config.yml", "_toc.yml", "data")}
    paths |= {keys.ROOT, Path(__file__).parents[1]}
    return _describe(paths | {page.path.parent for page in pages(root)})


def _fingerprint(root: Path, python: dict[str, Path], sources: list[object] | None = None) -> str:
    """Name all that the pages are made from: sources, results, code and installed packages."""
    kept = _describe(results.location(page) for page in pages(root) if page.runs)
    # Importing setuptools adds its private copies of other packages to the path.
    path = [folder for folder in sys.path if Path(folder).name != "_vendor"]
    installed = sorted({f"{found.name} {found.version}" for found in distributions(path=path)})
    return keys.cache_key(inputs=repr([sources or _sources(root), kept, installed, python]))


def _describe(paths: Iterable[Path]) -> list[object]:
    """Return the names, sizes and times of the files at or under some paths."""
    files = (file for path in paths for file in (path, *path.rglob("*")) if file.is_file())
    seen = {str(file): file.stat() for file in files if "__pycache__" not in file.parts}
    return [*sorted((name, about.st_size, about.st_mtime_ns) for name, about in seen.items())]
