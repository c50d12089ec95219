"""Write a file whole or not at all."""

from pathlib import Path

from ..targets import new_files


def save(path: Path, text: str, encoding: str = "utf-8") -> None:
    """Replace the file, making its folder if need be. Line ends are written as they are."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with new_files([path], path.parent, force=True) as [scratch]:
        scratch.write_bytes(text.encode(encoding, errors="replace"))
