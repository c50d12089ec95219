"""Where the course's handouts and slides find the book's pages."""

import re
from pathlib import Path

from ..pages import Page, pages


def find(target: str, root: Path) -> tuple[Page, str] | None:
    """Return the page that ``sif.md``, ``sif.md#part`` or ``#label`` means, and its address.

    Students have no instructor's page, and no page that is left out, so those are not found.
    """
    file, _, anchor = target.partition("#")
    label = re.compile(rf"^\({re.escape(anchor)}\)=$|name: {re.escape(anchor)}(?![\w-])", re.M)
    for page in pages(root):
        is_meant = Path(file).name == page.path.name if file else label.search(page.source)
        if is_meant and not page.for_instructors:
            return page, f"{page.address}#{anchor}" if anchor else page.address
    return None
