"""Read the files that users bring. ``datasets.read_texts`` is the public way in."""
