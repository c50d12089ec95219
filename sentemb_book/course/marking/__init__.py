"""Marking: from the files that students hand in to marks and feedback."""
