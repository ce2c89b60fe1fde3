"""Whether two tries at the gate are of one batch."""

import re

from pipelie_sql.core.knowledge import roles
from pipelie_sql.state.history.batches import Batch

from .content import HALF, Content

_RELATIVE = re.compile(r"\b(current_\w+|now|today|select)\b", re.IGNORECASE)


def has_same_rows(earlier: Batch, tried: Batch) -> bool:
    """A record without a checksum is known by its name and its number of rows."""
    if earlier.rows != tried.rows:
        return False
    old, new = _content(earlier), _content(tried)
    if old.checksum is None or new.checksum is None:
        return old.checksum is None and _name(earlier) == _name(tried)
    is_picked = bool(old.period and old.period["is_picked"])
    return old.checksum == new.checksum and not (is_picked and old.overlap(new) == 0)


def is_same_batch(earlier: Batch, tried: Batch) -> bool:
    """Whether it has the same rows, keys or period, under whatever name."""
    if has_same_rows(earlier, tried):
        return True
    old, new = _content(earlier), _content(tried)
    if old.checksum is None or new.checksum is None:  # an empty batch, or an old record
        is_same_day = earlier.at.date() == tried.at.date()
        return _name(earlier) == _name(tried) and (is_same_day or _is_dated(earlier))
    # A column that held the batch will have changed in a repair.
    at_fault = {c.casefold() for f in earlier.held_by for c in f.partition(":")[2].split(", ")}
    overlap = None if old.period and old.period["column"] in at_fault else old.overlap(new)
    if old.period and new.period and overlap is not None:
        if old.period["is_picked"] and new.period["is_picked"] and overlap >= HALF:
            return True
        is_stamp = roles.is_load_detail(old.period["column"]) and not old.period["is_picked"]
        if not overlap and not is_stamp:  # the same keys come each day in a snapshot
            return False
    if old.key and old.key == new.key:
        fewer, more = sorted((earlier.rows, tried.rows))
        is_shared = old.shares_keys(new, fewer / more)
        # Ids may begin anew in each batch, so they prove nothing alone unless they were new.
        if is_shared and (
            overlap or old.has_new_keys or old.shares_values(new, fewer / more, at_fault)
        ):
            return True
        is_same_span = (
            old.period and old.period == new.period and old.period["low"] < old.period["high"]
        )
        if at_fault.isdisjoint(old.key) and not (is_shared or (is_same_span and fewer == more)):
            return False
    if overlap is not None:
        return overlap >= HALF
    return _name(earlier) == _name(tried) and _is_dated(earlier)


def _content(batch: Batch) -> Content:
    return Content(**batch.content or {})


def _name(batch: Batch) -> tuple[str, str]:
    """Spacing and case count only inside quotes."""
    pieces = re.split(r"('[^']*')", batch.predicate or "")
    pieces[::2] = ("".join(piece.split()).casefold() for piece in pieces[::2])
    return batch.source, "".join(pieces)


def _is_dated(batch: Batch) -> bool:
    """Whether its name holds a date or a number, and so is not used again for other rows."""
    if batch.predicate:
        return bool(re.search(r"\d", batch.predicate)) and not _RELATIVE.search(batch.predicate)
    return bool(re.search(r"\d{4}-?\d\d-?\d\d", batch.source))
