"""CSV files. The header or the file's ending gives the separator, and doubts are refused."""

from __future__ import annotations

import csv
import io
import json
import re
from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice, takewhile
from typing import Any

import numpy as np

from suiro._src.cli.model_tools.fitting import Rows
from suiro._src.cli.model_tools.text import Mistake, counted, is_text, note
from suiro._src.framework import Tensor

_DELIMITERS = "\t;,|"
_MISSING = re.compile(r"#\S+[!?]|#?n/?a|null|none", re.IGNORECASE)
_WORDS = {"true": 1, "false": 0}
_MARKS = str.maketrans({"\u2212": "-", "\xa0": " ", "\u202f": " ", "\u2019": "'"})
# By decimal mark. Digits may be grouped in threes by any other mark.
_SPELLINGS = {
    mark: re.compile(
        rf"[-+]?(?=[{mark}]?\d)(\d*|[1-9]\d{{0,2}}(?P<gap>[{other}' ])\d{{3}}((?P=gap)\d{{3}})*)"
        rf"([{mark}]\d*)?(e[-+]?\d+)?|[-+]?(nan|inf|infinity)"
    )
    for mark, other in (".,", ",.")
}


def _value(cell: str, mark: str) -> int | float | None:
    """None unless `cell` is a number with that decimal mark. Integers stay exact."""
    cell = cell.translate(_MARKS).strip().lower()
    if (match := _SPELLINGS[mark].fullmatch(cell)) is None:
        return _WORDS.get(cell)
    cell = cell.replace(match["gap"] or "_", "").replace(mark, ".")
    return int(cell) if cell.lstrip("+-").isdigit() and len(cell) < 100 else float(cell)


def _readings(cell: str) -> str:
    """The decimal marks with which `cell` is a number."""
    return "".join(mark for mark in ".," if _value(cell, mark) is not None)


def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().lower())


class Table:
    """Rows of equal length, perhaps under a title and a row of names."""

    def __init__(
        self, source: str, contents: bytes, options: Namespace, inputs: Mapping[str, Tensor]
    ) -> None:
        self._source, self._options = source, options
        self._wanted = [name for name in (options.columns or "").split(",") if name]
        self._known = {_key(name) for name in [*inputs, *self._wanted]}
        self._has_text = any(map(is_text, inputs.values()))
        # Bytes that are no UTF-8 do no harm in a title or an unused column.
        text = contents.decode(json.detect_encoding(contents), "surrogateescape").rstrip("\x1a")
        if "\0" in text:
            raise Mistake(f"'{source}' is not a CSV file: it has a zero byte, so it is not text")
        declared: Any = re.match(r'("?sep=(.)"?(?=[\r\n]))?', text)
        self._lines = io.StringIO(text.removeprefix(declared[0]), newline="").readlines()
        self._delimiter = options.delimiter or declared[2]
        top, has_header = self._find_top()
        self._delimiter = self._delimiter or self._find_delimiter(top, has_header)
        self._rows = list(self._read(top))
        self._names = self._rows.pop(0)[1] if has_header and self._rows else []
        if not self._rows:
            raise Mistake(f"'{source}' has no rows of data")
        if not {"total", "totals", "sum"}.isdisjoint(map(_key, self._rows[-1][1])):
            note(f"line {self._rows[-1][0]} of '{source}' looks like totals, but is taken for data")

    def _words(self, line: str, delimiter: str = "") -> list[str]:
        """The filled cells, near enough to tell a header before the separator is known."""
        marks = re.escape(delimiter or self._delimiter or _DELIMITERS)
        found = re.findall(f'"[^"]*"|[^"{marks}]+', line)
        return list(filter(None, (word.strip().strip('"') for word in found)))

    def _is_numbers(self, line: str, delimiter: str) -> bool:
        return all(map(_readings, self._words(line, delimiter) or [""]))

    def _is_data(self, line: str) -> bool:
        has_value = any(_readings(word) or _MISSING.fullmatch(word) for word in self._words(line))
        return has_value or self._is_numbers(line, " ")

    def _is_named(self, line: str, delimiter: str = "") -> bool:
        return not self._known.isdisjoint(map(_key, self._words(line, delimiter)))

    def _find_top(self) -> tuple[int, bool]:
        """The index of the table's first line, and whether that line names the columns."""
        lines, says = self._lines, self._options.header
        says = True if says is None and self._wanted else says
        filled = (i for i, line in enumerate(lines) if self._words(line))
        body = (i for i in filled if lines[i][:2] != "# " or (self._has_text and says is False))
        if (first := next(body, None)) is None:
            raise Mistake(f"'{self._source}' has no rows of data")
        if says is False:
            return first, False
        if self._is_data(lines[first]):
            # pandas writes 0,1,2 above columns that have no names, and text may start with "# ".
            top, words = first, self._words(lines[first])
            is_numbered = words[1:] and words == list(map(str, range(len(words)))) and any(body)
            is_doubtful = is_numbered or (self._has_text and any(map(self._words, lines[:top])))
        else:
            above = [first, *takewhile(lambda i: not self._is_data(lines[i]), islice(body, 99))]
            named = [i for i in above if self._is_named(lines[i])]
            top = named[0] if named else first if self._has_text else above[-1]
            widths = [len(self._words(lines[i])) for i in above if i < top]
            if (
                widths
                and self._words(lines[top - 1])
                and max(widths) >= len(self._words(lines[top]))
            ):
                top = first  # A title is narrower than the table, or stands apart from it.
            elif widths:
                note(f"'{self._source}' is read from line {top + 1}, which names the columns")
            is_doubtful = self._has_text and top not in named
        if is_doubtful and not says:
            raise Mistake(
                f"the first row of '{self._source}' may be data or name the columns; "
                "say which with --no-header or --header"
            )
        return top, says or not self._is_data(lines[top])

    def _find_delimiter(self, top: int, is_header: bool) -> str:
        line, has_commas = self._lines[top].strip(" \r\n"), self._options.decimal == ","
        marks = [mark for mark in _DELIMITERS if mark in re.sub('"[^"]*"', "", line)]
        marks = [m for m in marks if m != "," or not has_commas or is_header or '"' in line]
        certain = [
            mark for mark in marks if self._is_named(line, mark) or self._is_numbers(line, mark)
        ]
        if certain or (marks and is_header):
            return (certain or marks)[0]
        last = next(line for line in reversed(self._lines) if self._words(line)).strip()
        if not self._has_text and " " in line and " " in last and self._is_numbers(last, " "):
            return " "
        return "\t" if self._source.lower().endswith(".tsv") else ";" if has_commas else ","

    def _read(self, top: int) -> Iterator[tuple[int, list[str]]]:
        """The rows that are not blank, each with its line number."""
        delimiter, quotes = self._delimiter, self._options.quotes
        lines = list(map(str.strip, self._lines)) if delimiter == " " else self._lines
        form: Any = {"delimiter": delimiter, "quotechar": None if quotes is False else '"'}
        csv.field_size_limit(2**31 - 1)
        reader = csv.reader(lines[top:], skipinitialspace=True, strict=True, **form)
        end, width, last = top, 0, top
        try:
            for row in reader:
                start, end = end, top + reader.line_num
                written, width = "".join(lines[start:end]), width or len(row)
                if not any(map(str.strip, row)) and written.strip() != '""':
                    continue
                if len(row) != width:
                    raise Mistake(
                        f"line {start + 1} of '{self._source}' has {counted(len(row), 'cell')}, "
                        f"and the first row has {width}, parted by {delimiter!r} (see --delimiter)"
                    )
                # Many programs write tabs with no quoting, so two stray quotes may join whole rows.
                is_doubtful = end > start + 1 and delimiter == "\t" and not quotes
                if is_doubtful and written.count("\t") >= 2 * (width - 1):
                    raise csv.Error("they may be text, or with --quotes a cell of many lines")
                if start > last:
                    note(f"line {start} of '{self._source}' is blank, and gives no result")
                last = end
                yield start + 1, [_trimmed(c, written) for c in row] if self._has_text else row
        except csv.Error as error:
            place = f"the quotes in the row that ends at line {top + reader.line_num}"
            raise Mistake(
                f"cannot read {place} of '{self._source}': {error}; --no-quotes takes them for text"
            ) from None

    def _column(self, name: str) -> int | None:
        found = [i for i, own in enumerate(self._names) if own.strip() == name]
        found = found or [i for i, own in enumerate(self._names) if _key(own) == _key(name)]
        if len(found) > 1:
            raise Mistake(f"'{self._source}' has {len(found)} columns called '{name}'")
        if not found and name in self._wanted:
            has = f"it has {', '.join(self._names)}" if self._names else "it has no header"
            raise Mistake(f"'{self._source}' has no column '{name}'; {has}")
        return found[0] if found else None

    def for_input(self, name: str, tensor: Tensor) -> np.ndarray:
        """The columns that --columns names, or the one named for the input, or else all."""
        takes_rows = (tensor.shape.ndims or 0) > 1 and tensor.shape[1:].num_elements() != 1
        names = self._wanted or ([] if takes_rows else [name])
        columns = [column for column in map(self._column, names) if column is not None]
        if not columns:
            rows = [row for _, row in self._rows] + ([self._names] if self._names else [])
            filled = [i for i in range(len(rows[0])) if any(row[i].strip() for row in rows)] or [0]
            has_index = self._names and _key(self._names[filled[0]]) in ("", "unnamed:_0")
            columns = list(range(filled[0] + bool(has_index and filled[1:]), filled[-1] + 1))
            if self._names:
                used = ", ".join(self._names[column] for column in columns)[:200]
                note(f"'{name}' gets these columns, in the file's order: {used}")
        return self._array(columns, tensor, self._decimal_mark(columns))

    def named_columns(self, inputs: Mapping[str, Tensor]) -> dict[str, np.ndarray]:
        """The columns that have the names of inputs."""
        found = {name: c for name in inputs if (c := self._column(name)) is not None}
        mark = self._decimal_mark([c for name, c in found.items() if not is_text(inputs[name])])
        return {name: self._array([c], inputs[name], mark) for name, c in found.items()}

    def _decimal_mark(self, columns: list[int]) -> str | None:
        """None if these columns do not tell, where both marks are in common use."""
        mark = None if self._delimiter == ";" else "."
        for cell in () if self._options.decimal else (r[c] for _, r in self._rows for c in columns):
            if ("." in cell or "," in cell) and len(readings := _readings(cell)) == 1:
                return readings
            mark = None if "," in cell and readings else mark
        return self._options.decimal or mark

    def _array(self, columns: list[int], tensor: Tensor, mark: str | None) -> np.ndarray:
        cells = [[row[column] for column in columns] for _, row in self._rows]
        if is_text(tensor) and (count := sum(not all(row) for row in cells)):
            note(f"'{self._source}' has an empty text in {counted(count, 'row')}")
        # NumPy is far quicker with plain numbers, but it would read 1_0 as ten.
        if not is_text(tensor) and mark == "." and not any("_" in "".join(row) for row in cells):
            with suppress(ValueError, OverflowError):
                return np.array(cells, float if tensor.dtype.is_floating else np.int64).view(Rows)
        read: Any = self._string if is_text(tensor) else partial(self._number, mark=mark)
        values = [[read(line, c, row[c]) for c in columns] for line, row in self._rows]
        return np.array(values, object).view(Rows)

    def _fault(self, line: int, column: int, fault: str) -> Mistake:
        name = f" ({self._names[column].strip()})" if self._names else ""
        return Mistake(f"line {line}, column {column + 1}{name} of '{self._source}' is {fault}")

    def _string(self, line: int, column: int, cell: str) -> Any:
        with suppress(UnicodeError):
            return cell.encode()
        raise self._fault(line, column, "not UTF-8; save it as that")

    def _number(self, line: int, column: int, cell: str, mark: str | None) -> Any:
        value, shown = _value(cell, mark or "."), repr(cell.strip()) if cell.strip() else "empty"
        if value is None:
            is_unwanted = self._names and not any(_readings(row[column]) for _, row in self._rows)
            cure = "; --columns chooses which to use" if is_unwanted else ""
            raise self._fault(line, column, f"{shown}, and the model expects a number{cure}")
        if mark is None and (other := _value(cell, ",")) != value and value == value:
            cure = "give the decimal mark, as --decimal . or --decimal ,"
            raise self._fault(line, column, f"{shown}, which may be {value} or {other}; {cure}")
        return value


def _trimmed(cell: str, written: str) -> str:
    """Spaces after a value belong to it only inside quotes."""
    is_quoted = cell.endswith(" ") and '"{}"'.format(cell.replace('"', '""')) in written
    return cell if is_quoted else cell.rstrip(" ")
