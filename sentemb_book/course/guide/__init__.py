"""The instructor's guide, and the handouts and the website that students get."""
