"""Read delimited text as records of cells. Its encoding, its separator and its cells each take one library call."""

import csv
import io
import itertools
import re
import statistics
from collections.abc import Collection, Iterable, Iterator
from typing import IO

from ..errors import InputError
from . import limits
from .header import Record, is_comment

SEPARATORS = "\t;|, "
"""Of two that fit, the earlier is less likely to be part of a value."""
_SNIFFED_LINES = 200
_SNIFFED_CHARACTERS = 200_000
_LONGEST_LINE = 2**23
_BLOCK = 2**20
_CHARACTERS_AT_ONCE = 2**13
_BEYOND_ASCII = bytes(range(128, 256))
_QUOTED = re.compile(r'(?<!\w)"[^"]*(?:"|$)')
_ALIGNED_NUMBERS = re.compile(r" *[-+.0-9?]+  +[-+.0-9?]")
_DECIMAL_COMMA = re.compile(r"(?<!\S)[-+]?[0-9]+,[0-9]+(?!\S)")
_END = "\0"
"""A last line, which a quotation mark that is never closed would swallow."""

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_BYTES - 1))


def encoding_of(file: IO[bytes]) -> str:
    """Detect a file's encoding from its first block that is not plain ASCII."""
    from bs4 import UnicodeDammit  # here, because importing it takes a noticeable moment

    file.seek(0)
    block = file.read(_BLOCK)
    while block.isascii() and len(block) == _BLOCK and file.tell() < limits.MAX_BYTES:
        block = file.read(_BLOCK)
    block += file.read(_BLOCK).rstrip(_BEYOND_ASCII)  # so that it does not end within a character
    file.seek(0)
    return UnicodeDammit(block, user_encodings=["utf-8", "windows-1252"]).original_encoding or "utf-8"


class DelimitedText:
    """A text file and its separator, which is detected unless it is given.

    For a file of new rows, `columns` are the table's, and `usual` is the separator that was given for the table.
    """

    def __init__(
        self,
        file: IO[bytes],
        name: str,
        encoding: str,
        separator: str | None = None,
        *,
        columns: Collection[str] = (),
        usual: str = "",
    ) -> None:
        self._name = name
        self._text = io.TextIOWrapper(file, encoding)  # it closes the file once nothing refers to it
        self._head: list[str] = []
        size = 0
        comments = 0
        for line in iter(self._line, ""):
            self._head.append(line.removeprefix("\ufeff"))
            size += len(line)
            comments += is_comment(self._head[-1])
            if len(self._head) - comments == _SNIFFED_LINES or size > _SNIFFED_CHARACTERS:
                break
        first = next((line.strip() for line in self._head if line.strip()), None)
        if first is None:
            raise InputError(f"{name} is empty.")
        if first.strip('"') in columns:  # a file of one column
            separator = separator or "\t"
        self.separator = separator or _sniffed(self._head, usual + SEPARATORS, name)

    def _line(self) -> str:
        """Read to the end of the present line."""
        line = self._text.readline(_LONGEST_LINE)
        if len(line) == _LONGEST_LINE:
            raise InputError(f"{self._name} has a line longer than the limit of {_LONGEST_LINE:,} characters.")
        return line

    def _blocks(self) -> Iterator[io.StringIO]:
        """Yield the lines after the head, many at a time."""
        while block := self._text.read(_CHARACTERS_AT_ONCE):
            yield io.StringIO(block + self._line())

    def records(self) -> Iterator[Record]:
        """Yield each record with the number of its last line."""
        lines: Iterable[str] = itertools.chain(self._head, itertools.chain.from_iterable(self._blocks()))
        if self.separator == " ":
            lines = (line.replace("\t", " ") for line in lines)
        reader = csv.reader(itertools.chain(lines, [_END]), delimiter=self.separator, skipinitialspace=True)
        for cells in reader:
            if cells and cells[-1].endswith(_END):
                if cells != [_END]:
                    raise InputError(f"{self._name} has a quotation mark that is never closed.")
            else:
                yield reader.line_num, cells


def _sniffed(head: list[str], separators: str, name: str) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = list(separators)
    try:
        return sniffer.sniff(_sample(head, separators), separators).delimiter
    except csv.Error:
        raise InputError(
            f"No separator was found in {name}, so it seems to have one column. If it has more, name the separator."
        ) from None


def _sample(head: list[str], separators: str) -> str:
    """Return the first lines without what misleads the sniffer: comments, quotes, padding, decimals, titles."""
    text = "".join(itertools.dropwhile(is_comment, head))
    lines = _QUOTED.sub("x", text).replace('"', "").replace("'", "").split("\n")
    lines = [line.replace("\t", " ") if _ALIGNED_NUMBERS.match(line) else line for line in lines if line.strip()]
    lines = [re.sub(" +", " ", line.strip(" ")) for line in lines]
    without_decimals = [_DECIMAL_COMMA.sub("x", line) for line in lines]
    if all(" " in line and "," not in line for line in without_decimals):
        lines = without_decimals
    common = [one for one in separators if one != " " and 2 * sum(one in line for line in lines) >= len(lines)]
    usual = {one: statistics.mode([line.count(one) for line in lines if one in line] or [0]) for one in common or " "}
    return "\n".join(line for line in lines if any(line.count(one) == count for one, count in usual.items()))
