"""What the mixer shows, as plain data. Start at picture.py."""
