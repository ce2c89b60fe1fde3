"""Whether a model, fitted on earlier marks, beats the plain rules on later ones."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from pipelie_sql.state.history.alarms import EXPECTED, REAL, Alarm
from pipelie_sql_dialects.errors import PipelieError

from .fitting import fit
from .model import Classifier

HELD_OUT = 0.3  # the latest marks, since a model is used on what comes after it
FEWEST_TO_FIT, FEWEST_TO_JUDGE = 10, 5  # of each mark; with fewer, chance decides the trial
MOST_RECALL_LOST = 0.02  # a missed loss costs far more than a false alarm


@dataclass(frozen=True)
class Score:
    caught: int  # real losses with an alarm
    recall: float
    false_alarms: int


@dataclass(frozen=True)
class Trial:
    fitted_on: int
    held_out: int
    held_out_since: str
    real_losses: int
    rules: Score
    model: Score

    @property
    def objection(self) -> str | None:
        """Why the model must not be used."""
        lost = self.rules.caught - self.model.caught
        removed = self.rules.false_alarms - self.model.false_alarms
        if lost > MOST_RECALL_LOST * self.real_losses:
            return f"it loses more than {100 * MOST_RECALL_LOST:.0f} points of recall"
        return None if removed > lost else "it removes no more false alarms than true ones"

    def to_dict(self) -> dict[str, Any]:
        return {"in_use": self.objection is None, "objection": self.objection, **asdict(self)}


def try_model(marked: Sequence[Alarm]) -> tuple[Classifier, Trial]:
    """A model and its trial, from marks oldest first. Raises `PipelieError` if too few."""
    useful = [alarm for alarm in marked if alarm.sightings]
    _require(useful, FEWEST_TO_FIT + FEWEST_TO_JUDGE, "")
    cut = useful[int((1 - HELD_OUT) * len(useful))].first_at
    earlier = [alarm for alarm in marked if alarm.first_at < cut]
    later = marked[len(earlier) :]
    _require(earlier, FEWEST_TO_FIT, f" first seen before {cut:%Y-%m-%d}, to learn from")
    _require(later, FEWEST_TO_JUDGE, f" first seen from {cut:%Y-%m-%d} on, to test on")
    model = fit(earlier)
    real = sum(alarm.mark == REAL for alarm in later)

    def score(raised: list[Alarm]) -> Score:
        caught = sum(alarm.mark == REAL for alarm in raised)
        return Score(caught, caught / real, len(raised) - caught)

    by_rules = [alarm for alarm in later if alarm.finding is not None]
    by_model = [a for a in by_rules if not (a.sightings and all(map(model.demotes, a.sightings)))]
    since = cut.isoformat(timespec="seconds")
    return model, Trial(len(earlier), len(later), since, real, score(by_rules), score(by_model))


def _require(marked: Sequence[Alarm], fewest: int, which: str) -> None:
    marks = [alarm.mark for alarm in marked if alarm.sightings]
    real, expected = marks.count(REAL), marks.count(EXPECTED)
    if min(real, expected) < fewest:
        cause = "Marks of one kind only" if bool(real) != bool(expected) else "Too few marks"
        raise PipelieError(
            f"{cause}: {real} real and {expected} expected among the alarms{which}. It takes "
            f"{fewest} of each, empty days aside.\nRun `pipelie-sql label` to see what there is "
            "to mark."
        )
