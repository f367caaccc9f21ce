"""Lets a record show itself in a notebook. pandas does the drawing."""

from html import escape

import pandas as pd

from ..language import current


def table_html(table: pd.DataFrame, caption: str) -> str:
    """A table under a caption. The two classes stop Jupyter from reading $...$ as a formula."""
    body = table.to_html(max_rows=20, max_cols=20, na_rep="", border=0)
    words = f'<p lang="{current()}">{escape(caption)}</p>' if caption else ""
    return f'<div class="tex2jax_ignore mathjax_ignore">{words}{body}</div>'


class ShownAsTable:
    """Shows `to_frame()`, rounded to four decimals, under `caption()`."""

    def to_frame(self) -> pd.DataFrame:
        raise NotImplementedError

    def caption(self) -> str:
        return ""

    def __repr__(self) -> str:
        table = self.to_frame().round(4).to_string(max_rows=20, max_cols=20, na_rep="")
        return f"{self.caption()}\n{table}" if self.caption() else table

    def _repr_html_(self) -> str:
        return table_html(self.to_frame().round(4), self.caption())
