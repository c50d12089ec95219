"""Fetch what runs in the reader's browser: MathJax, the fonts, Pyodide, NumPy and CodeMirror.

Each package is pinned to a checksum and kept in the cache. npm fetches them if it is installed, so
that a user's mirror applies. If it is missing or fails, a CDN has the same packages.
"""

import hashlib
import shutil
import ssl
import subprocess
import tarfile
import urllib.request
from dataclasses import dataclass
from functools import partial
from http.client import HTTPException
from pathlib import Path

import certifi

from sentemb_lib.files.atomic import sha256
from sentemb_lib.files.download import DownloadError, Wheel, get_wheel
from sentemb_lib.files.home import home, read_or_make

CDN = "https://cdn.jsdelivr.net/npm"


@dataclass(frozen=True)
class Package:
    """Some files of a package on npm. ``digest`` is the SHA-256 of their SHA-256s, in order."""

    name: str
    files: list[str]
    digest: str

    @property
    def stem(self) -> str:
        """The name that npm gives its archive, and the cache its folder."""
        return self.name.removeprefix("@").replace("/", "-").replace("@", "-")


def _text_font(family: str, digest: str) -> Package:
    faces = [
        f"files/{family}-{subset}-wght-{style}.woff2"
        for subset in ("latin", "latin-ext", "greek")
        for style in ("normal", "italic")
    ]
    return Package(f"@fontsource-variable/{family}@5.3.2", [*faces, "LICENSE"], digest)


_MATHJAX_PARTS = "startup core input/tex output/chtml a11y/assistive-mml"
_TEX_EXTENSIONS = "amscd bbox boldsymbol braket cancel color enclose extpfeil html unicode verb"
_TEX_FACES = "b bi brk c cb f fb i lo m mi n ob os s3 s4 so ss ssb ssi v zero"
WHOLE_MATHJAX = "tex-mml-svg-mathjax-tex.js"  # needs no other file. The site does not carry it.
# By their folders in the site's _static. MathJax's TeX font has no ranges that load later.
TYPESETTING = {
    "mathjax": Package(
        "mathjax@4.1.3",
        [f"{part}.js" for part in _MATHJAX_PARTS.split()]
        + [f"input/tex/extensions/{name}.js" for name in _TEX_EXTENSIONS.split()],
        "fd2ac98660e78301a67895c69b0f2d313d91074ae64eac7a7545d393018a2b41",
    ),
    "mathjax/font": Package(
        "@mathjax/mathjax-tex-font@4.1.3",
        ["chtml.js", WHOLE_MATHJAX]
        + [f"chtml/woff2/mjx-tex-{face}.woff2" for face in _TEX_FACES.split()],
        "c2b623583bfbda86260a7e3a020fdceaadd45fa623b2351efd3d39baa8181720",
    ),
    "fonts/source-serif-4": _text_font(
        "source-serif-4", "adeba19da9c61295e65ab69e999ab9eeffc303de629c63437ffcdfc6bd8750cc"
    ),
    "fonts/source-sans-3": _text_font(
        "source-sans-3", "46bc4af45753b707041ea9381fca8ae84d91cb1e220fdee8a1acea613cc37fd1"
    ),
}
PYTHON = [
    Package(
        "pyodide@314.0.8",
        [
            "pyodide.mjs",
            "pyodide.asm.mjs",
            "pyodide.asm.wasm",
            "python_stdlib.zip",
            "pyodide-lock.json",
        ],
        "eec57347c926aa224efcbe2b78c3c613aee8ec6dc66e72424f7eeab441d86c62",
    ),
    Package(
        "codemirror@5.65.21",
        ["lib/codemirror.css", "lib/codemirror.js", "mode/python/python.js", "LICENSE"],
        "36a21478cd94fb082f793f2cfc5de7dec40325291794f614abfaa628b0c0b1bc",
    ),
]
NUMPY = Wheel(
    "numpy",
    "2.6.0",
    5_494_273,
    "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
    built_for=("314", "pyemscripten_2026_0_wasm32"),
)


def typesetting() -> dict[str, Path]:
    """Return the files of MathJax and the fonts, by their paths in the site's ``_static``."""
    return {
        f"{folder}/{name}": path
        for folder, package in TYPESETTING.items()
        for name, path in _cached(package).items()
    }


def files() -> dict[str, Path]:
    """Return the files that run Python in the page, by their names."""
    found = {path.name: path for package in PYTHON for path in _cached(package).values()}
    return found | {"numpy.whl": get_wheel(NUMPY, "NumPy for the page")}


def files_or_notice() -> dict[str, Path]:
    """Return the files, or else say what is missing and return none. A book can do without."""
    try:
        return files()
    except OSError as error:
        print(f"{error}\nUntil then, the practice pages cannot run code. All else will work.")
        return {}


def _cached(package: Package) -> dict[str, Path]:
    """Return where each of a package's files is, first fetching them if the cache lacks one."""
    folder = home() / "downloads" / package.stem
    return read_or_make(folder, partial(_if_intact, package), partial(_fetch, package, folder))


def _if_intact(package: Package, folder: Path) -> dict[str, Path] | None:
    paths = {name: folder / Path(name).name for name in package.files}
    if not all(path.is_file() for path in paths.values()):
        return None
    digests = "".join(sha256(path) for path in paths.values())
    return paths if hashlib.sha256(digests.encode()).hexdigest() == package.digest else None


def _fetch(package: Package, placed: Path, draft: Path) -> None:
    print(f"Fetching {package.name} ...")
    npm = shutil.which("npm")
    ways = {"npm": partial(_from_npm, npm, package, draft.parent)} if npm else {}
    ways[CDN] = partial(_from_cdn, package)
    problems = ""
    draft.mkdir()
    for source, way in ways.items():
        try:
            contents = way()
        except (OSError, HTTPException, KeyError, tarfile.TarError) as error:
            problems += f"\n    from {source}: {error}"
            continue
        for name, content in contents.items():
            (draft / Path(name).name).write_bytes(content)
        if _if_intact(package, draft):
            return
        problems += f"\n    from {source}: a file has the wrong checksum"
    raise DownloadError(
        f"Could not fetch {package.name}{problems}\nTry again with a network. Or, on another "
        f"machine, run\n    npm pack {package.name}\nand put its {', '.join(package.files)} "
        f"directly in\n    {placed}"
    )


def _from_npm(npm: str, package: Package, scratch: Path) -> dict[str, bytes]:
    options = ["--ignore-scripts", "--fetch-retries=0", "--fetch-timeout=60000", "--loglevel=error"]
    done = subprocess.run(
        [npm, "pack", package.name, *options],
        cwd=scratch,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode:
        raise OSError(" ".join(done.stderr.splitlines()[:3]))
    with tarfile.open(scratch / f"{package.stem}.tgz") as archive:
        members = {name: archive.extractfile(f"package/{name}") for name in package.files}
        return {name: member.read() if member else b"" for name, member in members.items()}


def _from_cdn(package: Package) -> dict[str, bytes]:
    contents, trusted = {}, ssl.create_default_context()
    trusted.load_verify_locations(certifi.where())  # python.org's Python for macOS has none
    for name in package.files:
        address = f"{CDN}/{package.name}/{name}"
        with urllib.request.urlopen(address, timeout=60, context=trusted) as response:
            contents[name] = response.read()
    return contents
