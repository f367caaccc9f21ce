"""The numbers: folds, fits, the matrix, the meta-model. Nothing here draws. Start at steps.py."""
