"""The slides: from the lectures' text to PowerPoint files."""
