"""From marked alarms to a model. The only module that needs scikit-learn."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf
from typing import Any

from pipelie_sql.state.history.alarms import EXPECTED, REAL, Alarm
from pipelie_sql_dialects.errors import PipelieError

from .features import KINDS
from .model import Classifier, Tree

BOOSTING = {
    "n_estimators": 200,
    "learning_rate": 0.05,
    "max_depth": 2,
    "max_features": 0.25,
    "subsample": 0.7,
    "random_state": 0,
}
FOLDS = 5  # each leaves four fifths of the few marks to fit on
RISK = 0.01  # the share of real losses that the threshold gives up, in cross-validation
REACH = 1.5  # times the largest change that was marked expected


def fit(marked: Sequence[Alarm]) -> Classifier:
    """The model, with a threshold from the cross-validated scores of real losses."""
    scores = [
        max(model.score(seen) if model.covers(seen) else inf for seen in alarm.sightings)
        for rest, fold in _folds([alarm for alarm in marked if alarm.sightings])
        if {alarm.mark for alarm in rest} == {REAL, EXPECTED}
        for model in [_boost(rest)]
        for alarm in fold
        if alarm.mark == REAL
    ]
    spared = int(RISK * sum(alarm.mark == REAL for alarm in marked))
    # Never above 0: an alarm must look more like the expected ones than like the real ones.
    return replace(_boost(marked), threshold=min([*sorted(scores)[spared:], 0.0]))


def _folds(alarms: Sequence[Alarm]) -> Iterator[tuple[list[Alarm], list[Alarm]]]:
    """Alarms to fit on and to score. Split by table if possible: a table's alarms are alike."""
    tables = {name: at for at, name in enumerate(sorted({a.table_name for a in alarms}))}
    places = [
        tables[alarm.table_name] % FOLDS if len(tables) >= FOLDS else at * FOLDS // len(alarms)
        for at, alarm in enumerate(alarms)
    ]
    for fold in range(FOLDS):
        rest = [alarm for alarm, place in zip(alarms, places, strict=True) if place != fold]
        yield rest, [alarm for alarm, place in zip(alarms, places, strict=True) if place == fold]


def _boost(marked: Sequence[Alarm]) -> Classifier:
    try:
        from sklearn.ensemble import GradientBoostingClassifier
    except ImportError:
        raise PipelieError(
            'Training needs scikit-learn: pip install ".[learn]" in a clone of pipelie-sql.'
        ) from None
    examples = [(seen, alarm.mark) for alarm in marked for seen in alarm.sightings]
    names = list(examples[0][0])
    classifier = GradientBoostingClassifier(
        min_samples_leaf=min(10, 1 + len(examples) // 20), **BOOSTING
    ).fit(
        [[seen[name] for name in names] for seen, _ in examples], [m == REAL for _, m in examples]
    )
    expected = [seen for seen, mark in examples if mark == EXPECTED]
    reach = {
        kind: REACH * max(changes)
        for kind in KINDS
        if (changes := [seen["change"] for seen in expected if seen[kind]])
    }
    return Classifier(
        [_as_data(stage[0].tree_, names) for stage in classifier.estimators_], 0.0, reach
    )


def _as_data(tree: Any, names: list[str], node: int = 0) -> Tree:
    low, high = tree.children_left[node], tree.children_right[node]
    if low < 0:
        return float(tree.value[node, 0, 0] * BOOSTING["learning_rate"])
    branches = (_as_data(tree, names, child) for child in (low, high))
    return [names[tree.feature[node]], float(tree.threshold[node]), *branches]
