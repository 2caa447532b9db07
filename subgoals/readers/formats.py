"""Chunks of rows from CSV, JSON, Parquet, Excel, one line an episode, or DataFrames."""

import csv
import io
import json
import re
import sys
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import count, islice
from typing import Any

import numpy as np
import pandas as pd

from subgoals.readers.cells import BIT
from subgoals.readers.files import ZIP, File, quoted
from subgoals.readers.table import MOST_STEPS, OTHER_NAMES, Table, plain

SEPARATORS = ",;\t| "
PREAMBLE = 100  # the lines within which a header is sought
NARROW = 10  # cells: equal lines no longer than this may be a table that lacks its header
CHUNK = 2_000_000  # the cells, or the characters, that are parsed at a time
LONGEST_JSON = 100_000_000  # a value is parsed whole, into some twenty times its size

Chunks = Iterator[pd.DataFrame]
Rows = Iterator[tuple[int, list[str]]]


def from_frames(table: Table, frames: Iterable[pd.DataFrame]) -> Chunks:
    """The wanted columns of some frames, with their rows counted from 0."""
    table.unit, rows = "row", 0
    for frame in frames:
        if set(map(plain, frame.index.names)) & (set(table.wanted) - set(map(plain, frame))):
            frame = frame.reset_index(allow_duplicates=True)
        places = table.places(frame.columns)
        frame = frame.iloc[:, list(places.values())].set_axis(list(places), axis=1)
        yield frame.set_axis(range(rows, rows := rows + len(frame)))


def from_file(table: Table, file: File) -> Chunks:
    """The wanted columns, from whichever format the file's first lines show."""
    if file.data.startswith(b"PAR1"):
        from pyarrow.parquet import ParquetFile

        parquet = ParquetFile(io.BytesIO(file.data))
        header = parquet.schema_arrow.names
        batches = parquet.iter_batches(columns=[header[k] for k in table.places(header).values()])
        return from_frames(table, (batch.to_pandas(ignore_metadata=True) for batch in batches))
    if file.data.startswith(ZIP):
        sheets = pd.read_excel(io.BytesIO(file.data), None, header=None, na_filter=False).values()
        texts = (File(s.to_csv(header=False, index=False).encode(), "utf-8") for s in sheets)
        file = max(texts, key=lambda sheet: _header(table, sheet)[0])
    first, *rest = map(str.strip, file.text().read(CHUNK).strip().split("\n", 1))
    if not first:
        raise ValueError("the file is empty")
    columns = not rest and re.match(r'\{"[^"]*": ?(\{"\d+":|\[)', first)  # as pandas writes them
    if columns or re.match(r"\[\s*(\{|$)|\{$", first):
        return from_frames(table, [_document(table, file)])
    if re.match(r'\{\s*"', first):
        return _json_lines(table, file)
    table.typed, (matches, start, separator) = False, _header(table, file)
    usual = max(SEPARATORS, key=lambda mark: first.count(mark) if mark != " " else 0.5)
    headless = usual in first and BIT.fullmatch(first.partition(usual)[0].strip('" '))
    # Where the lines look like episodes, a state that is named like a column makes no header.
    if matches > (len(table.ids + table.parts) if headless else 0) and not table.by_episode:
        return _csv(table, file, start, separator)
    if not (table.by_episode or headless):
        raise ValueError(
            f"no header has the columns {quoted(table.ids + table.parts)} (see --episode and "
            f"--state), and the first line is neither JSON nor 0 or 1 and states: {quoted(first)}"
        )
    table.within(file.data.count(usual.encode()), MOST_STEPS, "steps")
    certain, table.by_episode = table.by_episode, True
    return _episodes(table, _rows(file.text(), usual, 0), certain)


def _header(table: Table, file: File) -> tuple[int, int, str]:
    """The most wanted names that one of the first lines has, that line, and its separator."""
    head, known = file.text().read(CHUNK).split("\n")[:PREAMBLE], {*table.wanted, *OTHER_NAMES}
    guesses = (
        (len(known & {plain(cell).strip('" ') for cell in set(line.split(mark))}), start, mark)
        for mark in SEPARATORS
        for start, line in enumerate(head)
    )
    return max(guesses, key=lambda guess: guess[0])


def _csv(table: Table, file: File, start: int, separator: str) -> Chunks:
    table.decimal = "," if separator == ";" else "."
    rows = _rows(islice(file.text(), start, None), separator, start)
    header = next(rows)[1]
    header = header[header[0] == "#" and separator == " " :]  # as numpy.savetxt writes it
    places, lines = table.places(header), None
    # pandas pads a short row and trims a long one in silence. So the rows are measured first,
    # unless every line has as many separators as the header, which is quick to see.
    marks = file.data.translate(None, bytes(set(range(256)) - set(f'"\n{separator}'.encode())))
    marks = marks.replace(b'""', b"").rstrip(b"\n") + b"\n"
    if marks.replace(separator.encode() * (len(header) - 1) + b"\n", b""):
        lines = np.fromiter(_measured(rows, header), np.int32)
    list(islice(text := file.text(), start))
    for chunk in pd.read_csv(
        text,
        sep=separator,
        header=0,
        names=range(len(header)),
        usecols=list(places.values()),
        index_col=False,
        dtype={place: object for name, place in places.items() if name in table.names},
        na_filter=False,
        skipinitialspace=True,
        skip_blank_lines=False,
        low_memory=False,
        chunksize=CHUNK // len(header),
    ):
        # Files that were joined repeat the header. Like an empty row, it makes every column text.
        idle = chunk if chunk.select_dtypes(["number", "bool"]).empty else chunk[:0]
        for place in places.values():
            idle = idle[idle[place].isin(["", header[place]])]
        chunk = chunk.drop(idle.index) if len(idle) else chunk
        chunk.index = chunk.index + start + 2 if lines is None else lines[chunk.index]
        yield chunk.rename(columns={place: name for name, place in places.items()})


def _measured(rows: Rows, header: list[str]) -> Iterator[int]:
    """The line of each row, if it is empty or as wide as the header."""
    width = len(_trimmed(header))
    for line, row in rows:
        if len(row) != width and (used := len(_trimmed(row))) and not used <= width <= len(row):
            raise ValueError(f"line {line} does not have the header's {width} cells: {quoted(row)}")
        yield line


def _episodes(table: Table, rows: Rows, certain: bool) -> Chunks:
    """The format of the thesis's author: 1 for a success or 0, and then the states."""
    table.places(["episode", "state", "success"])
    trimmed = ((n, list(map(sys.intern, _trimmed(row)))) for n, row in rows if "".join(row).strip())
    while found := dict(islice(trimmed, 1000)):
        for line, row in found.items():
            if not BIT.fullmatch(row[0].strip()) or len(row) < 2:
                raise ValueError(f"line {line} is not 0 or 1 and then states, and has no header")
        widths = set(map(len, found.values()))
        if not certain and len(widths) == 1 and max(widths) <= NARROW:
            raise ValueError(
                "this may be a table without a header, or one episode on each line: "
                "add a header, or pass --by-episode (by_episode=True)"
            )
        certain, records = True, [(row[0], row[1:]) for row in found.values()]
        yield pd.DataFrame(records, list(found), ["success", "state"])


def _trimmed(row: list[str]) -> list[str]:
    """A row without the empty cells that a spreadsheet pads it with."""
    return row[: next((k for k in range(len(row), 0, -1) if row[k - 1].strip()), 0)]


def _rows(lines: Iterable[str], separator: str, skipped: int) -> Rows:
    """Each row, after the number of its first line."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        for row in reader:
            yield line, row
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {line} is not CSV ({error}); check its quotation marks") from None


def _document(table: Table, file: File) -> pd.DataFrame:
    """One JSON value: a list of records, or an object of columns."""
    table.within(len(file.data), LONGEST_JSON, "bytes in one JSON value")
    try:
        return pd.DataFrame(json.load(file.text()), dtype=object)
    except (json.JSONDecodeError, AttributeError, TypeError, RecursionError) as error:
        raise ValueError(f"this is not a JSON list of objects: {error}") from None


def _json_lines(table: Table, file: File) -> Chunks:
    places, text, numbers = lru_cache(table.places), file.text(), count(1)
    while lines := text.readlines(CHUNK):
        table.within(len(lines[-1]), LONGEST_JSON, "bytes in one JSON value")
        records: dict[int, dict[str, Any]] = {}
        for line, number in zip(lines, numbers, strict=False):
            try:
                record = json.loads(line) if line.strip() else {}
                values = list(record.values())
            except (ValueError, AttributeError, RecursionError):
                raise ValueError(f"line {number} is not a JSON object: {quoted(line)}") from None
            if record:
                records[number] = {name: values[k] for name, k in places(tuple(record)).items()}
        yield pd.DataFrame(list(records.values()), list(records), dtype=object)
