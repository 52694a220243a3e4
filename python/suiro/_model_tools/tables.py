"""CSV files, as programs and spreadsheets write them."""

from __future__ import annotations

import csv
import io
import json
import re
from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from suiro._framework import Tensor
from suiro._model_tools.fitting import Rows
from suiro._model_tools.text import Mistake, counted, note

# Only at the top and with a space, since a spreadsheet's errors, such as #N/A, start the same way.
_COMMENTS = re.compile(r"\A(# [^\r\n]*\r?\n)+")
_SAMPLE_ROWS = 100
_WORDS = {"true": 1, "false": 0}
_MARKS = str.maketrans({"\u2212": "-", "\xa0": " ", "\u202f": " ", "\u2019": "'"})
_NUMBER = re.compile(r"[-+]?(\d[\d.,' ]*|[.,]\d+)(e[-+]?\d+)?|[-+]?(nan|inf|infinity)|true|false")
# By decimal mark. Digits may be grouped in threes by any other mark.
_SPELLINGS = {
    mark: re.compile(
        rf"[-+]?(\d*|[1-9]\d{{0,2}}(?P<gap>[{other}' ])\d{{3}}((?P=gap)\d{{3}})*)"
        rf"([{mark}]\d*)?(e[-+]?\d+)?|[-+]?[a-z]+"
    )
    for mark, other in (".,", ",.")
}


def _tidy(cell: str) -> str:
    return cell.translate(_MARKS).strip().lower()


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(_tidy(cell)) is not None


def _value(cell: str, mark: str) -> int | float | None:
    """None unless `cell` is a number with that decimal mark. Integers stay exact."""
    cell = _tidy(cell)
    match = _SPELLINGS[mark].fullmatch(cell) if _NUMBER.fullmatch(cell) else None
    if match is None:
        return None
    if cell in _WORDS:
        return _WORDS[cell]
    cell = cell.replace(match["gap"] or "_", "").replace(mark, ".")
    return int(cell) if cell.lstrip("+-").isdigit() and len(cell) < 100 else float(cell)


def _rows_of(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    return ((reader.line_num, row) for row in reader if any(map(str.strip, row)))


def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", _tidy(name))


class Table:
    """Rows of equal length, perhaps under a title and a row of names."""

    def __init__(
        self, source: str, contents: bytes, options: Namespace, inputs: Mapping[str, Tensor]
    ) -> None:
        self._source, self._options = source, options
        self._columns = [name for name in (options.columns or "").split(",") if name]
        has_strings = any(tensor.dtype.base_dtype.name == "string" for tensor in inputs.values())
        try:
            # Bytes that are no UTF-8 do no harm in a title or an unused column.
            text = contents.decode(json.detect_encoding(contents), "surrogateescape")
            if not has_strings:
                text = _COMMENTS.sub(lambda found: "\n" * found[0].count("\n"), text)
            self._text = text.rstrip("\x1a")
            self._rows = self._split(self._text)
        except (csv.Error, UnicodeError) as error:
            raise Mistake(f"'{source}' is not a CSV file: {error}") from None
        self._names = self._take_header({_key(n) for n in [*inputs, *self._columns]}, has_strings)
        if not self._rows:
            raise Mistake(f"'{source}' has no rows of {'data' if has_strings else 'numbers'}")
        self._square_up()
        self._note_gaps()
        if has_strings and not self._names and options.header is None:
            note(f"the first row of '{source}' is taken for data; --header says that it is not")

    def _split(self, text: str) -> list[tuple[int, list[str]]]:
        """The rows that are not blank, each with its line number."""
        if "\0" in text:
            raise csv.Error("it has a zero byte, so it is not text")
        declared = re.match(r'"?sep=(.)"?[\r\n]', text)
        self._delimiter = declared[1] if declared else self._likely_delimiter(text)
        return list(_rows_of(text, self._delimiter))[bool(declared) :]

    def _likely_delimiter(self, text: str) -> str:
        """One that most rows have. A comma comes late, as it may be a decimal mark."""
        has_bare_decimal_commas = self._options.decimal == "," and '"' not in text
        for delimiter in "\t;| " if has_bare_decimal_commas else "\t;|, ":
            rows = [row for _, row in islice(_rows_of(text, delimiter), _SAMPLE_ROWS)]
            is_common = 2 * sum(len(row) > 1 for row in rows) > len(rows)
            if is_common and (delimiter != " " or all(map(_is_number, filter(None, rows[-1])))):
                return delimiter
        return ";" if has_bare_decimal_commas else ","

    def _take_header(self, known: set[str], has_strings: bool) -> list[str]:
        """Removes the rows above the data, and gives the last of them if it names the columns."""
        rows, says = self._rows, self._options.header
        if says is False or not rows:
            return []
        count = self._names_row(known) + 1
        if not count and not has_strings:
            is_data = (any(map(_is_number, row)) for _, row in rows)
            count = next((i for i, found in enumerate(is_data) if found), len(rows))
        if says and not count:
            count = 1
        if not count and len(rows) > 1:
            self._refuse_numbered_columns(rows[0][1])
        above, self._rows = rows[:count], rows[count:]
        if count > 1:
            note(f"'{self._source}' is read from line {above[-1][0]}, which names the columns")
        return above[-1][1] if above else []

    def _names_row(self, known: set[str]) -> int:
        """The row that has one of the `known` names, under nothing but titles; or -1."""
        for number, (_, row) in enumerate(self._rows):
            filled = sum(bool(cell.strip()) for cell in row)
            if any(map(_is_number, row)):
                break
            if known & set(map(_key, row)) and (number == 0 or filled > 1):
                return number
            if filled > 1:
                break
        return -1

    def _refuse_numbered_columns(self, row: list[str]) -> None:
        """pandas writes 0,1,2 above columns that have no names."""
        cells = row[1:] if row[0] == "" else row
        if len(cells) > 1 and cells == [str(number) for number in range(len(cells))]:
            raise Mistake(
                f"the first row of '{self._source}' may be data or the columns' numbers; "
                "say which with --no-header or --header"
            )

    def _square_up(self) -> None:
        """Drops the empty columns at either side, and pandas' index."""
        everything = [self._names, *(row for _, row in self._rows)]
        columns = range(max(map(len, everything)))
        filled = [i for i in columns if any(i < len(row) and row[i].strip() for row in everything)]
        first, end = filled[0], filled[-1] + 1
        if len(self._names) == end > first + 1 and _tidy(self._names[first]) in ("", "unnamed: 0"):
            note(f"the first column of '{self._source}' has no name, and is taken for an index")
            first += 1
        width = max(len(self._names), len(self._rows[0][1]))
        for line, row in self._rows:
            if len(row) < min(width, end) or any(map(str.strip, row[width:])):
                raise Mistake(
                    f"line {line} of '{self._source}' has {counted(len(row), 'cell')}, "
                    f"and the first row has {width}"
                )
        self._names = self._names[first:end]
        self._rows = [(line, row[first:end]) for line, row in self._rows]

    def _note_gaps(self) -> None:
        """A blank row may be a missing example, which would shift the results."""
        lines = re.split(r"\r\n|\r|\n", self._text)[self._rows[0][0] : self._rows[-1][0]]
        if count := sum(not line.strip(' "' + self._delimiter) for line in lines):
            note(f"'{self._source}' has {counted(count, 'blank line')} among its rows")

    def _column(self, name: str) -> int | None:
        found = [i for i, own in enumerate(self._names) if own.strip() == name]
        found = found or [i for i, own in enumerate(self._names) if _key(own) == _key(name)]
        if len(found) > 1:
            raise Mistake(f"'{self._source}' has {len(found)} columns called '{name}'")
        return found[0] if found else None

    def for_input(self, name: str, tensor: Tensor) -> np.ndarray:
        """The columns that --columns names, or the one named for the input, or else all."""
        columns = []
        for wanted in self._columns:
            if (column := self._column(wanted)) is None:
                has = f"it has {', '.join(self._names)}" if self._names else "it has no header"
                raise Mistake(f"'{self._source}' has no column '{wanted}'; {has}")
            columns.append(column)
        takes_rows = (tensor.shape.ndims or 0) > 1 and tensor.shape[1:].num_elements() != 1
        if not columns and not takes_rows and (column := self._column(name)) is not None:
            columns = [column]
        if not columns and self._names and not self._options.header:
            names = ", ".join(self._names)[:200]
            note(f"'{name}' gets these columns, in the file's order: {names}")
        return self._array(columns or list(range(len(self._rows[0][1]))), tensor)

    def named_columns(self, inputs: Mapping[str, Tensor]) -> dict[str, np.ndarray]:
        """For a model of several inputs, the columns that have their names."""
        columns = {name: self._column(name) for name in inputs} if len(inputs) > 1 else {}
        return {k: self._array([c], inputs[k]) for k, c in columns.items() if c is not None}

    def _array(self, columns: list[int], tensor: Tensor) -> np.ndarray:
        is_text = tensor.dtype.base_dtype.name == "string"
        if not is_text and self._decimal_mark == ".":
            cells = [[row[column] for column in columns] for _, row in self._rows]
            # NumPy is far quicker with plain numbers, but it would read 1_0 as ten.
            if not any("_" in "".join(row) for row in cells):
                with suppress(ValueError, OverflowError):
                    return np.array(cells, float if tensor.dtype.is_floating else np.int64).view(
                        Rows
                    )
        convert = self._string if is_text else self._number
        values = [[convert(line, row, column) for column in columns] for line, row in self._rows]
        return np.array(values, object).view(Rows)

    def _place(self, line: int, column: int) -> str:
        name = f" ({self._names[column].strip()})" if column < len(self._names) else ""
        return f"line {line}, column {column + 1}{name} of '{self._source}'"

    def _string(self, line: int, row: list[str], column: int) -> Any:
        cell = row[column]
        # Spaces around a value belong to it only inside quotes.
        if cell != cell.strip() and '"{}"'.format(cell.replace('"', '""')) not in self._text:
            cell = cell.strip()
        try:
            return cell.encode()
        except UnicodeError:
            raise Mistake(f"{self._place(line, column)} is not UTF-8; save it as that") from None

    def _number(self, line: int, row: list[str], column: int) -> Any:
        cell = row[column]
        value = _value(cell, self._decimal_mark or ".")
        if value is None:
            fault = f"is {cell.strip()!r}" if cell.strip() else "is empty"
            is_text = not any(_is_number(other[column]) for _, other in self._rows)
            cure = "; --columns chooses which to use" if is_text and self._names else ""
            raise Mistake(
                f"{self._place(line, column)} {fault}, and the model expects a number{cure}"
            )
        if self._decimal_mark is None and _value(cell, ",") != value and value == value:
            raise Mistake(
                f"{self._place(line, column)} is {cell.strip()!r}, which may be {value} or "
                f"{_value(cell, ',')}; give the decimal mark, as --decimal . or --decimal ,"
            )
        return value

    @cached_property
    def _decimal_mark(self) -> str | None:
        """None if no cell tells, where both marks are in common use."""
        if self._options.decimal:
            return self._options.decimal
        has_commas = False
        for cell in (cell for _, row in self._rows for cell in row if "." in cell or "," in cell):
            readings = [mark for mark in ".," if _value(cell, mark) is not None]
            if len(readings) == 1:
                return readings[0]
            has_commas |= bool(readings) and "," in cell
        return None if has_commas or self._delimiter == ";" else "."
