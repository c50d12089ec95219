"""Keep a spreadsheet from running somebody's text as a formula."""

import re

# A quotation mark counts too: in a file without quoting, it would hide the sign after it.
_FORMULA = r"""\s*[=+\-@＝＋－＠"]"""


def guarded(text: str) -> str:
    """Put an apostrophe before a text that could be read as a formula."""
    return f"'{text}" if re.match(_FORMULA, text) else text


def unguarded(cell: str) -> str:
    """Undo ``guarded``."""
    return re.sub(f"^'(?={_FORMULA})", "", cell)
