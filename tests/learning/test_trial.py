from pipelie_sql.commands.learn.trial import Score, Trial
from tests.limits import limit


def is_refused(lost, removed):
    rules, model = Score(100, 1, 50), Score(100 - lost, 1 - lost / 100, 50 - removed)
    return Trial(300, 150, "2026-01-01", 100, rules, model).objection


@limit(2, 3)
def test_a_model_that_loses_recall_is_refused(lost):
    return is_refused(lost, removed=40)


@limit(2, 1)
def test_a_model_must_remove_more_false_alarms_than_true_ones(removed):
    return is_refused(1, removed)
