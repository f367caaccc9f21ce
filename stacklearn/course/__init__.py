"""The course: its lessons, the exercises' checkers, the worksheets and the site."""
