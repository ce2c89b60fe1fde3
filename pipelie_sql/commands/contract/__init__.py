"""Contracts in the Open Data Contract Standard, version 3: read, drafted and enforced."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from pipelie_sql.checks.base import Check
from pipelie_sql.checks.registry import audit_checks
from pipelie_sql_dialects.names import TableName

if TYPE_CHECKING:  # most tables have no contract, and should not wait for its code
    from .checks.terms import Contract


def contract_in(file: Path | None, table: TableName) -> Contract | None:
    if file is None:
        return None
    from .reader import load_contract

    return load_contract(file, table)


def audit_checks_with(contract: Contract | None) -> list[Check]:
    if contract is None:
        return audit_checks()
    from .checks import check_for

    return [*audit_checks(), check_for(contract)]
