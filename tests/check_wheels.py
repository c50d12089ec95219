"""Ask the package index whether every pin has a wheel for every supported platform and Python.

Run it before a release: ``python tests/check_wheels.py``. It installs nothing, and deletes each
platform's downloads before it starts on the next.
"""

import subprocess
import sys
import tempfile
import tomllib
from itertools import product
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

ROOT = Path(__file__).parents[1]
PYTHONS = ["3.11", "3.12", "3.13", "3.14"]
GLIBC = ["2014", *(f"_2_{minor}" for minor in range(17, 29))]  # pip does not try the older ones
PLATFORMS = {  # sys_platform and platform_machine, and the tags of the wheels that install there
    ("linux", "x86_64"): [f"manylinux{glibc}_x86_64" for glibc in GLIBC],
    ("linux", "aarch64"): [f"manylinux{glibc}_aarch64" for glibc in GLIBC],
    ("darwin", "arm64"): ["macosx_14_0_arm64"],
    ("win32", "AMD64"): ["win_amd64"],
}
COMPILED = {("pytrec-eval-terrier", "aarch64")}  # a test tool, which `run.py test` builds there


def readers_pins():
    lines = (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
    return [Requirement(line.partition("#")[0]) for line in lines if "==" in line]


def dev_tools():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return [Requirement(line) for line in project["optional-dependencies"]["dev"]]


def pip(*arguments):
    command = [sys.executable, "-m", "pip", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def is_listed(pin, target):
    """Look a pin up without downloading it. PyTorch's wheels have hundreds of megabytes."""
    listing = pip("index", "versions", *target, pin.name).stdout
    versions = listing.partition("Available versions:")[2].partition("\n")[0]
    return any(pin.specifier.filter(versions.replace(",", " ").split()))


def check(pins, target):
    """Return the pins that lack a wheel, and the names of those whose wheel suits any platform."""
    missing = [pin for pin in pins if pin.name == "torch" and not is_listed(pin, target)]
    small = [pin for pin in pins if pin.name != "torch"]
    with tempfile.TemporaryDirectory() as folder:

        def downloads(some):
            options = ["--no-deps", "--no-cache-dir", "--dest", folder, *target]
            wanted = [f"{pin.name}{pin.specifier}" for pin in some]
            return pip("download", *options, *wanted).returncode == 0

        if not downloads(small):  # pip stops at the first that is missing
            missing += [pin for pin in small if not downloads([pin])]
        portable = Path(folder).glob("*-none-any.whl")
        return missing, {parse_wheel_filename(path.name)[0] for path in portable}


def main():
    pins, status = [*readers_pins(), *dev_tools()], 0
    for python, (system, machine) in product(PYTHONS, PLATFORMS):
        there = {"sys_platform": system, "platform_machine": machine, "python_version": python}
        wanted = [pin for pin in pins if pin.marker is None or pin.marker.evaluate(there)]
        wanted = [pin for pin in wanted if (pin.name, machine) not in COMPILED]
        target = ["--only-binary=:all:", f"--python-version={python}"]
        target += [f"--platform={tag}" for tag in PLATFORMS[system, machine]]
        missing, portable = check(wanted, target)
        pins = [pin for pin in pins if canonicalize_name(pin.name) not in portable]
        verdict = f"no wheel for {', '.join(map(str, missing))}" if missing else "all have wheels"
        print(f"Python {python} on {system} {machine}: {verdict}", flush=True)
        if missing:
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
