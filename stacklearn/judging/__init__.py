"""Did stacking help? Scores on unseen rows, and a verdict. Start at compare.py."""
