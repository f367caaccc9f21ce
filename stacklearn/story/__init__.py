"""What to say and show about a fitted stack, as plain data. Start at frames.py."""
