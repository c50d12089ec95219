"""In a build's kernel: have the library's objects display as the site needs them.

The library knows nothing of this. Large data travels in an output's metadata, from which the
extension moves it into files.
"""

import base64
import gc
from functools import wraps
from typing import TYPE_CHECKING, Any

from IPython import get_ipython
from IPython.display import display

from sentemb_lib import practice
from sentemb_lib.practice.tasks import fixtures
from sentemb_lib.vectors.shipping import as_file, vocabulary

from . import controls

if TYPE_CHECKING:
    from sentemb_lib import WordVectors
    from sentemb_lib.figures.live.figure import LiveFigure

_LARGE = 20_000  # characters of JSON


def start() -> None:
    """Prepare for a page's first cell."""
    gc.set_threshold(100_000)  # by default a tenth of importing goes on looking for garbage
    controls.start()
    formatter = get_ipython().display_formatter.ipython_display_formatter
    formatter.for_type_by_name("sentemb_lib.figures.live.figure", "LiveFigure", _show_live)
    pack = practice.pack

    @wraps(pack)
    def pack_for_the_page(chapter: str, vectors: "WordVectors | None" = None, **things: Any) -> Any:
        fixture = pack(chapter, vectors, **things)
        display({"text/plain": ""}, metadata=shipped(chapter, vectors, fixture), raw=True)
        return fixture

    practice.pack = pack_for_the_page


def _show_live(figure: "LiveFigure") -> None:
    """Put a figure's large parts in files, which pages share and load after their text."""
    data, names, files = {}, {}, {}
    for key, value in figure.data.items():
        name, text = as_file(value)
        if len(text) > _LARGE:
            names[key], files[name] = name, text
        else:
            data[key] = value
    data |= {"files": names, "links": True}  # only on the site can it link to other pages
    markup = type(figure)(figure.name, data, figure.fallback).html()
    display({"text/html": markup}, metadata={"files": files}, raw=True)


def shipped(chapter: str, vectors: "WordVectors | None", fixture: dict[str, Any]) -> dict[str, Any]:
    """Return the "fixtures" and "files" that a practice page loads for its final task."""
    own, frozen, files = dict(fixture), {}, {}
    if vectors and "units" in own:
        del own["units"], own["table"]  # they are in the file that the live figures load
        name, text = as_file(vocabulary(vectors))
        frozen["words"], files[name] = f"@{name}", text
    frozen[chapter] = base64.b64encode(fixtures.freeze(own)).decode()
    return {"fixtures": frozen, "files": files}
