"""What each release offered, and the ways of describing it that the record and the tests share.

Nothing here may rely on where the code keeps a name, since it must run against every release.
"""

import argparse
import ast
import csv
import dataclasses
import inspect
import json
import os
from pathlib import Path
from unittest import mock

import numpy as np

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
RELEASES = sorted(path.parent for path in HERE.glob("v*/names.json"))
COURSES = sorted([*HERE.glob("v*/course.zip"), *HERE.glob("v*/course-with-five-labs.zip")])
PACKAGES = ("sentemb_lib", "sentemb_book")
TEXTS = ["the film was good", "the soup was not cold", "films, CAFÉ!", "zzz", ""]
_SPECIAL = ("__call__", "__contains__", "__getitem__", "__iter__", "__len__", "_repr_html_")
_INHERITED = ("get_params", "score", "set_params")  # the rest of scikit-learn's are its own affair


def recorded(release, name):
    return json.loads((release / f"{name}.json").read_bytes())


def sheet(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def resolve(name):
    """Follow ``module:a.b`` as ``from module import a`` and then ``a.b`` would."""
    module, _, rest = name.partition(":")
    steps = rest.split(".") if rest else []
    found = __import__(module, fromlist=steps[:1] or ["__name__"])
    for step in steps:
        found = getattr(found, step)
    return found


def uses(sources):
    """Return each name that some cells take from the packages, with its call or None."""
    found = []

    def dotted(node, bound):
        if isinstance(node, ast.Attribute) and (owner := dotted(node.value, bound)):
            return f"{owner}{'.' if ':' in owner else ':'}{node.attr}"
        return bound.get(node.id) if isinstance(node, ast.Name) else None

    def visit(node, bound):
        match node:
            case ast.ImportFrom(str(module), names) if module.startswith(PACKAGES):
                for alias in names:
                    bound[alias.asname or alias.name] = f"{module}:{alias.name}"
                    found.append((f"{module}:{alias.name}", None))
            case ast.Import(names):
                for alias in (alias for alias in names if alias.name.startswith(PACKAGES)):
                    top = alias.name.partition(".")[0]
                    bound[alias.asname or top] = alias.name if alias.asname else top
                    found.append((alias.name, None))
            case ast.Call(function) if name := dotted(function, bound):
                found.append((name, node))
            case ast.Attribute() if name := dotted(node, bound):
                found.append((name, None))
            case ast.Name(name, ast.Store()) | ast.arg(name):
                bound.pop(name, None)
            case ast.FunctionDef() | ast.Lambda():
                bound = dict(bound)
        for child in ast.iter_child_nodes(node):
            visit(child, bound)

    bound = {}
    for source in sources:
        visit(ast.parse(source), bound)
    return found


def parameters(function):
    """Return a signature as a list such as ``["texts", "*", "k=10"]``, without annotations."""
    found, starred = [], False
    for p in inspect.signature(function).parameters.values():
        if p.kind is p.KEYWORD_ONLY and not starred:
            found.append("*")
        starred |= p.kind in (p.KEYWORD_ONLY, p.VAR_POSITIONAL)
        prefix = {p.VAR_POSITIONAL: "*", p.VAR_KEYWORD: "**"}.get(p.kind, "")
        default = getattr(p.default, "__name__", None) or repr(p.default)
        name = f"{prefix}{p.name}{'/' * (p.kind is p.POSITIONAL_ONLY)}"
        found.append(name if p.default is p.empty else f"{name}={default}")
    return found


def broken_calls(old, new):
    """Say why a call that suited the old parameters could fail, or differ, with the new."""

    def split(items):
        star = next((i for i, item in enumerate(items) if item[0] == "*"), len(items))
        return items[:star], [item for item in items[star:] if item != "*"]

    def serves(before, now):  # a parameter may gain a default, but not lose or change one
        return before in (now, now.partition("=")[0])

    (ordered, named), (now_ordered, now_named) = split(old), split(new)
    faults = [
        f"{item} is no longer parameter {i + 1}"
        for i, item in enumerate(ordered)
        if i >= len(now_ordered) or not serves(item, now_ordered[i])
    ]
    faults += [f"{item} has gone" for item in named if not any(serves(item, now) for now in new)]
    added = [now for now in now_ordered[len(ordered) :] + now_named if now not in old]
    faults += [f"{now} is required" for now in added if "=" not in now and now[0] != "*"]
    if len(now_ordered) > len(ordered) and any(item.count("*") == 1 for item in named):
        faults.append("a new parameter takes the first of the variable arguments")
    return faults


def _ours(kind):
    return kind.__module__.startswith(PACKAGES)


def describe(thing):
    """Return what a program can rely on in a module, class, function or constant."""
    if inspect.ismodule(thing):
        return {"is": "module", "exports": sorted(getattr(thing, "__all__", []))}
    if inspect.isclass(thing):
        bases = [base.__name__ for base in thing.__mro__[1:-1] if not _ours(base)]
        about = {"is": "class"}
        about["bases"] = [b for b in bases if b.endswith(("Error", "Estimator", "tuple"))]
        if not issubclass(thing, BaseException):
            about["parameters"] = parameters(thing)
        if dataclasses.is_dataclass(thing):
            about["fields"] = [field.name for field in dataclasses.fields(thing)]
        elif hasattr(thing, "_fields"):
            about["fields"] = about["unpacks"] = list(thing._fields)
        return about
    if callable(thing):
        return {"is": "function", "parameters": parameters(thing)}
    if isinstance(thing, dict):
        return {"is": "dict", "keys": list(thing)}
    return {"is": type(thing).__name__}


def members(kind):
    """Describe a class's public methods and properties, wherever it inherits them from."""
    own = {name for base in kind.__mro__ if _ours(base) for name in vars(base)}
    fields, found = describe(kind).get("fields", []), {}
    for name in sorted(own.union(name for name in _INHERITED if hasattr(kind, name))):
        if (name[0] == "_" and name not in _SPECIAL) or name.endswith("_request") or name in fields:
            continue
        member = getattr(kind, name)
        found[name] = {"is": "method" if callable(member) else "attribute"}
        if callable(member) and name in own:
            found[name]["parameters"] = parameters(member)
    return found


def toy_encoders():
    """Fit one encoder of each kind to toy data, with toy vectors."""
    import sentemb_lib as lib

    words = ["the", "a", "was", "not", "film", "soup", "good", "bad", "cold", "café"]
    rng = np.random.default_rng(0)
    matrix = rng.normal(0.1, 0.35, (len(words) + 2, 8)).astype(np.float32)
    vectors = lib.WordVectors(words, matrix[:-2])
    texts = [" ".join(words[(i * j + i) % 10] for j in range(2 + i % 5)) for i in range(40)]
    pairs = list(zip(texts, texts[1:], strict=False))
    return {
        "Average": lib.Average(vectors).fit(texts),
        "SIF": lib.SIF(vectors, n_components=1).fit(texts),
        "ParagraphVector": lib.ParagraphVector(dim=8, epochs=10, subsample=0).fit(texts),
        "Paraphrastic": lib.Paraphrastic(
            vectors, "lstm", 2, margin=0.4, pooling="last", learning_rate=0.003
        ).fit(pairs),
        "SelfAttentive": lib.SelfAttentive(vectors, hops=2, epochs=2, units=4, pruned=(2, 2)).fit(
            texts, ["good" in text for text in texts]
        ),
        "StaticEncoder": lib.StaticEncoder([*words, "##s", "[UNK]"], matrix).fit(texts),
    }


def toy_objects():
    """Return instances of the classes whose attributes only an instance shows."""
    import matplotlib.pyplot as plt

    from sentemb_lib.experiments import Claims, fit_cached
    from sentemb_lib.figures import Diagram

    found = toy_encoders() | {"Claims": Claims("toy"), "Diagram": Diagram(2, 1)}
    plt.close(found["Diagram"].ax.figure)
    return found | {"fit_cached": fit_cached(found["SIF"], TEXTS)}


def attributes(instance):
    """Return the type of each public attribute, and of each entry in those that are dicts."""

    def form(value):
        if isinstance(value, np.ndarray):
            return f"{value.ndim}-d array of {value.dtype.kind}"
        return type(value).__name__

    found = {}
    for name in dir(instance):
        if name[0] != "_" and (name in vars(instance) or name.endswith("_")):
            value = getattr(instance, name)
            found[name] = form(value)
            if isinstance(value, dict):
                found |= {f"{name}[{key}]": form(entry) for key, entry in value.items()}
    return found


def commands():
    """Describe the arguments of each command, from the parser that ``main`` is about to use."""
    from sentemb_book.cli import main

    class Caught(Exception):
        pass

    def catch(parser, *_, **__):
        raise Caught(parser)

    with (
        mock.patch.object(argparse.ArgumentParser, "parse_known_args", catch),
        mock.patch.object(os, "cpu_count", lambda: 64),  # the default of --jobs depends on it
    ):
        try:
            main([])
        except Caught as caught:
            [top] = caught.args
    [choice] = [a for a in top._actions if isinstance(a, argparse._SubParsersAction)]
    found = {}
    for command, parser in ({"sentemb": top} | choice.choices).items():
        actions = [action for action in parser._actions if action is not choice]
        places = [action for action in actions if not action.option_strings]
        for action in actions:
            default = action.default
            about = {
                "takes": action.nargs,
                "number": action.type.__name__ if action.type in (int, float) else None,
                "default": default.as_posix() if isinstance(default, Path) else default,
                "adds up": isinstance(action, argparse._AppendAction),
                "required": action.required and action.nargs != "*",
                "choices": action.choices and list(action.choices),
            }
            for flag in action.option_strings or [f"argument {places.index(action) + 1}"]:
                found[f"{command} {flag}"] = about
    return found
