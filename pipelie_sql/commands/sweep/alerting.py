"""Telling each destination what it has not yet heard, with echoes under their cause."""

from collections import defaultdict
from collections.abc import Sequence

import sqlalchemy as sa

from pipelie_sql.commands.trace.upstream import Upstream, is_same_fault
from pipelie_sql.report.alerts import ALL_ENDED, AlertEntry, Change, compose
from pipelie_sql.report.destinations import Destination
from pipelie_sql.state.history import History, deliveries
from pipelie_sql.state.history.deliveries import Delivered
from pipelie_sql.state.history.queries import Episode
from pipelie_sql.state.history.schema import Ending

_ENDINGS: dict[str, Change] = {Ending.REPAIRED: "resolved", Ending.ACCEPTED: "accepted"}


def deliver(history: History, destinations: Sequence[Destination]) -> list[str]:
    """Returns a sentence for each delivery that failed."""
    with history.lock("alerts"):  # so that two sweeps at once say nothing twice
        return [
            f"The alert to {destination.name} was not delivered. Check the URL and the "
            "service; the next sweep tries again."
            for destination in destinations
            if not _tell(history, destination)
        ]


def _tell(history: History, destination: Destination) -> bool:
    with history.reading() as db:
        told = deliveries.delivered(db, destination.url)
        items, newest = news(db, told.run_id), deliveries.last_run_id(db)
        still_open = deliveries.open_ids(db) if destination.is_pager else set()
    if destination.is_pager:
        is_sent, pages, is_closed = _page(destination, items, told.pages, still_open)
    else:
        is_sent = not items or destination.send(compose(items, destination.fits))
        pages, is_closed = {}, True
    with history.writing() as db:
        deliveries.mark_delivered(
            db, destination.url, Delivered(newest if is_sent else told.run_id, pages)
        )
    return is_sent and is_closed


def _page(
    pager: Destination, items: list[AlertEntry], pages: dict[str, list[int]], still_open: set[int]
) -> tuple[bool, dict[str, list[int]], bool]:
    """Raise one page for the faults, and resolve each earlier one whose findings have all ended.

    Returns whether the page went out, the pages that are open, and whether all others closed.
    """
    pages, is_sent = dict(pages), True
    if faults := [item for item in items if not item.has_ended]:
        key = pager.new_page_key()
        if is_sent := pager.send(compose(faults, pager.fits), key):
            ids = (episode.id for item in faults for episode in (item.episode, *item.echoes))
            pages[key] = sorted({*pages.get(key, ()), *ids})
    else:
        key = ""
    # A fault that came and went between two deliveries keeps its page until the next.
    due = [k for k, ids in pages.items() if k != key and still_open.isdisjoint(ids)]
    closed = [k for k in due if pager.send(ALL_ENDED, k)]
    return is_sent, {k: ids for k, ids in pages.items() if k not in closed}, closed == due


def news(db: sa.Connection, told: int) -> list[AlertEntry]:
    changed = deliveries.changed_since(db, told)
    still_open = defaultdict(list)
    for episode in changed:
        if not episode.resolved_run_id:
            still_open[episode.table].append(episode)
    upstream = Upstream(db)
    items: dict[int, AlertEntry] = {}
    for episode in changed:
        change = _change(episode, told)
        if change is None:
            continue
        if change == "resolved" and any(_succeeds(e, episode) for e in still_open[episode.table]):
            continue
        cause = episode if episode.resolved_run_id else upstream.path(episode)[-1]
        item = items.setdefault(cause.id, AlertEntry(None, cause))
        if cause.id == episode.id:
            item.change = change
        else:
            item.echoes.append(episode)
    return list(items.values())


def _succeeds(later: Episode, ended: Episode) -> bool:
    """A fault that gave way to its like is no good news."""
    old, new = ended.finding, later.finding
    is_alike = new.fingerprint == old.fingerprint or is_same_fault(ended, later)
    return is_alike and old.other_table in (None, new.other_table)


def _change(episode: Episode, told: int) -> Change | None:
    """None for a finding that ended with no sign of a repair, which is no news."""
    if episode.first_run_id > told:
        return "new"
    if not episode.resolved_run_id:
        return "worse"
    return _ENDINGS.get(episode.ending or Ending.REPAIRED)
