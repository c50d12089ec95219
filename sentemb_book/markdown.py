"""The press's one Markdown parser, which reads MyST as the site does."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins import colon_fence, deflist, dollarmath, front_matter, myst_blocks, myst_role

MATHS = ("math_inline", "math_block", "math_block_label")
_LITERAL = {"code", "code-block", "code-cell", "eval-rst", "math", "raw", "raw-cell"}


class Directive(NamedTuple):
    """A fence such as ``:::{name} title``."""

    name: str
    title: str
    options: dict[str, Any]
    body: str

    @property
    def is_code(self) -> bool:
        """Whether the body is something other than Markdown."""
        return self.name in _LITERAL


def parser(html: bool = True) -> MarkdownIt:
    """Return a new parser, to which rules for rendering may be added."""
    md = MarkdownIt("commonmark", {"html": html}).enable("table")
    md.use(front_matter.front_matter_plugin).use(colon_fence.colon_fence_plugin)
    md.use(myst_blocks.myst_block_plugin).use(myst_role.myst_role_plugin)
    return md.use(deflist.deflist_plugin).use(dollarmath.dollarmath_plugin)


_PARSER = parser()
parse = _PARSER.parse


def directive(token: Token) -> Directive | None:
    """Return the directive that a token holds, if it holds one."""
    # A notebook may lack these. TestDirective is the one that accepts any option.
    from docutils.parsers.rst.directives.misc import TestDirective
    from myst_parser.parsers.directives import parse_directive_text

    match = re.fullmatch(r"\{([\w-]+)\} *(.*)", token.info.strip())
    if token.type not in ("fence", "colon_fence") or not match:
        return None
    # A blank line keeps a directive at the very start of the body from being read as an option.
    content = re.sub(r"\A(:[\w-]+:.*\n)*(?=:::)", r"\g<0>\n", token.content)
    is_yaml = match[1] == "code-cell"  # any other option is plain text, and may hold a colon
    parsed = parse_directive_text(TestDirective, "", content, validate_options=not is_yaml)
    return Directive(match[1], match[2], parsed.options, "\n".join(parsed.body).strip("\n"))


def figure(found: Directive) -> dict[str, str]:
    """Return the name, the alt text and the caption of a diagram, or of a cell's plot."""
    if found.name == "figure":
        return {**found.options, "caption": found.body}
    about = found.options.get("mystnb", {})
    return {**about.get("image", {}), **about.get("figure", {})}


def walk(text: str) -> Iterator[Token]:
    """Yield the block tokens in reading order, with those inside directives."""
    for token in parse(text):
        yield token
        if (found := directive(token)) and not found.is_code:
            yield from walk(found.body)


def rewrite(text: str, block: Callable[[Token, str], str | None]) -> str:
    """Replace each block by ``block(token, source)``. On None, offer the blocks inside it."""
    lines, parts, done = text.split("\n"), [], 0
    for token in parse(text):
        if token.map is None or token.map[0] < done:
            continue
        start, end = token.map[0], max(token.map[1], token.map[0] + 1)
        if (new := block(token, "\n".join(lines[start:end]))) is None:
            continue
        # A fence or an equation may stand in a list or a quotation, whose margin is not its own.
        margin = lines[start].partition(token.markup)[0] if token.markup else ""
        parts += lines[done:start]
        for line in new.split("\n") if new else []:
            parts.append(margin + line)
            margin = re.sub(r"[^>\s]", " ", margin)
        done = end
    return "\n".join(parts + lines[done:])


def spans(text: str) -> Iterator[tuple[Token, str]]:
    """Cut a paragraph into links, roles, code, maths and words: each one's token and source."""
    state = StateInline(text, _PARSER, {}, [])
    while (start := state.pos) < len(text):
        _PARSER.inline.skipToken(state)
        source = text[start : state.pos]
        tokens = _PARSER.inline.parse(source, _PARSER, {}, [])
        yield tokens[0] if tokens else Token("text", "", 0), source
