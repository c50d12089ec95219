"""A notebook's first cell, with real pip in an empty environment, on stand-ins for the library."""

import os
import subprocess
import sys
import zipfile
from importlib.metadata import distribution
from io import BytesIO

import pytest

from sentemb_book import wheel
from sentemb_book.export.first_cell import first_cell
from sentemb_lib import __version__

SHOW = "import sentemb_lib; print(sentemb_lib.__version__)"


def write_wheel(folder, version):
    info, path = f"sentemb-{version}.dist-info", folder / f"sentemb-{version}-py3-none-any.whl"
    about = f"Metadata-Version: 2.1\nName: sentemb\nVersion: {version}\nProvides-Extra: notebooks\n"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("sentemb_lib/__init__.py", f'__version__ = "{version}"\n')
        archive.writestr(f"{info}/METADATA", about)
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr(f"{info}/RECORD", "")
    return path


@pytest.fixture
def python(tmp_path):
    """An environment with version 0.1.0, whose wheel still lies beside the notebook."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    program = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"
    with zipfile.ZipFile(tmp_path / "pip.zip", "w") as archive:  # quicker than installing it
        source = distribution("pip").locate_file("pip")
        for path in source.rglob("*"):
            if "__pycache__" not in path.parts:
                archive.write(path, path.relative_to(source.parent))
    settings = os.environ | {"PYTHONPATH": str(tmp_path / "pip.zip"), "PIP_NO_INDEX": "1"}

    def python(*arguments):
        done = subprocess.run(
            [program, *arguments], cwd=tmp_path, env=settings, capture_output=True, check=False
        )
        return (done.stdout + done.stderr).decode(errors="replace").strip()

    assert "Successfully" in python("-m", "pip", "install", write_wheel(tmp_path, "0.1.0"))
    return python


def test_an_older_library_is_upgraded_and_a_newer_one_is_kept(python, tmp_path):
    cell = f"{first_cell(tmp_path)}\n{SHOW}"
    assert f"Put {wheel.NAME} beside this notebook" in python("-c", cell)
    write_wheel(tmp_path, __version__)
    assert python("-c", cell).endswith(f"The library is ready.{os.linesep}{__version__}")
    newer = write_wheel(tmp_path, "0.100.0")
    assert python("-c", cell) == __version__
    python("-m", "pip", "install", newer)
    assert python("-c", cell) == "0.100.0"


def test_a_library_that_was_already_imported_needs_a_restart(python, tmp_path):
    write_wheel(tmp_path, __version__)
    assert "Restart the kernel" in python("-c", f"import sentemb_lib\n{first_cell(tmp_path)}")
    assert python("-c", f"{first_cell(tmp_path)}\n{SHOW}") == __version__


def test_the_readers_wheel_has_the_codes_version_whatever_was_installed():
    with zipfile.ZipFile(BytesIO(wheel.wheel())) as archive:
        about = archive.read(f"sentemb-{__version__}.dist-info/METADATA").decode()
    assert f"Version: {__version__}" in about.splitlines()
