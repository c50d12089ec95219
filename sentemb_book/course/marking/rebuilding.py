"""Put a student's answers among the lab's own cells, and set aside whatever else they wrote.

nbgrader's OverwriteCells needs its database, and does not restore a deleted set-up cell.
"""

from collections.abc import Sequence
from dataclasses import replace

from nbformat import from_dict
from nbgrader.utils import compute_checksum, is_locked, is_solution

from ..labs.lab import STUDENT_ID, TOOLS, Lab, cell_name, is_test, is_written
from .added_code import bound, needed, statements
from .handed_in import Cell


class Rebuilt:
    """The ``code`` to run, in order, and the cells that make up each of the ``answers``.

    What else the student wrote is ``unplaced``. An answer is ``contested`` if that has another
    version of its function, or of one that it calls.
    """

    def __init__(self, cells: Sequence[Cell], lab: Lab, student_id: str) -> None:
        self._originals = {cell_name(cell): cell for cell in lab.release.cells}
        self._cells, self._taken = cells, set[str]()
        self.code: list[Cell] = []
        self.answers: dict[str, list[Cell]] = {}
        self.contested: set[str] = set()
        self.problems = self._tampering()
        for cell in lab.master.cells:
            name = cell_name(cell)
            source = self._originals[name].source if name in self._originals else ""  # all hidden
            edited = [c for c in cells if c.name == name and c.source.strip() != source.strip()]
            if cell.cell_type == "code":
                if name == STUDENT_ID:
                    source = f"STUDENT_ID = {student_id!r}"
                elif is_solution(cell):
                    source = self._add_helpers(name, source, edited)
                elif edited and not is_locked(cell):  # the instructor's own, left open
                    source = edited[0].source
                self.code.append(Cell(name, "code", source))
                if not is_test(cell):
                    self._taken |= bound(source)
            if is_written(cell):
                self.answers[name] = self._near(name)
        self.unplaced = self._unplaced()

    def _add_helpers(self, name: str, stub: str, edited: list[Cell]) -> str:
        """Add what an answer needs from the student's other cells, and return its own code."""
        task = bound(stub)
        answer = min(edited, key=lambda c: not bound(c.source) & task, default=Cell(name, "", ""))
        own = [cell for cell in self._cells if not self._intact(cell)]
        place = own.index(answer) if answer in own else len(own)
        others = [
            (i, cell, statement)
            for i, cell in enumerate(own)
            if cell.kind == "code" and i != place
            for statement in statements(cell.source)
        ]
        above = [statement for i, _, statement in others if i < place]
        below = [statement for i, _, statement in others if i > place]
        uses = task.union(*(statement.reads for statement in statements(answer.source)))
        helpers = needed(uses, above, below, self._taken | bound(answer.source))
        for _, cell, one in others:
            rival = one.binds & (uses if one.source.startswith("def ") else task)
            if rival and one not in helpers and cell.name not in self._originals.keys() - {name}:
                self.contested.add(name)
        if not (edited or helpers) and any(f"def {n}" in c.source for n in task for c in own):
            self.contested.add(name)  # it is there, but as text or with a syntax error
        added = [Cell("", "code", statement.source) for statement in helpers]
        self.code += added
        self.answers[name] = [*added, answer]
        self._taken |= task
        return answer.source if edited or helpers else stub

    def _near(self, name: str) -> list[Cell]:
        """Return a written answer, which is often typed in a new cell just above or below."""
        names, near, last = ["", *self._originals], [], ""
        for cell in self._cells:
            last = cell.name if cell.name in self._originals else last
            if last == name or (last == names[names.index(name) - 1] and cell.name != last):
                near.append(cell)
        return [cell for cell in near if not self._intact(cell)]

    def _unplaced(self) -> list[Cell]:
        """Return the lines that the student wrote anywhere but in an answer."""
        placed = [cell for cells in self.answers.values() for cell in cells]
        sources = [cell.source for cell in [*self._originals.values(), *placed, *self.code]]
        known, unplaced = {line.strip() for text in sources for line in text.splitlines()}, []
        for cell in (c for c in self._cells if c.name != STUDENT_ID and not self._intact(c)):
            if lines := [line for line in cell.source.splitlines() if line.strip() not in known]:
                unplaced.append(replace(cell, source="\n".join(lines)))
        return unplaced

    def _intact(self, cell: Cell) -> bool:
        """Say whether a cell is as the lab has it now, or as it was when handed out."""
        if cell.source.strip() in ["", *(one.source.strip() for one in self._originals.values())]:
            return True
        original = self._originals.get(cell.name)
        return original is not None and cell.checksum == compute_checksum(
            from_dict({**original, "source": cell.source})
        )

    def _tampering(self) -> list[str]:
        changed = []
        for name, original in self._originals.items():
            copies = [cell for cell in self._cells if cell.name == name]
            intact = copies if is_solution(original) else [*filter(self._intact, copies)]
            if not intact and (is_solution(original) or is_test(original) or name == TOOLS):
                changed.append(name)
        return [f"Deleted, or edited though locked: {', '.join(changed)}."] if changed else []
