"""The data sets that the lessons use. They ship with the package; nothing is downloaded."""

from pathlib import Path

import numpy as np
import pandas as pd

from .data.dataset import Dataset
from .language import _

SHIPPED = Path(__file__).with_name("data") / "shipped"


def _read(name: str) -> pd.DataFrame:
    return pd.read_csv(SHIPPED / name)


def _shipped(name: str, X: pd.DataFrame) -> pd.DataFrame:
    """Marked, so that pictures translate its names. They never translate a user's own."""
    X.attrs["shipped"] = name
    return X


def height_weight() -> Dataset:
    """Six people to learn from, and three new people to predict.

    >>> height_weight().X.shape
    (6, 2)
    """
    people = pd.RangeIndex(1, 7, name="person")
    sizes = {"height": [170, 158, 162, 165, 149, 178], "weight": [64, 49, 53, 58, 50, 80]}
    return Dataset(
        _shipped("height_weight", pd.DataFrame(sizes, people)),
        pd.Series(["male", "female", "female", "male", "female", "male"], people, name="sex"),
        _(
            "Height (cm), weight (kg) and sex of six people, and three new people. From the "
            "worked example in the post 「Stackingについて」 (uhiaha888's diary)."
        ),
        classes=True,
        X_new=pd.DataFrame(
            {"height": [181, 168, 170], "weight": [83, 52, 60]},
            pd.RangeIndex(1, 4, name="new person"),
        ),
    )


def nhanes() -> Dataset:
    """Real heights and weights."""
    table = _read("nhanes_adults.csv")
    return Dataset(
        _shipped("nhanes", table.drop(columns="sex")),
        table["sex"],
        _(
            "Height, weight and sex of 5,175 US adults aged 20 and over. CDC, NHANES 2017-2018, "
            "by way of the Python package nhanes. Public domain."
        ),
        classes=True,
    )


def ames() -> Dataset:
    """House sales. y is the natural log of the price, and `groups` is the neighbourhood."""
    table = _read("ames.csv")
    return Dataset(
        _shipped("ames", table.drop(columns=["neighborhood", "sale_price"])),
        # Processors differ in a logarithm's last bit, which is enough to change a deep tree.
        np.log(table["sale_price"]).round(8).rename("log_price"),
        _(
            "2,930 house sales in Ames, Iowa: 12 numeric columns, and the log of the price in "
            "dollars. De Cock (2011), by way of the R package modeldata. MIT licence, copyright "
            "2019 Max Kuhn, RStudio."
        ),
        groups=table["neighborhood"],
    )


def concrete() -> Dataset:
    """Concrete mixes and how strong they turn out."""
    table = _read("concrete.csv")
    return Dataset(
        _shipped("concrete", table.drop(columns="compressive_strength")),
        table["compressive_strength"],
        _(
            "1,030 concrete mixes and their compressive strength. I-Cheng Yeh (1998), UCI Machine "
            "Learning Repository, CC BY 4.0; by way of the R package modeldata, MIT licence, "
            "copyright 2019 Max Kuhn, RStudio."
        ),
    )


def co2() -> Dataset:
    """A time series, oldest row first. The one feature is the year, with decimals."""
    table = _read("co2.csv").set_index("date")
    days = (pd.to_datetime(table.index) - pd.Timestamp("1958-01-01")).days
    return Dataset(
        _shipped("co2", pd.DataFrame({"year": 1958 + days / 365.25}, table.index)),
        table["co2"],
        _(
            "2,225 weekly CO2 readings (ppm) at Mauna Loa; weeks without a value are left out. "
            "Keeling and Whorf (2004), by way of statsmodels. Public domain."
        ),
    )


def trend_and_season(X: pd.DataFrame) -> np.ndarray:
    """Features for a linear model of CO2: time, time², and a wave that repeats each year."""
    t = np.asarray(X, float) - 1958
    return np.hstack([t, t**2, np.sin(2 * np.pi * t), np.cos(2 * np.pi * t)])


def penguins() -> Dataset:
    """Three species, from four measurements."""
    features = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]
    table = _read("penguins.csv").dropna(subset=features)
    return Dataset(
        _shipped("penguins", table[features]),
        table["species"],
        _(
            "342 penguins of three species; two more have no measurements and are left out. "
            "Gorman and Palmer Station LTER, packaged by Horst, Hill and Gorman as "
            "palmerpenguins. CC0."
        ),
        classes=True,
    )


def penguin_sexes() -> Dataset:
    """Female or male, from two measurements that say little alone and much together."""
    table = _read("penguins.csv").dropna(subset="sex")
    return Dataset(
        _shipped("penguin_sexes", table[["bill_depth_mm", "body_mass_g"]]),
        table["sex"],
        _(
            "The 333 penguins whose sex is known. Gorman and Palmer Station LTER, packaged by "
            "Horst, Hill and Gorman as palmerpenguins. CC0."
        ),
        classes=True,
    )


def diabetes() -> Dataset:
    """The small, noisy data set that comes with scikit-learn."""
    from sklearn.datasets import load_diabetes  # slow to import, and only needed here

    X, y = load_diabetes(return_X_y=True, as_frame=True)
    return Dataset(
        _shipped("diabetes", X),
        y.rename("progression"),
        _(
            "442 diabetes patients, and how far the disease had progressed a year later. Efron, "
            "Hastie, Johnstone and Tibshirani (2004). Read from scikit-learn (BSD licence)."
        ),
    )


def sample_file() -> Path:
    """A CSV file laid out like a class survey, for `read_table`.

    Its rows are the first 44 adults of `nhanes()`, with the sex of the last four left empty.
    """
    return SHIPPED / "survey_sample.csv"
