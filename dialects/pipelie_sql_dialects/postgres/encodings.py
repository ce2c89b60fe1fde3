"""Postgres's SQL for a database that is not in UTF-8.

Such a database refuses a statement with a character that it lacks, and reads a pattern's
`\\uXXXX` as a code of its own. So patterns and literals are spelt in what it has.
"""

import re
from codecs import lookup
from functools import cache

from sqlglot import exp

from .. import sql
from ..connection import Rows
from ..errors import PipelieError
from ..sql import Expr
from ..types import Column, Kind
from .catalog import VALID_UTF8
from .dialect import PostgresDialect

_NO_CHARACTER = r"\U0010FFFF"  # a code that no other encoding uses
_STAND_IN = re.compile("<pipelie:([0-9]+)>")  # in a literal, for a character that no row can hold
_CHARACTER = r"\\u[0-9A-Fa-f]{4}|\\U[0-9A-Fa-f]{8}|\\.|."
_ATOM = re.compile(rf"\[(\^?)(\]?(?:\[:\w+:\]|\\.|[^]])*)\]|{_CHARACTER}", re.DOTALL)
_MEMBER = re.compile(rf"({_CHARACTER})(?:-({_CHARACTER}))?", re.DOTALL)


class EncodedDialect(PostgresDialect):
    """For LATIN1, WIN1252, EUC_JP and the like."""

    def __init__(self, *codecs: str, lacking: str = "") -> None:
        self._codecs, self._lacking = codecs, lacking
        self._spelt = cache(lambda pattern: _ATOM.sub(self._atom, pattern))

    def _kept(self, text: str) -> str:
        """The characters of the text that the encoding has."""
        return "".join(
            c
            for c in text
            if c not in self._lacking
            and any(c.encode(codec, "ignore").decode(codec) == c for codec in self._codecs)
        )

    def adapted(self, tree: Expr) -> Expr:
        for node in list(tree.find_all(exp.Literal, exp.Anonymous)):
            if isinstance(node, exp.Anonymous) and node.name == "CHR":
                text = chr(int(node.expressions[0].name))
            else:
                text = node.name
            if not text.isascii():
                spelt = "".join(self._kept(c) or f"<pipelie:{ord(c)}>" for c in text)
                node.replace(exp.Literal.string(spelt))
        return super().adapted(tree)

    def matches(self, text: Expr, pattern: str) -> Expr:
        return super().matches(text, self._spelt(pattern))

    def replace_all(self, text: Expr, pattern: str, replacement: str) -> Expr:
        return super().replace_all(text, self._spelt(pattern), replacement)

    def trim(self, text: Expr, characters: str) -> Expr:
        return super().trim(text, self._kept(characters))

    def _atom(self, atom: re.Match[str]) -> str:
        negation, members = atom[1] or "", atom[2] or atom[0]
        plain, others = "", ""
        for member in _MEMBER.finditer(members):
            first, last = _code(member[1]), _code(member[2] or member[1])
            if last < 128:
                plain += member[0]
                continue
            plain += rf"{member[1]}-\u007F" if first < 128 else ""
            others += "".join(map(chr, range(max(first, 128), last + 1)))
        return self._one_of(negation, plain, self._kept(others)) if others else atom[0]

    def _one_of(self, negation: str, plain: str, others: str) -> str:
        """A pattern for one character: `plain` is the inside of a class, `others` are not ASCII."""
        return f"[{negation}{_closed(plain)}{others or _NO_CHARACTER}]"


class BytesDialect(EncodedDialect):
    """For SQL_ASCII, which stores any bytes. They are read as UTF-8, or else as Windows-1252."""

    def comparable(self, column: Column) -> Expr:
        value = super().comparable(column)
        if column.kind is not Kind.TEXT:
            return value
        stored = sql.call("CONVERT_TO", value, "SQL_ASCII")
        recoded = sql.call("CONVERT", stored, "WIN1252", "UTF8")
        is_utf8 = PostgresDialect.matches(self, value, VALID_UTF8)
        return sql.when(is_utf8, value, sql.call("CONVERT_FROM", recoded, "SQL_ASCII"))

    def trim(self, text: Expr, characters: str) -> Expr:
        """BTRIM would cut bytes off other characters."""
        if characters.isascii():
            return super().trim(text, characters)
        members = "".join(rf"\U{ord(c):08X}" for c in characters)
        return self.replace_all(text, f"^[{members}]+|[{members}]+$", "")

    def _one_of(self, negation: str, plain: str, others: str) -> str:
        choices = "|".join(others)
        if negation:
            rest = rf"[^{_closed(plain)}\x80-\xBF][\x80-\xBF]*"
            return f"(?:(?!{choices}){rest})"
        return f"(?:[{plain}]|{choices})" if plain else f"(?:{choices})"


def _code(character: str) -> int:
    """The code point of a pattern's character; 0 for an escape such as `\\s`."""
    if len(character) > 2:
        return int(character[2:], 16)
    return ord(character) if len(character) == 1 else 0


def _closed(members: str) -> str:
    """The inside of a class, to which more can be added without making a range."""
    return re.sub(r"(?<!\\)-$", r"\\-", members)


def dialect_for(encoding: str) -> PostgresDialect:
    if encoding == "SQL_ASCII":
        return BytesDialect("utf-8")
    if encoding == "EUC_JP":  # Postgres's has Microsoft's additions and mappings
        return EncodedDialect("euc_jp", "cp932", lacking="\x80¢£¬‖")
    if encoding == "EUC_JIS_2004":  # Python's codec of this name has more than the standard
        return EncodedDialect("shift_jis_2004", lacking="―")
    name = encoding.replace("WIN", "cp").replace("KOI8", "koi8_")
    try:
        return EncodedDialect(lookup(name).name)
    except LookupError:
        raise PipelieError(f"A database in the encoding {encoding} cannot be read.") from None


def restored(rows: Rows, statement: str) -> Rows:
    """The rows, with the characters for which the statement's literals had stand-ins."""
    if not _STAND_IN.search(statement):
        return rows

    def restore(value: object) -> object:
        return _STAND_IN.sub(lambda m: chr(int(m[1])), value) if isinstance(value, str) else value

    return [tuple(map(restore, row)) for row in rows]
