"""Models that accept any table. They prepare it inside each fold, so nothing leaks."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from ..datasets import Dataset
from ..engine.rows import Data, Model, as_table

MOST_CATEGORIES = 20  # in one text column; rarer ones share a column


class Prepare(TransformerMixin, BaseEstimator):
    """Fills gaps in numbers with the median and scales them, and makes text one-hot.

    The first `skip` columns go through as they are: for a meta-model, the base models' columns.

    >>> Prepare().fit_transform(pd.DataFrame({"a": [1, None, 3], "b": ["x", "y", "x"]})).round(1)
    array([[-1.2,  1. ,  0. ],
           [ 0. ,  0. ,  1. ],
           [ 1.2,  1. ,  0. ]])
    """

    def __init__(self, skip: int = 0) -> None:
        self.skip = skip

    def fit(self, X: Data, y: Data = None) -> Self:
        table = as_table(X)
        rest = table.dtypes.iloc[self.skip :]
        self.kept_ = list(table.columns[: self.skip])
        self.numbers_ = [name for name, dtype in rest.items() if dtype.kind in "biufM"]
        self.texts_ = [name for name, dtype in rest.items() if dtype.kind not in "biufM"]
        if self.numbers_:
            fill = SimpleImputer(strategy="median", keep_empty_features=True)
            self.scale_ = make_pipeline(fill, StandardScaler()).fit(self._numbers(table))
        if self.texts_:
            one_hot = OneHotEncoder(
                handle_unknown="ignore", max_categories=MOST_CATEGORIES, sparse_output=False
            )
            self.one_hot_ = one_hot.fit(self._texts(table))
        return self

    def transform(self, X: Data) -> np.ndarray:
        table = as_table(X)
        parts = [table[self.kept_].to_numpy(float)]
        parts += [self.scale_.transform(self._numbers(table))] if self.numbers_ else []
        parts += [self.one_hot_.transform(self._texts(table))] if self.texts_ else []
        return np.hstack(parts)

    def _numbers(self, table: pd.DataFrame) -> np.ndarray:
        table = table[self.numbers_]
        for name in table.select_dtypes(["datetime", "datetimetz"]):
            days = (table[name].dt.tz_localize(None) - pd.Timestamp(0)) / pd.Timedelta(days=1)
            table = table.assign(**{name: days})
        values = table.to_numpy(float, na_value=np.nan)
        return np.where(np.isfinite(values), values, np.nan)

    def _texts(self, table: pd.DataFrame) -> np.ndarray:
        cells = table[self.texts_].to_numpy(object)
        return np.vectorize(str, [object])(np.where(pd.isna(cells), "(missing)", cells))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        texts = self.one_hot_.get_feature_names_out(self.texts_) if self.texts_ else []
        return np.array([*self.kept_, *self.numbers_, *texts], object)


def ready_models(data: Dataset) -> list[tuple[str, Model]]:
    """Three different base models that suit the task and the number of rows."""
    return list(all_ready_models(data).items())[:3]


def all_ready_models(data: Dataset) -> dict[str, Model]:
    n = len(data.y)
    k, leaf = int(np.clip(n // 8, 2, 10)), int(np.clip(n // 15, 2, 20))
    if data.classes:
        linear, near = LogisticRegression(max_iter=1000), KNeighborsClassifier
        booster, tree = HistGradientBoostingClassifier, DecisionTreeClassifier
    else:
        linear, near = Ridge(), KNeighborsRegressor
        booster, tree = HistGradientBoostingRegressor, DecisionTreeRegressor
    models = {
        "linear": linear,
        "kNN": near(k),
        "booster": booster(
            max_iter=50,
            max_leaf_nodes=12,
            min_samples_leaf=leaf,
            early_stopping=False,
            random_state=0,
        ),
        "memorising tree": tree(random_state=0),
        "kNN clone": near(k + 1),
    }
    return {name: make_pipeline(Prepare(), model) for name, model in models.items()}
