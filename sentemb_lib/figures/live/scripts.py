"""Join the JavaScript modules into one script. Neither a notebook nor file:// can import files."""

import re
from pathlib import Path

from ..theme import COLOURS

FOLDER = Path(__file__).parents[1] / "js"
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./(\w+)\.js";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (function|const) (\w+)", re.MULTILINE)


def _joined(names: list[str]) -> str:
    """Define ``modules[name]`` for these modules, each after those that it imports."""
    parts: dict[str, str] = {}

    def include(name: str) -> None:
        source = (FOLDER / f"{name}.js").read_text(encoding="utf-8")
        for _, needed in _IMPORT.findall(source):
            include(needed)
        exported = ", ".join(found for _, found in _EXPORT.findall(source))
        body = _EXPORT.sub(r"\1 \2", _IMPORT.sub(r"const \1 = modules.\2;", source))
        parts.setdefault(
            name, f"modules.{name} = (() => {{\n{body}return {{ {exported} }};\n}})();"
        )

    for name in names:
        include(name)
    return "\n".join(["const modules = {};", *parts.values()])


def notebook_script(name: str) -> str:
    """Return a plain script that starts one kind of figure, once a notebook has shown it."""
    start = "modules.site.startWhenShown(modules);"
    return f'(() => {{\n"use strict";\n{_joined([name, "site"])}\n{start}\n}})();\n'


def site_script() -> str:
    """Return a plain script that starts every figure of a static page."""
    code = _joined(sorted(path.stem for path in FOLDER.glob("*.js")))
    start = 'addEventListener("DOMContentLoaded", () => modules.site.start(modules));'
    return f'(() => {{\n"use strict";\n{code}\n{start}\n}})();\n'


def stylesheet() -> str:
    """Return the figures' CSS, with each role's colour as a variable such as ``--live-method``."""
    roles = "".join(f"--live-{k}:{v};" for k, v in COLOURS.items())
    return f":root{{{roles}}}\n" + (FOLDER / "live.css").read_text(encoding="utf-8")
