"""A learner's own table: reading it, picking its columns, and models that are ready for it."""
