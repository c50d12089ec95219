"""The book in other forms: notebooks, and a PDF."""
