"""The short cut for long CSV files gives what the full route gives, be it a table or a refusal."""

import warnings

import pandas as pd
import pytest

from stacklearn.data import reading
from stacklearn.data.long import top_and_body

NAMES = "size,kind,count,gappy,lot id"
LINES = [f"{k / 7},{'ab'[k % 2]},{k},{k / 4 if k % 5 else ''},{k}.10" for k in range(1100)]
ODD_LINES = [
    "", ",,,,", "1.5,a", "1.5,a,1,1,1,1", "1.5x,a,1,1,1", "nan,a,1,1,1", "inf,a,1,1,1", ",a,1,1,1",
    "1_2,a,1,1,1", "007,a,007,1,1", '1.5,"a,b",1,1,1', '1.5,"a,1,1,1', "1.5, NA, NA,1,1",
    "1.5,#a,NA,1,1", "1.5,Total,1,1,1", "157.0,max,1099,274.75,1099.1", "Source: a survey",
    "1.5,a\0,1,1,1", "1.5,a\r,1,1,1", "１.５,身長,1,1,1", "-200,a ,1,?,1", NAMES,
    '1.5,"a\nb",1,1,1', "1.5,a,123456789012345678,1,1", "1.5,a,True,1,1", '1.5,a,"1,234",1,1',
    '1.5,"Big" Joe,1,1,1', '1.5,"Big "Joe,1,1,1', '1.5,5" nail,1,1,1', '1.5,"a ""b""",1,1,1',
    "1.5,a,2.5,1,1", "NA,NA,NA,NA,NA", "1.5 ,a,1e3,+1,1", "1.5,a,99999999999999999999999,1,1",
]  # fmt: skip
STYLES = {
    "plain": lambda text: text,
    "Excel in Germany": lambda text: text.translate(str.maketrans(",.", ";,")).replace(
        "\n", "\r\n"
    ),
    "R": lambda text: text.replace(",,", ",NA,").replace(",a,", ',"a",') + "\n",
    "whole numbers": lambda text: text.replace(",", "\t").replace(".", ""),
}


def outcome(text):
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            table, said = reading.read_bytes(text.encode(), "long.csv", missing=[-200]), []
        except ValueError as error:
            table, said = pd.DataFrame(), [str(error)]
    return table, [*said, table.attrs, *(str(each.message) for each in caught)]


def assert_as_without_the_short_cut(monkeypatch, text):
    table, said = outcome(text)
    monkeypatch.setattr(reading, "top_and_body", lambda *given: None)
    expected, expected_said = outcome(text)
    pd.testing.assert_frame_equal(table, expected, check_exact=True)
    assert said == expected_said


@pytest.mark.parametrize(
    ("style", "delimiter"), [("plain", ","), ("Excel in Germany", ";"), ("R", ",")]
)
def test_a_regular_file_takes_the_short_cut(style, delimiter):
    body = top_and_body(STYLES[style]("\n".join([NAMES, *LINES])), delimiter, None)[1]
    assert body.dtypes.tolist() == [float, object, float, float, object]


@pytest.mark.parametrize("line", ODD_LINES)
@pytest.mark.parametrize("place", [pytest.param(600, marks=pytest.mark.slow), 0, 1, 1101])
def test_an_odd_line_is_read_as_without_the_short_cut(monkeypatch, line, place):
    lines = [NAMES, *LINES]
    text = "\n".join([*lines[:place], line, *lines[place:]])
    for style in STYLES.values() if place == 600 else [STYLES["plain"]]:
        with monkeypatch.context() as patch:
            assert_as_without_the_short_cut(patch, style(text))


@pytest.mark.parametrize(
    "title", ["A survey\n\n", "A survey,,,,\n,,,,\n", '"A\nsurvey"\n', "\n", "A,,,,,,\n"]
)
def test_a_title_moves_the_row_numbers_as_without_the_short_cut(monkeypatch, title):
    text = title + "\n".join([NAMES, *LINES])
    assert top_and_body(text, ",", None) or "survey," not in title
    assert_as_without_the_short_cut(monkeypatch, text)


@pytest.mark.parametrize("late", ["1.500;7", "1,500;7", "1,5;1.000", "1.5;", "1;007"])
def test_a_late_decimal_mark_among_whole_numbers_is_weighed_as_any_other(monkeypatch, late):
    lines = ["a;b", *(f"{k};{k % 7}" for k in range(1100)), late, "1;2"]
    assert_as_without_the_short_cut(monkeypatch, "\n".join(lines))
