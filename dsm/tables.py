"""Tables as people save them: norms, ratings, word pairs, marked concordances.

Every table that dsm reads or writes goes through this module.
"""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from statistics import median_low

import pandas as pd

from dsm.errors import DsmError
from dsm.storage import PathName, existing_file, writing_file

Row = tuple[int, list[str]]  # a line number, and the cells that start on that line

_SEPARATORS = "\t,;| "
_HEADER_LINES = 100  # how far down a header is looked for
_NO_NUMBER = frozenset({"", "na", "n/a", "#n/a", "nan", "null"})
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
# Text that a spreadsheet would run. With its apostrophes, so that adding one can be undone.
_FORMULA = re.compile(r"'*\s*[=+\-@]")


def read_table(
    path: PathName,
    columns: Sequence[str] | Mapping[str, Sequence[str]],
    *,
    numbers: Collection[str] = (),
    optional: Collection[str] = (),
) -> pd.DataFrame:
    """The wanted columns of an .xlsx or UTF-8 text table, indexed by their line in the file.

    `columns` lists their names, or maps each name to other headings that it may have, as in
    `{"word": ["lemma"], "rating": ["Conc.M"]}`. The header is the first row, on any sheet, that
    has them all; case, spaces, points, hyphens and underscores in a heading do not count. Cells
    are separated by tabs, commas, semicolons, bars or spaces. Blank rows are skipped.

    Columns named in `numbers` are floats, written with a decimal point or comma. The rest are
    text, trimmed and in Unicode NFC, where "null", "nan" and "NA" are words like any other.

    Every cell needs a value, except in the columns named in `optional`. There an empty cell is
    "" or NaN, and a column that the file lacks is left out of the result.
    """
    path = Path(path)
    wanted = {
        name: [name, *columns[name]] if isinstance(columns, Mapping) else [name] for name in columns
    }
    required = {name: headings for name, headings in wanted.items() if name not in optional}
    (header_line, header), *rows = _find_table(path, required)
    rows = [(line, cells) for line, cells in rows if any(cells)]
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise DsmError(
                f"{path}, line {line}: {len(cells)} cells under a header of {len(header)}. "
                "Put quotes around a cell that holds the separator."
            )
    lines = pd.Index([line for line, _ in rows], name="line", dtype="int64")
    table = pd.DataFrame(index=lines)
    for name, headings in wanted.items():
        places = _places(header, headings)
        if len(places) > 1:
            raise DsmError(
                f"{path}, line {header_line}: {len(places)} columns are headed "
                f"{header[places[0]]!r}. Rename all but one."
            )
        for place in places:
            texts = [cells[place] if place < len(cells) else "" for _, cells in rows]
            column = pd.Series(texts, index=lines, name=header[place], dtype=str)
            table[name] = as_numbers(column, path) if name in numbers else column
            empty = table[name].isna() | (column == "")
            if name in required and empty.any():
                raise DsmError(
                    f"{path}, line {empty.idxmax()}: {header[place]!r} has no value. "
                    "Fill it in, or delete the line."
                )
    return table


def find_header(path: PathName, columns: Mapping[str, Sequence[str]]) -> list[str]:
    """The header in which `read_table` would find all these columns, or else an empty list."""
    rows = (cells for (_, cells), _ in _readings(Path(path)))
    return next((cells for cells in rows if has_columns(cells, columns)), [])


def possible_headers(path: PathName) -> list[list[str]]:
    """The rows in which `read_table` would look for two or more headings."""
    return [cells for (_, cells), _ in _readings(Path(path)) if len(cells) > 1]


def has_columns(header: Sequence[str], columns: Mapping[str, Sequence[str]]) -> bool:
    """Whether a header has all these columns, by their names or their other headings."""
    return all(_places(header, [name, *others]) for name, others in columns.items())


def read_rows(path: PathName) -> list[Row]:
    """The rows of a table that need not have a header, apart from blank ones.

    The separator is a tab, semicolon or bar if most of the first lines have one. Otherwise it is
    the comma or the space, either of which may also stand inside a cell: the one that cuts the
    lines alike, or else the one that gives more cells.
    """
    path = Path(path)
    if path.suffix.lower() == ".xlsx":
        rows = next(([first, *below] for first, below in _readings(path)), [])
    else:
        lines = _lines(path)
        sample = list(islice(filter(str.strip, lines), _HEADER_LINES)) or [""]

        def fit(separator: str) -> tuple[bool, bool, int]:
            cells = median_low(sum(map(bool, line.strip().split(separator))) for line in sample)
            widths = [len(row) for row in csv.reader(sample, delimiter=separator)]
            alike = widths.count(median_low(widths)) > 0.9 * len(widths)
            return cells > 1 and separator not in ", ", cells > 1 and alike, cells

        rows = list(_split(path, lines, 0, max(_SEPARATORS, key=fit)))
    return [(line, cells) for line, cells in rows if any(cells)]


def is_number(cell: str) -> bool:
    """Whether a cell is written as `as_numbers` reads numbers."""
    return _NUMBER.fullmatch(_plain_digits(cell)) is not None


def write_table(frame: pd.DataFrame, path: PathName) -> None:
    """Write a table's columns as UTF-8 .csv or .tsv, whole or not at all.

    Text that a spreadsheet would take for a formula ("-ing", "=)") gets a leading apostrophe,
    which `read_table` removes.
    """
    path = Path(path)
    separator = {".csv": ",", ".tsv": "\t"}.get(path.suffix.lower())
    if separator is None:
        raise DsmError(f"cannot tell which format to give {path}. End its name in .csv or .tsv.")
    with writing_file(path, force=True) as draft:
        draft.write_bytes(table_text(frame, separator).encode())


def table_text(frame: pd.DataFrame, separator: str) -> str:
    """The text that `write_table` writes."""
    guarded = frame.rename(columns=_guard)
    for name in guarded.select_dtypes(exclude="number"):
        guarded[name] = guarded[name].map(_guard)
    return guarded.to_csv(sep=separator, index=False, lineterminator="\n")


def _guard(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _text(cell: object) -> str:
    """A cell as a spreadsheet shows it."""
    if isinstance(cell, str) and cell.isascii() and "'" not in cell:
        return cell.strip()
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    text = str(cell).strip().replace("\N{NO-BREAK SPACE}", " ")
    if text.startswith("'") and _FORMULA.match(text):
        text = text[1:].lstrip()
    return unicodedata.normalize("NFC", text)


def _find_table(path: Path, required: Mapping[str, Sequence[str]]) -> list[Row]:
    """The header and all the rows below it."""
    nearest: tuple[int, list[str]] = (0, list(required))
    for (line, cells), below in _readings(path):
        lacking = [name for name, headings in required.items() if not _places(cells, headings)]
        if not lacking:
            return [(line, cells), *below]
        if len(lacking) < len(nearest[1]):
            nearest = (line, lacking)
    line, lacking = nearest
    names = ", and ".join(" or ".join(map(repr, dict.fromkeys(required[name]))) for name in lacking)
    where = f"{path}, line {line}: the header lacks" if line else f"{path} has no header with"
    raise DsmError(f"{where} {names}. Add or rename the column headings.")


def _places(header: Sequence[str], headings: Sequence[str]) -> list[int]:
    """Where the header has the first of these headings that it has at all."""
    keys = [_key(cell) for cell in header]
    found = next((key for key in map(_key, headings) if key in keys), None)
    return [place for place, key in enumerate(keys) if key == found]


@lru_cache(maxsize=4096)
def _key(heading: str) -> str:
    return re.sub(r"[\s._-]+", "", heading).casefold()


def _readings(path: Path) -> Iterator[tuple[Row, Iterator[Row]]]:
    return _sheet_readings(path) if path.suffix.lower() == ".xlsx" else _text_readings(path)


def _sheet_readings(path: Path) -> Iterator[tuple[Row, Iterator[Row]]]:
    """Each row of a workbook that might be the header, with the rows below it."""
    from python_calamine import CalamineError, load_workbook

    try:
        with load_workbook(existing_file(path)) as book:
            sheets = [
                book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
            ]
    except CalamineError as error:
        raise DsmError(f"{path} is not a workbook ({error}). Save it again as .xlsx.") from error
    for sheet in sheets:
        grid = sheet.to_python(skip_empty_area=False)
        rows = [(line, [_text(cell) for cell in cells]) for line, cells in enumerate(grid, 1)]
        for row in rows[:_HEADER_LINES]:
            yield row, islice(rows, row[0], None)


def _lines(path: Path) -> list[str]:
    try:
        text = existing_file(path).read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise DsmError(
            f"{path}, line {line}: the text is not UTF-8. Save the table as CSV UTF-8 or .xlsx."
        ) from error
    return io.StringIO(text, newline=None).readlines()


def _text_readings(path: Path) -> Iterator[tuple[Row, Iterator[Row]]]:
    """Each line that might be the header, split in each possible way, with the rows below it."""
    lines = _lines(path)
    for start in range(min(len(lines), _HEADER_LINES)):
        for separator in _SEPARATORS:
            rows = _split(path, lines, start, separator)
            try:
                header = next(rows)
            except DsmError:  # its quotes make no sense with this separator
                continue
            yield header, rows


def _split(path: Path, lines: list[str], start: int, separator: str) -> Iterator[Row]:
    reader = csv.reader(
        islice(lines, start, None), delimiter=separator, skipinitialspace=True, strict=True
    )
    line = start + 1
    try:
        for cells in reader:
            yield line, [_text(cell) for cell in cells]
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise DsmError(
            f"{path}, line {line}: a quoted cell does not end where it should. "
            'Write a quotation mark twice, inside a quoted cell: "a 12"" pizza".'
        ) from error


def _decimal_marks(cells: Sequence[str]) -> set[str]:
    """The marks that make "1,234" or "1.234" a fraction, going by the rest of its column."""
    unclear = set(filter(_THOUSANDS_OR_DECIMAL.fullmatch, cells))
    if shown := set("".join(set(cells) - unclear)) & {".", ","}:
        return shown
    # A program that padded 1.2 to "1.200" would not have written a bare "3" beside it.
    grouped = any(cell.endswith("0") for cell in unclear) and any(map(str.isdigit, cells))
    return set() if grouped else {"."}


def _plain_digits(cell: str) -> str:
    return cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("−", "-")


def as_numbers(column: pd.Series, path: Path) -> list[float]:
    """The numbers in a named column of text that is indexed by line. NaN where there is none."""
    cells = [_plain_digits(cell) for cell in column]
    decimal_marks = _decimal_marks(cells)
    values = []
    for line, cell in zip(column.index, cells, strict=True):
        if cell.casefold() in _NO_NUMBER:
            values.append(math.nan)
        elif not _NUMBER.fullmatch(cell):
            raise DsmError(
                f"{path}, line {line}: {column.name!r} is {cell!r}, which is not a number. "
                "Write it like 1234.5, with no unit and no thousands separator."
            )
        elif decimal_marks.isdisjoint(cell) and _THOUSANDS_OR_DECIMAL.fullmatch(cell):
            raise DsmError(
                f"{path}, line {line}: {column.name!r} is {cell!r}, which could be a fraction or "
                "thousands. Write it like 1.2 or 1200, with no thousands separator."
            )
        else:
            values.append(float(cell.replace(",", ".")))
    return values
