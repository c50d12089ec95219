"""Make the lectures' PowerPoint files from their text, through pandoc."""

import io
import re
import shutil
import subprocess
from pathlib import Path

from pptx import Presentation

from ... import results
from ...targets import new_files
from .layout import arrange
from .lectures import SOURCES, Slide, for_pandoc, in_steps, lectures, read

_OLDEST = (2, 17)  # the first whose filters can call pandoc.write
_INSTALL = (
    "Install it with 'winget install JohnMacFarlane.Pandoc' on Windows, 'brew install pandoc' on "
    "macOS, or 'sudo apt install pandoc' on Debian and Ubuntu, or see "
    "https://pandoc.org/installing.html. Then run this command again in a new terminal."
)


def write(folder: Path) -> None:
    """Write each lecture that ``folder`` does not have yet. A deck that exists is left alone.

    The figures come from the chapters, which are run if they have no results.
    """
    decks = {folder / f"{source.stem}.pptx": source for source in lectures()}
    missing = {deck: in_steps(read(source)) for deck, source in decks.items() if not deck.exists()}
    for deck in sorted(decks.keys() - missing.keys()):
        print(f"Kept {deck}")
    if not missing:
        return
    pandoc = find_pandoc()
    folder.mkdir(parents=True, exist_ok=True)
    with new_files(list(missing), SOURCES, force=False) as scratch:
        names = sorted({s.figure for slides in missing.values() for s in slides if s.figure})
        figures = results.figures(names)
        for slides, path in zip(missing.values(), scratch, strict=True):
            presentation = Presentation(io.BytesIO(_convert(pandoc, slides)))
            arrange(presentation, slides, figures)
            presentation.save(str(path))
    for deck in missing:
        print(f"Wrote {deck}")


def find_pandoc() -> str:
    """Return pandoc's path, or raise an OSError that says how to get it."""
    path = shutil.which("pandoc")
    if path is None:
        raise FileNotFoundError(f"The slides need pandoc, which is not on PATH. {_INSTALL}")
    banner = subprocess.run([path, "--version"], capture_output=True, check=False).stdout
    version = tuple(map(int, re.findall(rb"\d+", banner)[:2]))
    if version < _OLDEST:
        raise OSError(f"The slides need pandoc 2.17 or newer, and {path} is older. {_INSTALL}")
    return str(Path(path).absolute())


def _convert(pandoc: str, slides: list[Slide]) -> bytes:
    options = ["--from=markdown", "--to=pptx", "--slide-level=2", "--output=-"]
    options += ["--metadata=monofont:Courier New", "--highlight-style=tango"]
    done = subprocess.run(
        [pandoc, *options, "--lua-filter=inline-maths.lua"],
        cwd=SOURCES,  # under some locales, Lua cannot open a path with an accent
        input=for_pandoc(slides).encode("utf-8"),
        capture_output=True,
        check=False,
    )
    if done.returncode:
        reason = done.stderr.decode("utf-8", errors="replace").strip()
        raise OSError(f"pandoc failed on the lecture '{slides[0].title}': {reason}")
    return done.stdout
