"""The process in which a student's cells run: an IPython shell, fed through a pipe.

Each line of input is a cell as JSON, and a line in the file of replies says what became of it.
This file is run as a script, and imports nothing from the book.
"""

import base64
import faulthandler
import io
import json
import os
import sys
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import partial
from pathlib import Path
from typing import Any

MOST_CHARACTERS = 4000
MOST_FIGURES = 4
MOST_MEMORY = 4 * 2**30
_INSTALLERS = ("pip", "conda", "mamba", "micromamba", "uv", "sx", "system", "bash", "sh", "script")


class _Printed(io.StringIO):
    """Keeps only the start of what is printed."""

    def write(self, text: str) -> int:
        super().write(text[: MOST_CHARACTERS - self.tell()])
        return len(text)


def _nothing(*arguments: Any, **options: Any) -> list[str]:
    return []


def _take_figures(most: int) -> list[str]:
    """Close every open figure, and return the last few as PNG files in base64."""
    if (pyplot := sys.modules.get("matplotlib.pyplot")) is None:
        return []
    taken: list[str] = []
    for number in pyplot.get_fignums()[::-1][:most]:
        png = io.BytesIO()
        pyplot.figure(number).savefig(png, format="png", dpi=100)
        taken.insert(0, base64.b64encode(png.getvalue()).decode())
    pyplot.close("all")
    return taken


def main(replies: Path, timeout: float) -> None:
    """Run cells until the input ends."""
    # Take the pipe for ourselves, so that input() cannot reach it, and silence any C library.
    cells = os.fdopen(os.dup(0), "rb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # a lower limit is already in force
            resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))

    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    shell: Any = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.ask_exit = partial(sys.exit, "exit() was called, so the rest of its cell was not run")
    shell.enable_gui = shell.showtraceback = _nothing  # the reply carries any error
    shell.display_formatter.mimebundle_formatter.enabled = False  # it would close a figure
    shell.system = shell.getoutput = _nothing  # a "!" line would install things on this machine
    for name in _INSTALLERS:
        shell.register_magic_function(_nothing, "line_cell", name)
    students, tests, kept = shell.user_ns, dict[str, Any](), dict[str, dict[str, Any]]()
    for line in cells:
        source, keep, resume, draws = json.loads(line)
        kept[keep] = dict(students)
        if resume:  # hidden tests have names of their own, and so cannot replace a student's
            students.update(kept.get(resume, {}))
            tests.update(students)
            shell.user_module, shell.user_ns = shell.prepare_user_module(None, tests)
        # The marker stops a loop first. This ends it even if the marker has itself been killed.
        faulthandler.dump_traceback_later(timeout + 10, exit=True, file=nowhere)
        printed = _Printed()
        with redirect_stdout(printed), redirect_stderr(printed):
            result = shell.run_cell(source, store_history=True)
        error = None if result.success else result.error_before_exec or result.error_in_exec
        name, message = ("", "") if error is None else (type(error).__name__, str(error))
        texts = [text[:MOST_CHARACTERS] for text in (name, message, printed.getvalue())]
        is_number = isinstance(result.result, int | float) and not isinstance(result.result, bool)
        value = result.result if is_number else None
        figures = _take_figures(MOST_FIGURES if draws else 0)
        with replies.open("a", encoding="utf-8") as stream:
            print(json.dumps([*texts, value, figures]), file=stream)


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]))
