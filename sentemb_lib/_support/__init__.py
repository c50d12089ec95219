"""Plumbing that the rest of the library stands on. Nothing here is public."""
