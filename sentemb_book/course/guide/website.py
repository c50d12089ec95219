"""The website that students get: the book's own, without the instructors' pages."""

import io
import re
import shutil
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

import yaml

from ...build import site
from ...pages import ROOT, pages

_LINK = re.compile(r"\[([^\[\]]*)\]\(\.\./course/[^)]*\)")


def write(out: Path, root: Path = ROOT) -> None:
    """Write the site to ``out``, unless that exists. It is built from a copy of the sources."""
    if out.exists():
        print(f"Kept {out}")
        return
    site.run_chapters(root)
    print("Writing the website ...")
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, ignore_cleanup_errors=True) as folder:
        sources, built = Path(folder, "sources").resolve(), Path(folder, "built")
        _copy_for_students(root, sources)
        with redirect_stdout(io.StringIO()):  # it would give the temporary folder's address
            site.build(built, root=sources)
        (built / "html").rename(out)
    print(f"Wrote {out}")


def _copy_for_students(root: Path, sources: Path) -> None:
    public = [page for page in pages(root) if not page.for_instructors]
    for folder in filter(Path.is_dir, {root / "data", *(page.path.parent for page in public)}):
        shutil.copytree(folder, sources / folder.relative_to(root))
    for page in public:
        text = _LINK.sub(r"\1", page.path.read_text(encoding="utf-8-sig"))
        (sources / page.path.relative_to(root)).write_text(text, encoding="utf-8")
    shutil.copyfile(root / "_config.yml", sources / "_config.yml")
    toc = yaml.safe_load((root / "_toc.yml").read_bytes())
    for part in toc["parts"]:
        part["chapters"] = [c for c in part["chapters"] if not c["file"].startswith("course/")]
    toc["parts"] = [part for part in toc["parts"] if part["chapters"]]
    (sources / "_toc.yml").write_text(yaml.safe_dump(toc), encoding="utf-8")
