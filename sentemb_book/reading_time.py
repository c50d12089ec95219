"""An estimate of how long a lesson takes to read."""

from . import markdown
from .pages import Page

# In minutes: for a word of prose, a displayed equation, and a line of code that is in view.
_WORD, _EQUATION, _LINE = 1 / 200, 0.4, 0.05


def minutes(page: Page) -> int:
    """Return the time to the nearest five minutes. What is folded away does not count."""
    total = _time(page.text)
    return max(5, 5 * round(total / 5))


def _time(text: str) -> float:
    total = 0.0
    for token in markdown.parse(text):
        box = markdown.directive(token)
        if token.type == "inline":
            total += _WORD * len(token.content.split())
        elif token.type in markdown.MATHS:
            total += _EQUATION
        elif box and box.is_code:
            if not {"hide-input", "remove-input"} & set(box.options.get("tags", [])):
                total += _LINE * len(box.body.splitlines())
        elif box and box.name != "dropdown":
            total += _time(box.body)
    return total
