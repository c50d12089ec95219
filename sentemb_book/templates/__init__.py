"""The press's HTML. Every value is escaped, unless its template marks it as safe."""

from jinja2 import Environment, PackageLoader, StrictUndefined

template = Environment(
    loader=PackageLoader("sentemb_book"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
).get_template
