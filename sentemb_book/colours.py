"""The site's colours for text, for the notebooks and slides that cannot load its stylesheet."""

import re
from functools import cache
from pathlib import Path

STATIC = Path(__file__).parent / "static"
_CLASS = re.compile(r"\\class\{(\w+)\}")


@cache
def light() -> dict[str, str]:
    """Return each role's colour in the light theme."""
    first_block = (STATIC / "colours.css").read_text(encoding="utf-8").partition("}")[0]
    return dict(re.findall(r"--(\w+): (#\w{6});", first_block))


def written_out(tex: str) -> str:
    r"""Replace each ``\class{role}`` by the colour itself."""

    def colour(found: re.Match[str]) -> str:
        if found[1] not in light():
            raise ValueError(f"{found[0]} names no colour. Choose from {', '.join(light())}.")
        return rf"\textcolor{{{light()[found[1]]}}}"

    return _CLASS.sub(colour, tex)
