"""Features that differ between training and serving, and the offset that explains it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlglot import exp

from pipelie_sql.checks.base import Steps, Subject
from pipelie_sql.core.findings import Finding, NotChecked, Note
from pipelie_sql.core.phrasing import counted, listed, percent
from pipelie_sql.measures.base import Asking, Query, Records
from pipelie_sql.measures.faults import repeat_signs
from pipelie_sql.measures.pairs import (
    Match,
    Terms,
    as_shown,
    both,
    differ,
    joined,
    labelled,
    namesakes,
    shared_key,
    term_columns,
)
from pipelie_sql_dialects import sql
from pipelie_sql_dialects.sql import Expr
from pipelie_sql_dialects.types import NUMBERS, TIMES, Kind, Table

from .offsets import OFFSETS, Shift, by_gap, by_key_time, by_midnight, gap_in_hours
from .variants import WINDOW_SHIFT, Setup, check

NOISE = 1e-6  # relative: a feature store may keep 32 bits
SHIFTED_ROWS = 20_000  # each is tried at every offset


def serving_skew(setup: Setup, subject: Subject) -> Steps:
    if setup.serving is None:
        return
    tables = subject.table, setup.serving
    shared = namesakes(*tables)
    key = shared_key(*tables, [column.name for column in subject.likely_key])
    event = next((m for m in shared if m.left == setup.event_time and m.kinds <= TIMES), None)
    repeats = yield from _repeats(tables, key)
    if any(repeats) and event and event not in key:
        key.append(event)
        repeats = yield from _repeats(tables, key)
    if all(repeats):
        reason = "the key repeats in both tables, so rows cannot be paired; add columns to --key"
        yield NotChecked(None, check.name, reason)
        return
    wanted = [*setup.features(subject), setup.event_time]
    features = [m for m in shared if m.left in wanted and m not in key]
    compared = {match.left for match in (*features, *key)}
    absent = [c.name for c in subject.table.columns if c in wanted and c not in compared]
    if absent:
        yield Note(f"Not compared, since {setup.serving.name} lacks them: {listed(absent, 10)}.")
    yield from _Comparison(tables, key, features, event, subject.rows).steps()


def _repeats(tables: Sequence[Table], key: Sequence[Match]) -> Asking[list[int]]:
    signs = yield [repeat_signs(t, [m[side] for m in key]) for side, t in enumerate(tables)]
    return [n for ((n,),) in signs]


@dataclass
class _Comparison:
    tables: tuple[Table, Table]
    key: list[Match]
    features: list[Match]
    event: Match | None
    rows: int

    def steps(self) -> Steps:
        # Counting by the hour of the event costs nothing more, and shows a day cut in another zone.
        clock = self.event.left.number if self.event else sql.literal(0)
        hour = sql.expression("FLOOR(:t / 3600) - 24 * FLOOR(:t / 86400)", t=clock)
        sides = self._sides(self.tables, self.features, _hour=(hour, sql.literal(0)))
        by_hour = yield from self._mismatches(self.features, sides, "_hour")
        pairs = sum(record[1] for record in by_hour)
        counts = {m: sum(r[at] for r in by_hour) for at, m in enumerate(self.features, 2)}
        skewed = [match for match in self.features if counts[match]]
        yield Note(f"Compared {counted(pairs, 'pair')} of rows with {self.tables[1].name}.")
        if pairs and not skewed:
            return
        *gaps, by_offset = yield from self._probes(skewed)
        if not pairs:
            yield from self._unpaired(by_offset)
        for at, (match, gap) in enumerate(zip(skewed, gaps, strict=True), 2):
            place = self.features.index(match) + 2
            shift = (
                by_gap(gap, counts[match])
                or by_key_time({r[0]: (r[1], r[at]) for r in by_offset})
                or by_midnight({r[0]: (r[1], r[place]) for r in by_hour if r[0] is not None})
            )
            yield self._finding(match, counts[match], pairs, shift)

    @property
    def _key_time(self) -> Match | None:
        return next((m for m in self.key if m.kinds <= TIMES - {Kind.DATE}), None)

    def _sides(
        self, tables: Sequence[Table], features: Sequence[Match], **more: Terms
    ) -> list[exp.Select]:
        outputs = {f"_k{at}": match.terms for at, match in enumerate(self.key)}
        outputs |= {f"_v{at}": _terms(match) for at, match in enumerate(features)} | more
        return [
            table.select({name: terms[side] for name, terms in outputs.items()})
            for side, table in enumerate(tables)
        ]

    def _mismatches(self, features: Sequence[Match], sides: Sequence[Expr], by: str) -> Query:
        """For each value of the left's `by`: itself, its pairs, and each feature's mismatches."""
        changes = (sql.count_where(_is_skewed(m, f"_v{at}")) for at, m in enumerate(features))
        outputs = {"_by": exp.column(by, "_l"), "_n": sql.count()} | sql.numbered("_c", changes)
        return Query(joined(outputs, sides[0], sides[1], len(self.key)).group_by("1"))

    def _probes(self, skewed: Sequence[Match]) -> Asking[list[Records]]:
        """Each feature's gaps in hours, and then the mismatches at each offset of the key."""
        queries = [*map(self._gaps, skewed), self._shifted(skewed)]
        answers = iter((yield [query for query in queries if query]))
        return [next(answers) if query else [] for query in queries]

    def _gaps(self, match: Match) -> Query | None:
        gap = gap_in_hours(match, *both("_x"))
        if gap is None:
            return None
        left, right = self._sides(self.tables, [], _x=(match.left.number, match.right.number))
        pairs = joined({"_gap": gap, "_n": sql.count()}, left, right, len(self.key))
        return Query(pairs.where(sql.one_of(gap, filter(None, OFFSETS))).group_by("1"))

    def _shifted(self, features: Sequence[Match]) -> Query | None:
        time, dialect = self._key_time, self.tables[0].dialect
        if time is None:
            return None
        name = f"_k{self.key.index(time)}"
        thinned = dialect.one_in([m.left.value for m in self.key], self.rows // SHIFTED_ROWS + 1)
        tables = self.tables[0].narrowed(thinned), self.tables[1]
        micros = [sql.expression("ROUND(:t * 1e6)", t=column.number) for column in time]
        left, right = self._sides(tables, features, **{name: (micros[0], micros[1])})
        kept = left.named_selects
        hours = [sql.cast(sql.literal(hours), "bigint") for hours in OFFSETS]
        tried = dialect.stack(sql.subquery(left), hours, "_place", "_hours", keep=kept)
        outputs: dict[str, Expr] = {output: exp.column(output) for output in (*kept, "_hours")}
        outputs[name] = sql.expression(":t + _hours * 3.6e9", t=exp.column(name))
        return self._mismatches(features, [sql.select(outputs, tried), right], "_hours")

    def _unpaired(self, by_offset: Records) -> Iterator[Finding | NotChecked]:
        yield NotChecked(None, check.name, f"no key is also in {self.tables[1].name}")
        if by_offset and (time := self._key_time):
            hours = int(max(by_offset, key=lambda record: record[1])[0])
            message = f"No key matches in serving until this time is moved by {hours:+} hours."
            yield WINDOW_SHIFT.found(time.left, message, offset_hours=hours)

    def _finding(self, match: Match, rows: int, pairs: int, shift: Shift | None) -> Finding:
        finding = WINDOW_SHIFT.found(
            match.left,
            f"It differs in {self.tables[1].name} for {rows:,} of {counted(pairs, 'row')} "
            f"({percent(rows / pairs)}). "
            + (shift.reason if shift else "No offset of whole hours explains it."),
            rows=rows,
            offset_hours=shift.hours if shift else None,
        )
        shown = list(map(as_shown, self.tables))
        left, right = self._sides(shown, [match], _x=(match.left.ref, match.right.ref))
        at_fault = joined({}, left, right, len(self.key)).where(_is_skewed(match, "_v0"))
        names = [*(part.name for part in self.key), "in_training", "in_serving"]
        values = [*term_columns(len(self.key), "_l"), *both("_x")]
        finding.sql = match.left.dialect.render(labelled(at_fault, zip(names, values, strict=True)))
        return finding


def _is_float(match: Match) -> bool:
    return Kind.FLOAT in match.kinds and match.kinds <= NUMBERS


def _terms(match: Match) -> Terms:
    return (match.left.number, match.right.number) if _is_float(match) else match.terms


def _is_skewed(match: Match, name: str) -> Expr:
    a, b = both(name)
    if not _is_float(match):
        return differ(a, b)
    template = ":differ AND NOT COALESCE(:is_finite AND ABS(:a - :b) <= :noise * ABS(:a), FALSE)"
    is_finite = sql.all_of(*(match.left.dialect.is_finite(value) for value in (a, b)))
    return sql.expression(template, differ=differ(a, b), is_finite=is_finite, a=a, b=b, noise=NOISE)
