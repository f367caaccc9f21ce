"""What the steps work with: rows, folds, columns and records. Nothing here refuses or draws."""
