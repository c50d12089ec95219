"""The commands that work on a reader's own file, and their report."""
