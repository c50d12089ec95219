"""``sentemb compare`` and ``sentemb embed``: the book's encoders on a reader's own file."""

import argparse
import sys
from pathlib import Path
from typing import Any

import sentemb_lib

from ..spreadsheets import guarded
from ..targets import new_files


def add_commands(commands: Any) -> None:
    """Add both commands to the command line."""
    compare = commands.add_parser("compare", help="compare the encoders on your own texts")
    embed = commands.add_parser("embed", help="write a vector for each of your own texts")
    for parser in (compare, embed):
        add = parser.add_argument
        add("file", type=Path, metavar="FILE", help=".txt, .csv, .tsv, .jsonl, .xlsx or a folder")
        add("--text-column", metavar="NAME", help="a column's name, or its number from 1")
        add("--label-column", metavar="NAME", help='likewise; "" ignores the labels')
        add("--no-header", action="store_true", help="the first row is already data")
        add("--sheet", metavar="NAME", help="the sheet of a workbook")
        add("--encoding", metavar="NAME", help="such as cp1251, if it is not found by itself")
        add("--vectors", metavar="FILE", help="GloVe, word2vec or fastText word vectors")
        add("--vectors-limit", type=int, metavar="N", help="read only their first N words")
        add("--force", action="store_true", help="replace existing output")

    compare.add_argument("--pair-column", metavar="NAME", help="each pair's second text")
    compare.add_argument("--score-column", metavar="NAME", help="each pair's similarity")
    compare.add_argument(
        "--out", type=Path, metavar="X.html", help="default: FILE-report.html here"
    )
    compare.set_defaults(run=_compare)

    embed.add_argument("--out", type=Path, required=True, metavar="X.npy")
    embed.add_argument("--model", type=Path, metavar="DIR", help="a saved model, in place of SIF")
    embed.add_argument("--save-model", type=Path, metavar="DIR", help="keep the fitted SIF")
    embed.add_argument("--tsv", action="store_true", help="also write TensorBoard's two files")
    embed.set_defaults(run=_embed)


def _read(options: argparse.Namespace, *pair_columns: str | None, **more: Any) -> Any:
    data = sentemb_lib.datasets.read_texts(
        options.file,
        options.text_column,
        options.label_column,
        *pair_columns,
        header=not options.no_header,
        sheet=options.sheet,
        encoding=options.encoding,
        **more,
    )
    print(f"Read {len(data.texts):,} texts from {options.file}", *data.notes, sep="\n")
    return data


def _vectors(options: argparse.Namespace) -> Any:
    if options.vectors is None:
        return sentemb_lib.WordVectors.from_pretrained()
    return sentemb_lib.WordVectors.from_file(options.vectors, options.vectors_limit)


def _compare(options: argparse.Namespace) -> int:
    out = (options.out or Path(f"{options.file.resolve().stem}-report.html")).expanduser()
    with new_files([out], options.file, options.force) as [scratch]:
        data = _read(options, options.pair_column, options.score_column)
        from sentemb_lib.experiments.comparison import compare

        from .report import report

        result = compare(data, _vectors(options))
        for warning in result.warnings:
            print(f"Warning: {warning}", file=sys.stderr)
        print(f"Held-out scores: {result.measure}" if result.scores else "Nothing could be scored.")
        for name, score in result.scores.items():
            print(f"  {name:<22}{score}")
        scratch.write_text(report(result, options.file.name), "utf-8", errors="replace")
    print(f"Wrote {out}")
    return 0


def _embed(options: argparse.Namespace) -> int:
    import numpy as np
    from numpy.lib import format as npy

    if options.model and (options.vectors or options.save_model):
        raise ValueError(
            "A saved model is complete, so --model takes no --vectors or --save-model."
        )
    out = options.out.expanduser()
    paths = [out, *(out.with_name(f"{out.stem}-{part}.tsv") for part in ("vectors", "metadata"))]
    paths = paths if options.tsv else paths[:1]
    if options.save_model and options.save_model.exists() and not options.force:
        raise FileExistsError(f"{options.save_model} already exists. Pass --force to replace it.")
    with new_files(paths, options.file, options.force) as scratch:
        data = _read(options, "", "", texts_only=not (options.tsv or options.label_column))
        model = sentemb_lib.load(options.model) if options.model else _sif(data.texts, options)
        X = model.encode(data.texts)
        _warn_of_unknown_words(model, data.texts, X)
        with scratch[0].open("wb") as stream:
            # np.save would report a full disk as a count of bytes, with no cause.
            npy.write_array_header_1_0(stream, npy.header_data_from_array_1_0(X))
            stream.write(X.data)
        if options.tsv:
            np.savetxt(scratch[1], X, "%.7g", "\t")
            scratch[2].write_text(_metadata(data), encoding="utf-8")
        if options.save_model:
            model.save(options.save_model)
    print(f"Wrote {len(X):,} rows of {X.shape[1]} numbers to {', '.join(map(str, paths))}")
    return 0


def _sif(texts: list[str], options: argparse.Namespace) -> Any:
    """Fit SIF. A small file cannot supply its own counts, nor a tiny one a common direction."""
    from sentemb_lib.text import count_words

    own = options.vectors or sum(count_words(texts).values()) >= 50_000
    removed = int(len(set(texts)) >= 100)
    print(
        f"SIF, with word counts from {'these texts' if own else 'film reviews'}, and "
        + ("their common direction removed." if removed else "no removal, as under 100 texts.")
    )
    counts = None if own else sentemb_lib.datasets.word_counts()
    return sentemb_lib.SIF(_vectors(options), n_components=removed, counts=counts).fit(texts)


def _warn_of_unknown_words(model: Any, texts: list[str], X: Any) -> None:
    from sentemb_lib.vectors.table import LOW_COVERAGE

    if hasattr(model, "vectors") and (coverage := model.vectors.coverage(texts)) < LOW_COVERAGE:
        print(f"Warning: the vectors know only {coverage:.0%} of these tokens.", file=sys.stderr)
    if (zeros := ~X.any(axis=1)).any():
        print(
            f"Warning: {zeros.sum():,} texts have no known word, and their rows are zeros. The "
            f"first is text {zeros.argmax() + 1}.",
            file=sys.stderr,
        )


def _metadata(data: Any) -> str:
    """One line for each text, with its label and its row's number."""
    columns = {"text": data.texts} | ({"label": data.labels} if data.labels else {})
    cells = ([guarded(" ".join(text.split())) for text in column] for column in columns.values())
    rows = [[*row, str(n)] for n, row in enumerate(zip(*cells, strict=True), 1)]
    return "".join("\t".join(row) + "\n" for row in [[*columns, "row"], *rows])
