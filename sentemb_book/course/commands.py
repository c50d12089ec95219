"""``sentemb course`` and ``sentemb mark``."""

import argparse
import os
from pathlib import Path
from typing import Any

PARTS = ("labs", "guide", "slides", "website")


def add_commands(commands: Any) -> None:
    """Add both commands to the command line."""
    course = commands.add_parser("course", help="write the labs, slides, guide and website")
    add = course.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="your edits there are kept")
    add("--seed", metavar="TEXT", help="a private phrase (default: a random one, kept in DIR)")
    add("--only", nargs="+", action="extend", choices=PARTS, help="write only these parts")
    course.set_defaults(run=_course)

    mark = commands.add_parser("mark", help="mark students' labs; this runs their code")
    add = mark.add_argument
    add("submissions", type=Path, metavar="SUBMISSIONS", help="a folder, a zip or one notebook")
    add("--course", type=Path, required=True, metavar="DIR", help="what `sentemb course` wrote")
    add("--out", type=Path, metavar="DIR", help="default: instructor/marks in the course")
    add(
        "--class-list", type=Path, nargs="+", metavar="FILE", help="kept in the course from then on"
    )
    add("--lab", nargs="+", default=[], metavar="LAB", help="default: the one that was collected")
    add(
        "--timeout",
        type=float,
        default=60,
        metavar="SECONDS",
        help="of processor time, for a cell (default: 60)",
    )
    jobs = min(os.cpu_count() or 1, 4)
    add("--jobs", type=int, default=jobs, metavar="N", help=f"notebooks at once (default: {jobs})")
    mark.set_defaults(run=_mark)


def _course(options: argparse.Namespace) -> int:
    out, parts = options.out.expanduser(), options.only or PARTS
    if options.seed is not None and "labs" not in parts:
        raise ValueError("--seed belongs to the labs. Add labs to --only, or leave it out.")
    if "labs" in parts:
        from .labs.kit import write_labs

        write_labs(out, options.seed)
    if "website" in parts:
        from .guide import website

        website.write(out / "website")
    if "guide" in parts:  # after the website, to which it links
        from .guide import handouts

        handouts.write(out)
    if "slides" in parts:  # last, since they need pandoc
        from .slides import decks

        decks.write(out / "instructor" / "slides")
    if not options.only:  # marking is offline, and the labs may need data that no page just fetched
        from sentemb_lib import datasets

        datasets.fetch()
    return 0


def _keep_class_lists(paths: list[Path], folder: Path) -> None:
    """Copy lists into the course, once they are known to agree with those that are there."""
    from sentemb_lib.files.atomic import replacing

    from .marking.class_list import read_class

    names = {path.name for path in paths}
    if len(names) < len(paths):
        raise ValueError("Two of the class lists have the same name. Rename one.")
    kept = [path for path in sorted(folder.glob("[!.~]*")) if path.name not in names]
    print(f"The class lists name {len(read_class(kept + paths).people)} students.")
    folder.mkdir(exist_ok=True)
    for path in paths:
        with replacing(folder / path.name) as [draft]:
            draft.write_bytes(path.read_bytes())


def _labs_called(said: list[str], names: list[str]) -> list[str]:
    """Return the labs that --lab means. "lab2-paragraph" may be called "lab2", or "2"."""
    chosen = []
    for word in said:
        found = [n for n in names if word in (n, "all") or n.split("-")[0] in (word, f"lab{word}")]
        if not found:
            raise ValueError(f"There is no lab {word!r}. Choose from {', '.join(names)}, or all.")
        chosen += found
    return list(dict.fromkeys(chosen))


def _mark(options: argparse.Namespace) -> int:
    if not 0 < options.timeout <= 3600:
        raise ValueError(f"--timeout must be above 0 and at most 3600, not {options.timeout:g}.")
    if options.jobs < 1:
        raise ValueError(f"--jobs must be at least 1, not {options.jobs}.")
    from .labs.lab import read_labs
    from .marking.marker import mark

    course = options.course.expanduser()
    out = options.out.expanduser() if options.out else course / "instructor" / "marks"
    wanted = _labs_called(options.lab, [lab.name for lab in read_labs(course)])
    if lists := [path.expanduser() for path in options.class_list or []]:
        _keep_class_lists(lists, course / "instructor" / "class")
    mark(options.submissions.expanduser(), course, out, options.timeout, options.jobs, wanted)
    return 0
