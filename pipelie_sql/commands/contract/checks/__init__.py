"""A table held to its contract. `check_for(contract)` runs beside any other checks."""

from .assertions import check_for
from .variants import check

__all__ = ["check", "check_for"]
