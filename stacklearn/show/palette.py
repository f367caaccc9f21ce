"""One colour for each role, shared by the widgets and the figures."""

PALETTE = {
    "train": "#2673c4",
    "predict": "#e8890c",
    "both": "#cc3344",  # trained on and predicted: the leak
    "bar": "#64748b",
    "unused": "#d9dde3",
}
