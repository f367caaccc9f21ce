"""The short cut for long CSV files gives what the full route gives, be it a table or a refusal."""

import warnings

import pandas as pd
import pytest

from stacklearn.data import reading
from stacklearn.data.long import top_and_body

NAMES = "size,kind,count,gappy,lot id"
LINES = [f"{k / 8},{'ab'[k % 2]},{k},{k / 4 if k % 5 else ''},{k}.10" for k in range(1100)]
ODD_LINES = [
    "", ",,,,", "1.5,a", "1.5,a,1,1,1,1", "1.5x,a,1,1,1", "nan,a,1,1,1", "inf,a,1,1,1", ",a,1,1,1",
    "1_2,a,1,1,1", "007,a,007,1,1", '1.5,"a,b",1,1,1', '1.5,"a,1,1,1', "1.5, NA, NA,1,1",
    "1.5,#a,NA,1,1", "1.5,Total,1,1,1", "137.375,max,1099,274.75,1099.1", "Source: a survey",
    "1.5,a\0,1,1,1", "1.5,a\r,1,1,1", "１.５,身長,1,1,1", "-200,a ,1,?,1", NAMES,
]  # fmt: skip


def outcome(text):
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            table, said = reading.read_bytes(text.encode(), "long.csv", missing=[-200]), []
        except ValueError as error:
            table, said = pd.DataFrame(), [str(error)]
    return table, [*said, table.attrs, *(str(each.message) for each in caught)]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_regular_file_takes_the_short_cut(ending):
    body = top_and_body(ending.join([NAMES, *LINES, ""]))[1]
    assert body.dtypes.tolist() == [float, *[object] * 4]


@pytest.mark.parametrize("line", ODD_LINES)
@pytest.mark.parametrize("place", [0, 1, 600, 1101])
def test_an_odd_line_is_read_as_without_the_short_cut(monkeypatch, line, place):
    lines = [NAMES, *LINES]
    text = "\n".join([*lines[:place], line, *lines[place:]])
    table, said = outcome(text)
    monkeypatch.setattr(reading, "top_and_body", lambda text: None)
    expected, expected_said = outcome(text)
    pd.testing.assert_frame_equal(table, expected, check_exact=True)
    assert said == expected_said
