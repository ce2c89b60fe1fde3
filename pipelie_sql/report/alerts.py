"""One message for what is new, worse or resolved."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Literal

from pipelie_sql.core.findings import Severity
from pipelie_sql.core.phrasing import listed
from pipelie_sql.state.history.queries import Episode
from pipelie_sql.state.history.schema import Ending

from .terminal import printable, window

Change = Literal["new", "worse", "resolved", "accepted"]
MOST_ITEMS = 25  # told in full; nobody reads a longer message
MOST_ECHOES = 10  # downstream findings named under their cause
MOST_TABLES = (20, 1)  # named of the items that are left out, if there is room and if not


@dataclass
class AlertEntry:
    change: Change | None  # None for a known cause that has new echoes
    episode: Episode
    echoes: list[Episode] = field(default_factory=list)

    @property
    def has_ended(self) -> bool:
        return self.change in ("resolved", "accepted")

    @property
    def weight(self) -> int:
        severities = [episode.finding.severity for episode in (self.episode, *self.echoes)]
        return -1 if self.has_ended else max(s.weight for s in severities)


@dataclass(frozen=True)
class Alert:
    title: str
    body: str
    kind: str  # Apprise's word for it


ALL_ENDED = Alert("pipelie-sql: ended", "None of these findings is open any more.", "success")


def compose(items: Sequence[AlertEntry], fits: Callable[[Alert], bool]) -> Alert:
    """Return the fullest message that fits: the worst items whole, the rest by number and table."""
    items = sorted(items, key=lambda item: (-item.weight, item.episode.table))
    counts = Counter(item.change or "spreading" for item in items)
    title = "pipelie-sql: " + ", ".join(f"{count} {change}" for change, count in counts.items())
    worst = items[0].weight
    kind = "failure" if worst == Severity.CRITICAL.weight else "success" if worst < 0 else "warning"
    blocks = ["\n".join(map(_inert, _lines(item))) for item in items[:MOST_ITEMS]]
    for whole, named in product(range(len(blocks), 0, -1), MOST_TABLES):
        body = blocks[:whole]
        if rest := items[whole:]:
            tables = listed(dict.fromkeys(item.episode.table for item in rest), most=named)
            body.append(_inert(f"And {len(rest):,} more, in {tables}."))
        if fits(alert := Alert(title, "\n\n".join(body), kind)):
            break
    return alert


def failure(reason: str) -> Alert:
    """For a sweep that checked nothing, and so has no findings to tell of."""
    return Alert("pipelie-sql: the sweep failed", _inert(reason), "failure")


def _inert(text: str) -> str:
    """Chat services read <...> as a link or a mention, and @everyone as a call to all."""
    text = printable(text).replace("<", "‹").replace(">", "›")
    return re.sub("@(?=everyone|here|channel|all)", "@\u200b", text)


def _lines(item: AlertEntry) -> Iterator[str]:
    episode, finding = item.episode, item.episode.finding
    change = (item.change or "spreading").upper()
    if item.has_ended:
        yield f"{change}: {episode.table} {finding.identity}"
    else:
        yield f"{change} {finding.severity}: {episode.table} {finding.identity}"
        yield finding.message
    facts = {
        "Column": finding.column,
        "Window": window(finding) or f"first seen {episode.first_seen:%Y-%m-%d %H:%M} UTC",
        "Owner": episode.owner,
        "Warehouse": episode.warehouse,
        "Pipeline version": episode.pipeline_version,
        "Already over": "yes" if episode.ending == Ending.REPAIRED and not item.has_ended else None,
    }
    yield "; ".join(f"{name}: {fact}" for name, fact in facts.items() if fact)
    if item.echoes:
        echoes = (
            f"{echo.table} {echo.finding.fingerprint}" + (f" ({echo.owner})" if echo.owner else "")
            for echo in item.echoes
        )
        yield f"Also downstream: {listed(echoes, most=MOST_ECHOES)}"
