"""The labs: from their MyST sources to the notebooks of the instructor and the students."""
