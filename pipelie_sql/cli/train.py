import sys
from collections.abc import Iterator
from typing import Annotated

import pipelie_sql
from pipelie_sql.commands.learn.api import forget_model
from pipelie_sql.commands.learn.trial import Trial
from pipelie_sql.core.options import flag
from pipelie_sql.core.phrasing import counted, percent

from .output import print_json, terminal
from .parameters import Json, takes


@takes(pipelie_sql.train)
def train(
    forget: Annotated[bool, flag("Drop the model, and keep the marks.")] = False,
    state: str | None = None,
    as_json: Json = False,
    strict: Annotated[bool, flag("Exit 1 if the model is not used.")] = False,
) -> None:
    if forget:
        forget_model(state)
        result, lines = {"in_use": False}, ["Sweeps now use the plain rules. The marks are kept."]
    else:
        trial = pipelie_sql.train(state=state)
        result, lines = trial.to_dict(), list(_lines(trial))
    if as_json:
        print_json(result)
    else:
        print(*lines, sep="\n")
    sys.exit(int(strict and not forget and not result["in_use"]))


def _lines(trial: Trial) -> Iterator[str]:
    screen = terminal()
    yield from screen.wrap(
        f"Fitted on {counted(trial.fitted_on, 'mark')}, and tested on the {trial.held_out:,} "
        f"from {trial.held_out_since[:10]} on:"
    )
    for name, outcome in (("plain rules", trial.rules), ("with model", trial.model)):
        yield (
            f"  {name:12} recall {percent(outcome.recall)} ({outcome.caught:,} of "
            f"{trial.real_losses:,}), {counted(outcome.false_alarms, 'false alarm')}"
        )
    yield from screen.wrap(
        f"The model is not used: {trial.objection}. Sweeps use the plain rules."
        if trial.objection
        else "The model beats the plain rules, so sweeps now use it. `train --forget` drops it."
    )
