"""The wheel that readers and students get: all that a notebook needs, and nothing of the course.

The project's own wheel holds the labs' solutions. This one is made from the installed code, so it
needs no build tools, and the same code always gives the same bytes.
"""

import base64
import hashlib
import io
import re
import zipfile
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit

import yaml

import sentemb_lib

from . import edition
from .pages import ROOT, pages

_STEM = f"sentemb-{sentemb_lib.__version__}"
NAME = f"{_STEM}-py3-none-any.whl"
_WHEEL = "Wheel-Version: 1.0\nGenerator: sentemb\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def wheel(root: Path = ROOT) -> bytes:
    """Return the wheel for the book at ``root``."""
    files, info, project = dict(_contents(root)), f"{_STEM}.dist-info", distribution("sentemb")
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE", "licenses/LICENSE-TEXT"):
        files[f"{info}/{name}"] = (project.read_text(name) or "").encode()
    # An editable install keeps the number that the code had when it was installed.
    version = f"Version: {sentemb_lib.__version__}".encode()
    files[f"{info}/METADATA"] = re.sub(rb"(?m)^Version: .*", version, files[f"{info}/METADATA"])
    files[f"{info}/WHEEL"] = _WHEEL.encode()
    record = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def address(root: Path) -> str:
    """Return where this wheel is published: on the site, or with the notebooks on GitHub, or ""."""
    if site := edition.site(root):
        return f"{site}notebooks/{NAME}"
    repository = (edition.config(root).get("repository") or {}).get("url") or ""
    if urlsplit(repository).hostname == "github.com":
        return f"{repository.rstrip('/').removesuffix('.git')}/raw/notebooks/{NAME}"
    return ""


def _contents(root: Path) -> Iterator[tuple[str, bytes]]:
    for package in (Path(sentemb_lib.__file__).parent, Path(__file__).parent):
        for path in sorted(package.rglob("*")):
            name = path.relative_to(package.parent)
            private = any(p.startswith(".") or p in ("_book", "__pycache__") for p in name.parts)
            if path.is_file() and not private:
                yield name.as_posix(), path.read_bytes()
    # Only the pages that the contents list, since a stray copy of a lab could lie beside them.
    for page in pages(root):
        if page.path.parent.name == "chapters":
            yield f"sentemb_book/_book/{page.path.relative_to(root).as_posix()}", page.text.encode()
    drawn = [f"chapters/diagrams/{path.name}" for path in root.glob("chapters/diagrams/*.svg")]
    for source in ("chapters/references.bib", "_config.yml", *sorted(drawn)):
        yield f"sentemb_book/_book/{source}", (root / source).read_bytes()
    for record in sorted((root / "data" / "records").glob("*.npz")):
        yield f"sentemb_book/_book/data/records/{record.name}", record.read_bytes()
    toc = yaml.safe_load((root / "_toc.yml").read_bytes())
    toc["parts"] = [p for p in toc["parts"] if not p["chapters"][0]["file"].startswith("course/")]
    yield "sentemb_book/_book/_toc.yml", yaml.safe_dump(toc).encode()


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
