"""One table, saved in the ways that people and spreadsheets save it."""

import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import stacklearn as sl
from stacklearn.own_data import cells

TABLES = {
    "english": {
        "name": ["Ann", "Bo, Jr.", "Cy", "Di"],
        "height": [158.5, 170, np.nan, 162.25],
        "club": ["None", "NA", "Judo", "None"],
        "age": [15, 16, 15, 17],
    },
    "japanese": {
        "名前": ["佐藤", "髙橋", "鈴木", "田中"],
        "身長": [158.5, 170, 149, 162.2],
        "性別": ["女", "男", "女", "男"],
    },
    "german": {
        "Name": ["Jörg", "Jürgen", "Anna", "Weiß"],
        "Größe": [158.5, 170, 149, 162.2],
        "Geschlecht": ["männlich", "männlich", "weiblich", "weiblich"],
    },
    "french": {"élève": ["Zoé", "François", "Anaïs", "Noël"], "taille": [158.5, 170, 149, 162.2]},
    "numbers": {"a": [1.5, 2.25, 3, 4.5], "b": [10.5, 20, 30.25, 40.5]},
}
ENCODINGS = {"japanese": "cp932", "german": "cp1252", "french": "cp1252"}
LAYOUTS = {
    "clean": lambda lines, sep: lines,
    "title": lambda lines, sep: ["Survey of class 3", "", *lines],
    "padded title": lambda lines, sep: [
        "Survey" + sep * lines[0].count(sep),
        sep * lines[0].count(sep),
        *lines,
    ],
    "empty rows": lambda lines, sep: [*lines[:2], "", "  ", *lines[2:], sep * 2],
    "spaces": lambda lines, sep: [
        lines[0].replace(sep, f" {sep} "),
        *(line.replace(sep, f"{sep} ") + " " if '"' not in line else line for line in lines[1:]),
    ],
    "spare columns": lambda lines, sep: [sep + line + sep for line in lines],
}


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return sl.read_table(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    ("sep", "decimal"), [(",", "."), (";", ","), (";", "."), ("\t", "."), ("\t", ","), (",", ",")]
)
@pytest.mark.parametrize("language", TABLES)
def test_every_way_of_saving_gives_the_same_table(read, language, sep, decimal):
    table = pd.DataFrame(TABLES[language])
    lines = table.to_csv(sep=sep, decimal=decimal, index=False).splitlines()
    for name, layout in LAYOUTS.items():
        for encoding in ("utf-8", "utf-8-sig", "utf-16", ENCODINGS.get(language, "ascii")):
            found = read("\r\n".join(layout(lines, sep)).encode(encoding))
            assert_frame_equal(found.reset_index(drop=True), table, obj=f"{name}, {encoding}")


def test_a_workbook_with_a_title_a_margin_and_a_notes_sheet(tmp_path):
    table, path = pd.DataFrame(TABLES["english"]), tmp_path / "class.XLSX"
    with pd.ExcelWriter(path, engine="openpyxl") as writer:
        writer.book.create_sheet("Notes")["A1"] = "Read me"
        table.assign(born=pd.Timestamp("2008-04-13")).to_excel(
            writer, sheet_name="Data", index=False, startrow=2, startcol=1
        )
        writer.book["Data"]["A1"] = "Survey"
    assert_frame_equal(
        sl.read_table(path),
        table.assign(born="2008-04-13").set_axis(pd.Index([4, 5, 6, 7], name="row")),
    )
    with pd.ExcelWriter(path, engine="openpyxl", mode="a") as writer:
        table.to_excel(writer, sheet_name="More", index=False)
    with pytest.raises(ValueError, match="sheet='Data'"):
        sl.read_table(path)
    assert sl.read_table(path, sheet="More").shape == (4, 4)


@pytest.mark.parametrize(
    ("content", "words", "settle", "values"),
    [
        (
            "h,s\n158,f\n\n17O,m\n160,f\n",
            "Row 4, column 'h', has '17O'",
            {"text": ["h"]},
            ["158", "17O", "160"],
        ),
        ("h,s\n158,f\n?,m\n160,f\n", r"missing=\['\?'\]", {"missing": ["?"]}, [158, np.nan, 160]),
        (
            "h;s\n1,234;f\n2,500;m\n",
            "Row 2, column 'h', has '1,234'.*decimal=",
            {"decimal": ","},
            [1.234, 2.5],
        ),
        ("h;s\n1.234;f\n2.500;m\n", "decimal=", {"decimal": ","}, [1234, 2500]),
        (
            "h;s\n1,5;f\n2.5;m\n3,5;m\n",
            "Row 3, column 'h', has '2.5'",
            {"text": "h"},
            ["1,5", "2.5", "3,5"],
        ),
        ("class,3A\nh,w\n158,50\n160,52\n", "header_row=", {"header_row": 2}, [158, 160]),
        ("2020,2021\n1,2\n3,4\n", "header_row=1", {"header_row": 1}, [1, 3]),
    ],
)
def test_what_is_unclear_names_the_argument_that_settles_it(read, content, words, settle, values):
    with pytest.raises(ValueError, match=words):
        read(content)
    assert read(content, **settle).iloc[:, 0].tolist() == pytest.approx(values, nan_ok=True)


@pytest.mark.parametrize(
    ("content", "name", "words"),
    [
        ("", "a.csv", "empty"),
        ("a,b\n", "a.csv", "no table"),
        ("a,a\n1,2\n3,4\n", "a.csv", "'a' more than once"),
        ("a,b\nx,2\nBo, Jr.,4\ny,3\nz,3\n", "a.csv", "Row 3 has '4' in column 3"),
        ('a,b\n1,x\n2,"y\n3,z\n', "a.csv", "quotes"),
        ("n,h\nAnn,1\nBo,2\nTotal,3\n", "a.csv", "Row 4 is a 'Total' row"),
        ("a,b\n1,2\n", "a.xlsx", "not a workbook"),
        ("a,b\n1,2\n", "a.xls", "save the table as .xlsx"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "a.csv", "cannot be read as text"),
    ],
)
def test_a_broken_file_names_its_cause(read, content, name, words):
    with pytest.raises(ValueError, match=words):
        read(content, name)


def test_numbers_as_they_are_typed_and_formatted(read):
    table = read('a,b,c\n１７０,"$1,200.50",NA\n−3,"1,000,000",x\n1e2,NA,None\n')
    assert table["a"].tolist() == [170, -3, 100]
    assert table["b"].tolist() == pytest.approx([1200.5, 1e6, np.nan], nan_ok=True)
    assert table["c"].isna().tolist() == [True, False, False]


def test_the_limits(read, tmp_path, monkeypatch):
    with open(tmp_path / "big.csv", "wb") as file:
        file.truncate(cells.MAX_BYTES + 1)
    with pytest.raises(ValueError, match="limit of 100 MB"):
        sl.read_table(tmp_path / "big.csv")
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "near", "far"
    book.save(path := tmp_path / "a.xlsx")
    with pytest.raises(ValueError, match="10,000,000 cells"):
        sl.read_table(path)
    monkeypatch.setattr(cells, "MAX_UNPACKED_BYTES", 2**20)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding.xml", b" " * 2**21)
    with pytest.raises(ValueError, match="unpacked workbook"):
        sl.read_table(path)
    with pytest.raises(FileNotFoundError, match="beside the notebook"):
        sl.read_table(tmp_path / "absent.csv")


def test_kaggles_file_reads_as_pandas_reads_it(kaggle_file):
    expected = pd.read_csv(kaggle_file, keep_default_na=False, na_values="NA")
    assert_frame_equal(sl.read_table(kaggle_file).reset_index(drop=True), expected)


def test_a_workbook_whose_sheet_is_cut_short(tmp_path):
    pd.DataFrame(TABLES["english"]).to_excel(tmp_path / "whole.xlsx")
    with (
        zipfile.ZipFile(tmp_path / "whole.xlsx") as whole,
        zipfile.ZipFile(tmp_path / "cut.xlsx", "w") as cut,
    ):
        for name in whole.namelist():
            cut.writestr(name, whole.read(name)[: -150 if "sheet1" in name else None])
    with pytest.raises(ValueError, match="Save it again"):
        sl.read_table(tmp_path / "cut.xlsx")
