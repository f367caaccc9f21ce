"""What the playground tries, and what it then shows, as plain data. Start at experiment.py."""
