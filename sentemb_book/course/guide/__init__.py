"""The instructor's guide and the students' handouts."""
