"""A practice page's ``{task}`` and ``{climb}`` directives, written out for the site or a notebook.

A task's body is its statement, then paragraphs that begin "**Hint.**", then one that begins
"**Solution.**". Its code comes from ``sentemb_lib.practice.tasks``.
"""

import re
from html import escape

from sentemb_lib.practice.tasks.task import find, task_set

_ACTIONS = (
    '<p class="actions"><button type="button" class="go">{}</button>'
    '<button type="button" class="stop" hidden>Stop</button>{}</p>'
    '<div role="status"></div>'
)


def _parts(name: str, body: str) -> tuple[str, str]:
    """Return the statement, and the folded hints and solution, as MyST."""
    rest, mark, solution = body.partition("\n**Solution.** ")
    statement, *hints = re.split(r"\n\*\*Hint\.\*\* ", rest)
    if not (mark and hints):
        raise ValueError(f"The task {name} needs a **Hint.** and a **Solution.**")
    steps = ""  # each hint is inside the one before it, so that they open in order
    for depth, (number, hint) in enumerate(reversed([*enumerate(hints, 1)])):
        steps = _dropdown(f"Hint {number} of {len(hints)}", f"{hint.strip()}\n\n{steps}", depth)
    worked = f"```python\n{find(name).source()}```\n\n{solution.strip()}\n"
    return statement.strip(), steps + "\n" + _dropdown("Worked solution", worked, 0)


def _dropdown(title: str, body: str, depth: int) -> str:
    fence = ":" * (3 + depth)
    return f"{fence}{{dropdown}} {title}\n:class-container: hint\n\n{body.strip()}\n{fence}\n"


def _raw(html: str) -> str:
    return f"```{{raw}} html\n{html}\n```"


def for_site(kind: str, name: str, body: str) -> str:
    """Return MyST that holds an editor, which ``static/practice/page.js`` brings to life."""
    if kind == "climb":
        chapter_tasks = task_set(name)
        box = (
            f'<div class="climb tex2jax_ignore mathjax_ignore" data-chapter="{name}" '
            f'data-parts="{" ".join(chapter_tasks.parts)}"><label>Your sentences, one on each line'
            f'<textarea rows="3">{escape(chapter_tasks.text)}</textarea></label>'
            f'{_ACTIONS.format("Run my functions", "")}<div class="picture"></div></div>'
        )
        return f"{body}\n\n{_raw(box)}"
    statement, helps = _parts(name, body)
    again = (
        '<button type="button" class="back" hidden>Back to what passed</button>'
        '<button type="button" class="again">Start again</button>'
    )
    box = (
        f'<div class="task tex2jax_ignore mathjax_ignore" data-task="{name}">'
        f'<pre class="stub">{escape(find(name).stub)}</pre>{_ACTIONS.format("Check", again)}</div>'
    )
    return f"{statement}\n\n{_raw(box)}\n\n{helps}"


def for_notebook(kind: str, name: str, body: str) -> str:
    """Return MyST that holds a cell for the answer, and a cell that checks it."""
    if kind == "climb":
        call = f'text = """\n{task_set(name).text}\n"""\nclimb("{name}", globals(), fixture, text)'
        return f"{body}\n\n{_cell('climb', call)}"
    (statement, helps), task = _parts(name, body), find(name)
    answer = f"```{{code-cell}}\n{task.stub}```"
    checked = _cell("check", f'check("{name}", {task.name})')
    return f"{statement}\n\n{answer}\n\n{checked}\n\n{helps}"


def _cell(function: str, call: str) -> str:
    return f"```{{code-cell}}\nfrom sentemb_lib.practice import {function}\n\n{call}\n```"
