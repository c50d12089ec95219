"""``sentemb mark``: from a folder of submissions to a table of marks and feedback pages."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from sentemb_lib._support.atomic import write_text

from ..labs.lab import Lab, read_labs
from . import feedback, sheets
from .copying import flag_copies
from .marks import Result, load_results, merged, save_results
from .runs import Runs
from .scoring import questions, score
from .submissions import Submission, find_submissions


def mark(source: Path, course: Path, out: Path, timeout: float = 60, jobs: int = 1) -> list[Result]:
    """Mark the submissions, add them to those already in ``out``, and write its files afresh."""
    labs = read_labs(course)
    for folder in (out, course / "instructor" / "labs"):
        if folder.resolve().is_relative_to(source.resolve()):
            raise ValueError(
                f"{folder} is inside {source}. Keep the submissions in their own folder."
            )
    submissions = find_submissions(source, labs)
    state = out / ".state"
    state.mkdir(parents=True, exist_ok=True)
    limits = {f"{lab.name}/{q.name}": q.out_of for lab in labs for q in questions(lab)}
    try:
        with FileLock(state / "lock", timeout=0):
            earlier = load_results(state / "results.json")
            sheets.read_written(out / "written.csv", limits)  # so that a slip is found at once
            new = _score_all(submissions, Runs(state / "runs", timeout), jobs)
            for result in new:
                result.folder = str(source.resolve())
            results = merged(earlier, new)
            _announce_changes(earlier, new)
            save_results(state / "results.json", results)
            flag_copies(results)
            strays = sheets.apply_written(out / "written.csv", results, limits)
            _publish(out, results, earlier, labs)
    except Timeout:
        raise OSError(f"Another `sentemb mark` is writing to {out}. Wait for it.") from None
    for name in strays:
        print(f"Warning: written.csv marks {name}, which matches no submission.", file=sys.stderr)
    _summarise(out, new, results)
    return results


def _score_all(submissions: Sequence[Submission], runs: Runs, jobs: int) -> list[Result]:
    results, pool = [], ThreadPoolExecutor(jobs)
    try:
        for result in pool.map(lambda one: _score_one(one, runs), submissions):
            results.append(result)
            most = sum(question.out_of for question in result.questions if not question.written)
            line = f"{result.lab}, code {result.earned(False):g} of {most:g}"
            count = f"[{len(results)}/{len(submissions)}]"
            print(f"{count} {result.student}: {line if result.lab else 'no lab'}")
    finally:
        runs.stop.set()
        pool.shutdown(cancel_futures=True)
    return results


def _score_one(one: Submission, runs: Runs) -> Result:
    result = Result(one.student, one.lab.name if one.lab else "", one.student_id, one.file)
    result.digest, result.problems = one.digest, list(one.problems)
    if one.lab and one.cells:
        if not one.student_id:
            result.problems.append(f"No id was typed, so the sample is that of {one.student}.")
        score(result, one.cells, one.lab, partial(runs.run, one.lab))
    elif one.lab:
        result.questions = questions(one.lab)
    return result


def _announce_changes(earlier: list[Result], new: list[Result]) -> None:
    """Name each test that now gives another mark to the very same file."""
    was = {(sheets.key(r, q), r.digest): q.mark for r in earlier for q in r.questions}
    for result, test in ((r, q) for r in new for q in r.questions if not q.written):
        name = sheets.key(result, test)
        if (old := was.get((name, result.digest))) not in (None, test.mark):
            print(
                f"Warning: {name} earned {old:g} before, and the same file now earns "
                f"{test.mark:g}. To keep the earlier mark, give it a row in written.csv.",
                file=sys.stderr,
            )


def _publish(out: Path, results: list[Result], earlier: list[Result], labs: list[Lab]) -> None:
    pages = defaultdict(list)
    for result in results:
        pages[feedback.page_name(result.student)].append(result)
    for name in {feedback.page_name(result.student) for result in earlier} - set(pages):
        (out / "feedback" / name).unlink(missing_ok=True)
    for name, own in pages.items():
        write_text(out / "feedback" / name, feedback.student_page(own))
    write_text(out / "written.html", feedback.written_page(results, labs))
    sheets.write_marks(out / "marks.csv", results)


def _summarise(out: Path, new: list[Result], results: list[Result]) -> None:
    if troubled := [result for result in new if result.problems or result.flags]:
        print(f"\n{len(troubled)} of {len(new)} submissions need a look:")
    for result in troubled:
        print(f"  {result.student} ({result.file})")
        print(*(f"    {note}" for note in result.problems + result.flags), sep="\n")
    print(f"\nWrote {out / 'marks.csv'}, and a page for each student in {out / 'feedback'}")
    if waiting := sum(result.unmarked for result in results):
        print(
            f"Written answers still to mark: {waiting}. Read {out / 'written.html'}, fill in "
            "written.csv beside it, and run this command again."
        )
