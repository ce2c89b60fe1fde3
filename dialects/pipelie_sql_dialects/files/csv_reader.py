"""The SQL that reads CSV files of one layout."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sqlglot import exp

from . import sql
from .csv_layout import MAX_LINE_BYTES, CsvLayout, unique_names
from .partitions import without_folders

UNTIDY = "a line is blank or has the wrong number of fields"


@dataclass(frozen=True)
class CsvReader:
    paths: tuple[str, ...]
    files: str | list[str]
    """The paths as DuckDB is told them."""
    layout: CsvLayout
    options: Mapping[str, object] = field(default_factory=dict)
    """How the files are compressed and encoded."""
    folders: Mapping[str, exp.Expr] = field(default_factory=dict)
    """The columns that the files' folders add."""
    keeps_empty_rows: bool = False
    """Whether a line of bare separators is a row of NULLs."""
    untidy: bool = False
    """Whether there are blank or ragged lines to pass over, or mixed line ends."""
    serial: bool = False
    """DuckDB's parallel reader can't be relied on where a row spans lines or buffers."""
    long_lines: bool = False

    @property
    def is_plain(self) -> bool:
        """Whether a bare `read_csv` gives the same rows."""
        layout = self.layout
        exact = layout.width == len(layout.names) and not layout.spaced
        return exact and not self.untidy and not self.folders

    def text(self, checked: bool = False) -> exp.Select:
        """The well-formed rows, as text. If `checked`, any other line of a tidy file raises."""
        names = self.layout.names
        if self.layout.width == 1 and self.layout.rows is None and self.keeps_empty_rows:
            lenient = {"strict_mode": False} if self.untidy else {}
            cells = self.read({names[0]: "VARCHAR"}, **lenient)  # a blank line is an empty cell
            return sql.select(cells, exp.Star(), *self._added())
        surplus = [sql.column(name) for name in self._fields[len(names) :]]
        cell = sql.call("COLUMNS", exp.Star(except_=surplus))
        if self.layout.spaced:
            cell = sql.call("regexp_replace", cell, "^ ", "")
        rows = sql.select(self._padded(), sql.call("nullif", cell, ""), *self._added())
        faulty: exp.Expr = exp.or_(self._is_ragged(), self._is_blank())
        if self.keeps_empty_rows:
            has_no_separator = sql.is_null(sql.column(self._fields[1]))
            faulty = sql.when(self._is_blank(), has_no_separator, self._is_ragged())
        if self.untidy:
            return rows.where(faulty.not_(), copy=False)
        if checked:
            return rows.where(sql.when(faulty, sql.call("error", UNTIDY), exp.true()), copy=False)
        return rows

    def ragged(self) -> exp.Select:
        """The lines with too many or too few fields, up to the first field too many."""
        return sql.select(self._padded()).where(self._is_ragged(), self._is_blank().not_())

    def _added(self) -> list[exp.Expr]:
        return [value.as_(sql.name(name)) for name, value in self.folders.items()]

    @property
    def _fields(self) -> tuple[str, ...]:
        """One more than a line should have, for DuckDB overlooks a surplus field that is empty."""
        names = self.layout.names
        return unique_names([*names, *["surplus_field"] * (self.layout.width + 1 - len(names))])

    def _is_ragged(self) -> exp.Expr:
        *fields, surplus = map(sql.column, self._fields)
        unnamed = fields[len(self.layout.names) :]
        faults: list[exp.Expr] = [sql.is_null(surplus).not_()]
        if len(fields) > 1:
            faults.append(sql.is_null(fields[len(self.layout.names) - 1]))
        if unnamed:
            faults.append(sql.call("trim", sql.call("concat", *unnamed)).neq(""))
        return exp.or_(*faults)

    def _is_blank(self) -> exp.Expr:
        fields = [sql.column(name) for name in self._fields]
        blank = sql.call("trim", sql.call("concat", *fields)).eq("")
        starts_blank = exp.LT(this=fields[0].copy(), expression=sql.literal("!"))
        return sql.when(starts_blank, blank, exp.false())  # spares most rows the concatenation

    def _padded(self) -> exp.Expr:
        """Reads a missing field as NULL and an empty one as ''."""
        options: dict[str, object] = {}
        if self.serial:
            options["parallel"] = False
        if self.untidy:
            options["strict_mode"] = False
        rows = self.read(
            dict.fromkeys(self._fields, "VARCHAR"),
            null_padding=True,
            nullstr=sql.call("chr", 10),
            allow_quoted_nulls=False,
            **options,
        )
        if self.layout.rows is None:
            return rows
        return sql.select(rows).where(self._is_blank().not_()).limit(self.layout.rows)

    def read(self, types: Mapping[str, str], **options: object) -> exp.Expr:
        layout = self.layout
        if self.long_lines:
            options["max_line_size"] = MAX_LINE_BYTES
        if layout.skip > 1:
            options["skip"] = layout.skip - 1
        return sql.call(
            "read_csv",
            self.files,
            auto_detect=False,
            header=layout.skip > 0,
            delim=layout.delimiter,
            quote=layout.quote,
            escape=layout.escape,
            **self.options,
            **without_folders(self.paths),
            **options,
            columns=dict(types),
        )
