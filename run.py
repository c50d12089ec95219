"""Set up the book's environment in .venv, then build, test or open the book.

    python3 run.py build [CHAPTER...]   run the chapters and write _build/html
    python3 run.py lab                  open the chapters in JupyterLab
    python3 run.py test [--book]        lint, type-check and test; --book also checks the site
    python3 run.py fetch                download the data now, for use offline

Put --gpu first to install PyTorch with its GPU libraries on Linux.
Any other command goes to `sentemb`. Only the standard library is needed to start.
"""

from __future__ import annotations  # so that an old Python gets as far as the version check

import hashlib
import os
import platform
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "installed.txt"  # written last, so it proves that an install ran to its end
OLDEST, NEWEST = (3, 11), (3, 14)  # the Pythons for which requirements.txt has wheels
CPU_INDEX = "https://download.pytorch.org/whl/cpu"
LONGEST_FOLDER = 96  # Windows allows 259 characters, and JupyterLab's longest path takes the rest
ELSEWHERE = "The website needs only a browser, and the notebooks run on Colab: see the README."


def call(*arguments: str | Path, cwd: Path | None = ROOT) -> int:
    """Run a command and return its exit status. Ctrl-C is left for the command to handle."""
    with subprocess.Popen([str(argument) for argument in arguments], cwd=cwd) as process:
        while True:
            try:
                return process.wait()
            except KeyboardInterrupt:
                continue


def wanted_stamp() -> str:
    """Describe the install that is needed. A moved folder needs a new one."""
    files = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    return f"{ROOT}\n{hashlib.sha256(files).hexdigest()}"


def obstacle() -> str:
    """Say why the install would fail on this machine, if that can be known beforehand."""
    kind = sysconfig.get_platform()
    if sys.maxsize < 2**32:
        return f"PyTorch has no packages for a 32-bit Python. Install a 64-bit one. {ELSEWHERE}"
    if kind == "win-arm64":
        return f"There are no packages for Windows on ARM. Try the x86-64 Python. {ELSEWHERE}"
    if kind.startswith("macosx"):
        if platform.machine() != "arm64":
            return f"PyTorch and Numba have no packages for an Intel Mac's Python. {ELSEWHERE}"
        if int(platform.mac_ver()[0].partition(".")[0] or 14) < 14:
            return f"PyTorch has no packages for macOS 13 or older. {ELSEWHERE}"
    if kind.startswith("linux") and platform.machine() not in ("x86_64", "aarch64"):
        return f"PyTorch has no packages for {platform.machine()}. {ELSEWHERE}"
    if kind.startswith("win") and len(str(ROOT)) > LONGEST_FOLDER and not long_paths():
        return (
            f"This folder's path has {len(str(ROOT))} characters, and Windows' limit leaves room "
            f"for {LONGEST_FOLDER}. Move the folder to a shorter path, such as C:\\sentemb."
        )
    return ""


def long_paths() -> bool:
    """Say whether Windows has been set to lift its limit on paths."""
    if sys.platform != "win32":
        return False
    import ctypes

    return bool(ctypes.windll.ntdll.RtlAreLongPathsEnabled() & 1)


def pip_has_sources() -> bool:
    """Say whether the user has given pip an index or links, in its files or its variables."""
    command = [str(PYTHON), "-m", "pip", "config", "list"]
    settings = subprocess.run(command, capture_output=True, check=False).stdout
    return bool(re.search(rb"\.((extra-)?index-url|find-links|no-index)='[^']", settings))


def set_up(gpu: bool = False, tests: bool = False) -> None:
    """Make .venv match the requirements, doing nothing if it already does."""
    found = STAMP.read_text(encoding="utf-8") if STAMP.is_file() and PYTHON.exists() else ""
    had_gpu, had_tests = (option in found.splitlines() for option in ("gpu", "tests"))
    current = found.startswith(wanted_stamp())
    if current and had_gpu >= gpu and had_tests >= tests:
        return
    if problem := obstacle():
        sys.exit(problem)
    if found.startswith(f"{ROOT}\n") and had_gpu >= gpu:
        reason = "The tests need their tools" if current else "The requirements have changed"
        print(f"{reason}. Updating .venv ...", flush=True)
        STAMP.unlink()
    else:
        # pip takes a half-unpacked package for a whole one, so an unfinished .venv is emptied.
        print("Setting up .venv. This takes a few minutes, once ...", flush=True)
        if call(getattr(sys, "_base_executable", sys.executable), "-m", "venv", "--clear", VENV):
            sys.exit("Could not create .venv. On Debian or Ubuntu, install python3-venv first.")
    wanted = ["--requirement", "requirements.txt"]
    if sys.version_info[:2] > NEWEST:
        print("This Python is newer than the tested versions, so the latest ones are used.")
        wanted = ["--editable", ".[book]"]
    if tests:
        wanted += ["--editable", ".[dev]"]
    gpu = gpu or had_gpu
    if sysconfig.get_platform().startswith("linux") and not gpu and not pip_has_sources():
        wanted = ["--extra-index-url", CPU_INDEX, *wanted]  # or torch brings gigabytes of CUDA
    if call(PYTHON, "-m", "pip", "install", "--disable-pip-version-check", *wanted):
        sys.exit("The install did not finish: see pip's message above. Run this again to retry.")
    options = [option for option, chosen in [("gpu", gpu), ("tests", tests)] if chosen]
    STAMP.write_text("\n".join([wanted_stamp(), *options]), encoding="utf-8")


def test(options: list[str]) -> int:
    """Run every check, even after one fails. The options go to pytest."""
    pytest = ["pytest", "--numprocesses=2", "--dist=loadfile", "--no-loadscope-reorder", *options]
    steps = [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], pytest]
    if "--book" in options:
        os.environ["SENTEMB_REPLAY"] = "1"  # while each lesson's kernel is there, rerun its cells
        steps.insert(-1, ["sentemb_book", "build"])
    failed = [" ".join(step) for step in steps if call(PYTHON, "-m", *step)]
    if failed:
        print(f"Failed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


def main(arguments: list[str]) -> int:
    """Run the command line, and return its exit status."""
    gpu = arguments[:1] == ["--gpu"]
    arguments = arguments[gpu:]
    if not arguments or arguments[0] in ("-h", "--help"):
        print(__doc__)
        return 0
    if sys.version_info < OLDEST:
        sys.exit(f"The book needs Python 3.11 or newer, but this is {sys.version.split()[0]}.")
    set_up(gpu, tests=arguments[0] == "test")
    if arguments[0] == "test":
        return test(arguments[1:])
    return call(PYTHON, "-m", "sentemb_book", *arguments, cwd=None)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
