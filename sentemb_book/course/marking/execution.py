"""Run cells in another process, under a hard limit, and carry on past one that loops or dies.

nbgrader's own runner gives up when its kernel dies, cannot stop a loop that ignores an
interrupt, and keeps all of a flood of output. A kernel's lost message would also look like a
student's loop. So the cells run in a plain IPython shell, which is killed and started again.
"""

import json
import os
import signal
import site
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import PIPE
from typing import IO

import matplotlib
import psutil

from sentemb_lib.files.home import home

#: How a cell can fail to finish, besides raising an error.
TIMED_OUT, DIED, NOT_RUN = "timed out", "died", "not run"
#: How many times a notebook is started, if its cells loop or die.
RESTARTS = 10
#: The limit is on processor time. A cell that only waits is stopped after this many limits.
PATIENCE = 5
SHELL = Path(__file__).with_name("shell.py")
_START_SECONDS = 120
_SETTINGS = {"MPLBACKEND": "agg", "TQDM_DISABLE": "1", "HF_HUB_OFFLINE": "1", "PYTHONUTF8": "1"} | {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")
}
_SETTINGS |= {"PIP_DRY_RUN": "1", "PIP_NO_INDEX": "1"}  # for a pip that is started from Python
_SETTINGS |= {"PYTHONHASHSEED": "0", "USERNAME": "student", "PYTHONUSERBASE": site.getuserbase()}
# All that students' code gets of the instructor's environment, which may hold secrets.
_INHERITED = ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT")
_FOLDERS = ("HOME", "USERPROFILE", "IPYTHONDIR", "TMPDIR", "TEMP", "TMP")


@dataclass(frozen=True)
class Step:
    """A cell's code. It is not run if the step that it ``needs`` failed.

    A step may ``keep`` the global names under a label. A later one may ``resume`` from them.
    If it ``draws``, its outcome has the figures that it made.
    """

    source: str
    needs: int | None = None
    keep: str = ""
    resume: str = ""
    draws: bool = False


@dataclass(frozen=True)
class Outcome:
    """A cell's ``error`` and its ``message``, what it ``printed``, and any number that it gave."""

    error: str = ""
    message: str = ""
    printed: str = ""
    value: float | None = None
    figures: list[str] = field(default_factory=list)  # PNG files, in base64


def execute(steps: Sequence[Step], timeout: float, stop: threading.Event) -> list[Outcome]:
    """Return each step's outcome. After a loop or a death, the others are run again without it."""
    outcomes: dict[int, Outcome] = {}
    fatal: set[int] = set()
    for _ in range(RESTARTS):
        with _shell(timeout) as (process, replies):
            if _run(process, replies, Step(""), _START_SECONDS, stop).error:
                raise ChildProcessError("IPython did not start, so no notebook can be marked.")
            for i, step in enumerate(steps):
                if step.needs is not None and outcomes[step.needs].error:
                    outcomes[i] = Outcome(NOT_RUN)
                elif i not in fatal:
                    outcome = _run(process, replies, step, timeout, stop)
                    outcomes.setdefault(i, outcome)
                    if outcome.error in (TIMED_OUT, DIED):
                        fatal.add(i)
                        break
        if len(outcomes) == len(steps):
            break
    return [outcomes.get(i, Outcome(NOT_RUN)) for i in range(len(steps))]


@contextmanager
def _shell(timeout: float) -> Iterator[tuple[psutil.Popen, IO[bytes]]]:
    """Start ``shell.py`` in an empty folder. It replies in a file, since a pipe would block us."""
    with tempfile.TemporaryDirectory(prefix="sentemb-", ignore_cleanup_errors=True) as outer:
        folder, replies = tempfile.mkdtemp(dir=outer), Path(outer, "replies")
        env = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        env |= _SETTINGS | dict.fromkeys(_FOLDERS, folder) | {"SENTEMB_HOME": str(home())}
        env["MPLCONFIGDIR"] = matplotlib.get_cachedir()  # or each run would list the fonts afresh
        command = [sys.executable, "-P", str(SHELL), str(replies), str(PATIENCE * timeout)]
        options = {
            "bufsize": 0,
            "stdin": PIPE,
            "cwd": folder,
            "env": env,
            "start_new_session": True,
        }
        replies.touch()
        with replies.open("rb") as reader, psutil.Popen(command, **options) as process:
            try:
                yield process, reader
            finally:
                with suppress(OSError, psutil.Error):
                    if sys.platform != "win32":  # its own group, with whatever it started
                        os.killpg(process.pid, signal.SIGKILL)
                    for member in [*process.children(recursive=True), process]:
                        member.kill()


def _run(
    process: psutil.Popen, replies: IO[bytes], step: Step, timeout: float, stop: threading.Event
) -> Outcome:
    with suppress(OSError, TypeError, ValueError, psutil.Error):  # it has gone, or is garbled
        start, used, line = time.monotonic(), _processor_time(process), b""
        request = [step.source, step.keep, step.resume, step.draws]
        process.stdin.write(json.dumps(request).encode() + b"\n")
        while process.poll() is None and not stop.wait(0.005):
            if (line := line + replies.readline(2**20)).endswith(b"\n"):
                return Outcome(*json.loads(line))
            if (waited := time.monotonic() - start) > PATIENCE * timeout:
                return Outcome(TIMED_OUT)
            if waited > timeout and _processor_time(process) - used > timeout:
                return Outcome(TIMED_OUT)
    if stop.is_set():
        raise InterruptedError("Marking was stopped.")
    return Outcome(DIED)


def _processor_time(process: psutil.Process) -> float:
    """On Windows, the process may only have launched Python, so its children count too."""
    return sum(sum(member.cpu_times()[:2]) for member in [process, *process.children()])
