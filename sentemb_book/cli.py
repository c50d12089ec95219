"""The ``sentemb`` command."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

import sentemb_lib

from .course import commands as course
from .own_text import commands as own_text


def _build(options: argparse.Namespace) -> int:
    # If jsonschema finds this optional package, it spends a second on grammars that no page needs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    gc.set_threshold(100_000)  # Sphinx makes millions of objects, and nearly all of them last
    from .build.site import build

    build(options.out, options.chapters)
    return 0


def _clean(options: argparse.Namespace) -> int:
    from .build.cleaning import clean

    clean()
    return 0


def _fetch(options: argparse.Namespace) -> int:
    sentemb_lib.datasets.fetch(*options.names)
    if not options.names:
        from .build import runtime

        runtime.typesetting()
        runtime.files_or_notice()
    print(f"The data is ready in {sentemb_lib.datasets.home()}")
    return 0


def _record(options: argparse.Namespace) -> int:
    from .retests.command import record

    record(options.chapter, options.replace, options.reuse)
    return 0


def _notebooks(options: argparse.Namespace) -> int:
    from .export.notebooks import export

    export(options.folder)
    return 0


def _lab(options: argparse.Namespace) -> int:
    from .export.notebooks import open_lab

    return open_lab(options.folder, options.rest)


def _pdf(options: argparse.Namespace) -> int:
    from .export.pdf import write

    write(options.out, options.force)
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "sentemb", description="Build and run Sentence Embeddings from First Principles."
    )
    parser.add_argument("--version", action="version", version=sentemb_lib.__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    build = commands.add_parser("build", help="run the chapters and write the website")
    build.add_argument("chapters", nargs="*", metavar="CHAPTER", help="run only these, e.g. sif")
    build.add_argument(
        "--out", type=Path, default="_build", metavar="DIR", help="write DIR/html (default: _build)"
    )
    build.set_defaults(run=_build)

    fetch = commands.add_parser("fetch", help="download the corpora and word vectors now")
    fetch.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help="sts, reviews, paraphrases, questions, vectors, reranker or bert-tiny "
        "(default: all, and the site's software)",
    )
    fetch.set_defaults(run=_fetch)

    record = commands.add_parser("record", help="run a chapter's retest again, and judge it")
    record.add_argument("chapter", metavar="CHAPTER", help="e.g. sif")
    record.add_argument(
        "--replace", action="store_true", help="make this run the book's record, in data/records"
    )
    record.add_argument(
        "--reuse", action="store_true", help="keep the book's runs that still describe the code"
    )
    record.set_defaults(run=_record)

    clean = commands.add_parser("clean", help="drop what the book no longer uses from the cache")
    clean.set_defaults(run=_clean)

    notebooks = commands.add_parser("notebooks", help="write the chapters as .ipynb files")
    notebooks.add_argument("folder", type=Path, metavar="DIR")
    notebooks.set_defaults(run=_notebooks)

    lab = commands.add_parser(
        "lab", help="open the chapters in JupyterLab", epilog="Other options go to JupyterLab."
    )
    lab.add_argument(
        "--dir", dest="folder", type=Path, default="notebooks", help="where your copies are kept"
    )
    lab.set_defaults(run=_lab)

    pdf = commands.add_parser("pdf", help="print the book for its readers to one file")
    pdf.add_argument(
        "--out",
        type=Path,
        default="sentence-embeddings.pdf",
        metavar="FILE",
        help="default: %(default)s",
    )
    pdf.add_argument("--force", action="store_true", help="replace an existing file")
    pdf.set_defaults(run=_pdf)
    own_text.add_commands(commands)
    course.add_commands(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. A user's mistake gives no traceback."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace", line_buffering=True)
    # By default PyTorch's idle threads spin, which makes it several times slower on a busy laptop.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")  # the hub advises on tokens; none is needed
    parser = _parser()
    options, rest = parser.parse_known_args(arguments)
    options.rest = rest
    if rest and options.run is not _lab:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    try:
        return int(options.run(options))
    except ModuleNotFoundError as error:
        message = (
            f"This command needs {error.name}, which comes with the book's extra. "
            'In the project folder, run: pip install ".[book]"'
        )
    except (FloatingPointError, OSError, ValueError) as error:
        message = str(error)
    except KeyboardInterrupt:
        print("\nStopped. Run the command again to carry on.", file=sys.stderr)
        return 130
    print(f"sentemb: {message}", file=sys.stderr)
    return 1
