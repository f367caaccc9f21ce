"""From a file's bytes to rows of cells. The formats are left to libraries."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from zipfile import ZipFile, is_zipfile

from charset_normalizer import CharsetMatch, from_bytes

from ..language import N_, _, listed, paragraph, refusal

MAX_BYTES, MAX_UNPACKED_BYTES, MAX_CELLS = 100 * 2**20, 300 * 2**20, 10_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
ENCODINGS = ["utf_8", "utf_16", "cp932", "cp1252", "cp1251", "gb18030", "big5", "cp949", "euc_jp"]
USUAL = {"cp932", "cp1252"}
DELIMITERS = ["\t", ";", ",", "|"]  # in a tie the first wins, because commas also stand in numbers


class Unclear(ValueError):
    """A question that `argument` answers, with one of `choices`. A widget has a control for it."""

    def __init__(
        self, question: str, argument: str = "", choices: Sequence = (), way_out: str = ""
    ) -> None:
        answers = _(" or ").join(f"{argument}={each!r}" for each in choices[:3])
        super().__init__(
            paragraph(
                question,
                way_out or _("Choose with an argument such as {answers}.", answers=answers),
            )
        )
        self.question, self.argument, self.choices = question, argument, list(choices)


def check_size(size: int, limit: int, message: str) -> None:
    if size > limit:
        way_out = _("Save fewer rows, or read it with pandas.")
        raise ValueError(paragraph(_(message, megabytes=limit >> 20, cells=limit), way_out))


def decoded(data: bytes, encoding: str | None) -> str:
    try:
        if encoding:
            return data.decode(encoding).removeprefix("\ufeff")
        best = min(from_bytes(data, cp_isolation=ENCODINGS, threshold=9), key=_doubt)
        if (
            data.rstrip(b"\0").count(0) > max(len(data) > 100, len(data) / 500)
            and best.encoding != "utf_16"
        ):
            raise ValueError
    except (ValueError, LookupError) as error:
        words = _(
            "This file cannot be read as text. Save it as CSV UTF-8 or .xlsx, or name its encoding."
        )
        raise Unclear(words, "encoding", ENCODINGS) from error
    if not best.encoding.startswith("utf"):
        warnings.warn(
            _(
                "This file is not Unicode, so it was read as {taken}. If its letters look wrong, "
                'choose another encoding: "cp932" is Japanese and "cp1252" is Western.',
                taken=min(USUAL & set(best.could_be_from_charset), default=best.encoding),
            ),
            stacklevel=4,
        )
    return str(best)


def _doubt(reading: CharsetMatch) -> tuple[bool, bool, float]:
    """Valid Unicode is never an accident, and a lone kanji inside a Latin word always is."""
    unicode = reading.encoding == "utf_8" or reading.bom
    inside_a_word = not unicode and re.search(r"[A-Za-z][^\0-\u20ff][a-z ]", str(reading))
    usual = bool(USUAL & set(reading.could_be_from_charset))
    return not unicode, bool(inside_a_word), reading.chaos - usual / 2


def delimiter_of(text: str) -> str:
    """The one that gives the most of the first rows the same number of cells."""

    def agreeing(delimiter: str) -> int:
        rows = islice(csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=delimiter), 50)
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

    best = max(DELIMITERS, key=agreeing)
    return best if agreeing(best) else ","


def text_rows(text: str, delimiter: str) -> list[list]:
    lines = io.StringIO(text.replace("\0", ""), newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return list(reader)
    except csv.Error as error:
        raise refusal(
            "Line {line} cannot be read ({error}). Check its quotes.",
            line=reader.line_num,
            error=error,
        ) from error


def workbook_rows(data: bytes, sheet: str | None) -> list[list]:
    """Cells keep their types: a number is a float, and a date is a date."""
    try:
        from python_calamine import CalamineError, CalamineWorkbook
    except ImportError:  # it has no wheel for Windows on ARM with the newest Python
        raise refusal(
            "Workbooks need the package python-calamine. Save the table as CSV."
        ) from None
    if is_zipfile(io.BytesIO(data)):
        size = sum(part.file_size for part in ZipFile(io.BytesIO(data)).infolist())
        check_size(
            size,
            MAX_UNPACKED_BYTES,
            N_("This workbook unpacks to more than the limit of {megabytes} MB."),
        )
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = [each.name for each in book.sheets_metadata if "Hidden" not in str(each.visible)]
        pages = {
            name: book.get_sheet_by_name(name, load_merged_cells=False)
            for name in ([sheet] if sheet in book.sheet_names else shown)
        }
    except CalamineError as error:
        raise refusal(
            "This workbook cannot be opened ({error}). Save it again as .xlsx, with no password "
            "and nothing far from the table.",
            error=error,
        ) from error
    tables = [name for name, page in pages.items() if _holds_a_table(page.to_python(nrows=100))]
    tables = tables or list(pages)[:1]
    if sheet not in pages and (sheet is not None or len(tables) > 1):
        words = _(
            "This workbook has tables on the sheets {sheets}.", sheets=listed(map(repr, tables), 20)
        )
        raise Unclear(words, "sheet", tables)
    page = pages[sheet or tables[0]]
    check_cells(*(end + 1 for end in page.end or (0, 0)))
    return page.to_python(skip_empty_area=False)


def check_cells(rows: int, columns: int) -> None:
    check_size(rows * columns, MAX_CELLS, N_("This file is over the limit of {cells:,} cells."))


def _holds_a_table(rows: list[list]) -> bool:
    return sum(len(row) - row.count("") > 1 for row in rows) > 1
