"""The result of `pipelie-sql dbt`."""

from dataclasses import dataclass, field
from typing import Any

from pipelie_sql.commands.sweep.result import Sweep

from . import coverage
from .coverage import Model


@dataclass
class DbtSweep(Sweep):
    models: list[Model] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        left_out = [model.to_dict() for model in self.models if model.reason]
        return super().to_dict() | {"coverage": coverage.counts(self.models), "left_out": left_out}
