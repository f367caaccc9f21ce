"""The exercises' checkers. Each works out the right answer, and the usual wrong ones, itself."""
