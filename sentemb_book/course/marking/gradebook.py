"""Send the marks back: the gradebook, and the files that Moodle and Canvas import."""

import io
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import nbformat

from . import feedback, senders
from .class_list import Class, Person, Worksheet, same_name
from .handed_in import id_key
from .marks import Result
from .sheets import Table, as_csv

Row = dict[str, str | float]
_MISSING = (
    "These marks for {} are in no upload. Pass the assignment's grading worksheet from Moodle, "
    "or Canvas's gradebook, to --class-list. Enter a group's marks by hand."
)


def gradebook(results: Sequence[Result], labs: Sequence[str], roll: Class) -> Table:
    """Return a row for each student, those who handed in nothing too, and a column for each lab."""
    students, listed = defaultdict(list), {person.id: person for person in roll.people}
    for result in results:
        students[result.student].append(result)
    rows: Table = []
    for student, own in students.items():
        marks = {r.lab: r.earned() for r in own if r.lab}
        person = listed.get(max(r.person for r in own))
        who = [person.id, person.name] if person else [own[0].student_id, own[0].name]
        notes = [f"{r.lab} has {r.unmarked} unmarked." for r in own if r.unmarked]
        notes += dict.fromkeys(r.held for r in own if r.held)
        cells = [marks.get(lab, "") for lab in labs]
        rows.append([student, *who, *cells, sum(marks.values()), " ".join(notes)])
    for absent in sorted(listed.keys() - {result.person for result in results}):
        who = [absent, absent, listed[absent].name]
        rows.append([*who, *[""] * len(labs), "", "Nothing was handed in."])
    return [["student", "id", "name", *labs, "total", "notes"], *rows]


def uploads(results: Sequence[Result], roll: Class) -> dict[str, bytes]:
    """Return each lab's files. A result that is in doubt, or is not fully marked, is held back.

    A lab has files of its own, since on either platform an empty cell can erase a grade.
    """
    files = {}
    accounts = {r.student: r.account for r in results if r.platform == "canvas" and r.account}
    for lab in dict.fromkeys(result.lab for result in results if result.lab):
        tables: dict[str, list[Row]] = defaultdict(list)
        zips: dict[str, dict[str, str]] = defaultdict(dict)
        sheet, missing = _worksheet(lab, results, roll), []
        for r in (r for r in results if r.lab == lab and not r.unmarked and not r.held):
            person = roll.by_id.get(id_key(r.person))
            rows = dict(_rows(r, person, sheet, accounts.get(r.student, "").partition(":")[2]))
            if r.platform in ("moodle", "canvas") and r.platform not in rows:
                missing.append(r.student)
            for kind, row in rows.items():
                if kind == "canvas" and not tables[kind]:
                    blank = dict.fromkeys(row, "")
                    tables[kind].append({**blank, "Student": "Points Possible", lab: r.out_of})
                tables[kind].append(row)
            named = (sheet and sheet.lists(r)) or (person and same_name(r.name, person.name))
            place, name, text = _feedback(r, own_folder=bool(named))
            zips[place][name] = text
        if missing:
            print(f"\n{_MISSING.format(lab)}\n  {', '.join(missing)}")
        for kind, table in tables.items():
            files[f"{lab}-{kind}.csv"] = as_csv([table[0], *map(dict.values, table)], True)
        files |= {f"{lab}-{kind}-feedback.zip": _zip(members) for kind, members in zips.items()}
    return files


def _worksheet(lab: str, results: Sequence[Result], roll: Class) -> Worksheet | None:
    """Return the worksheet that lists most of a lab's folders, and fewer of any other lab's."""
    best, most = None, 0
    for sheet in roll.worksheets:
        listed = Counter(result.lab for result in results if sheet.lists(result))
        if (own := listed.pop(lab, 0)) >= most and own > max(listed.values(), default=0):
            best, most = sheet, own
    return best


def _rows(
    r: Result, person: Person | None, sheet: Worksheet | None, canvas_id: str
) -> Iterator[tuple[str, Row]]:
    """Yield a result's row for each import that can tell whose it is."""
    share, cells = r.earned() / (r.out_of or 1), defaultdict(str, person.cells if person else {})
    if sheet and sheet.maximum:
        numbers = [r.participant] if sheet.lists(r) else person.ids if person else []
        for line in (sheet.rows[number] for number in numbers if number in sheet.rows):
            grade = round(share * float(line[sheet.maximum].replace(",", ".")), 2)
            row: Row = dict(zip(sheet.head, line, strict=True))
            yield "moodle", row | {sheet.head[sheet.maximum - 1]: grade}
    if r.platform != "moodle" and ((canvas_id := canvas_id or cells["canvasid"]) or person):
        who = {"Student": (person and person.name) or r.student, "ID": canvas_id}
        who["SIS User ID"] = cells["sisuserid"] or ("" if canvas_id else r.person)
        who |= {"SIS Login ID": cells["sisloginid"], "Section": cells["section"]}
        yield "canvas", {**who, r.lab: f"{100 * share:.8g}%"}  # so that any maximum will do


def _feedback(r: Result, own_folder: bool) -> tuple[str, str, str]:
    """Return the zip that a result's feedback goes in, its name there, and its text.

    Canvas shows feedback under the name of the student's file, so there it is a notebook.
    """
    origin, sent = senders.origin(r.path.split("/")), r.path.partition("/")[0]
    if r.platform == "canvas" and sent.endswith(".ipynb"):
        cell = nbformat.v4.new_raw_cell(feedback.student_text(r), id="feedback")
        return "canvas", sent, nbformat.writes(nbformat.v4.new_notebook(cells=[cell]))
    if origin and {"moodle": own_folder, "canvas": origin.order}.get(r.platform):
        return r.platform, f"{origin.prefix}feedback.html", feedback.student_page([r])
    return "other", feedback.page_name(r.student), feedback.student_page([r])


def _zip(members: dict[str, str]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
