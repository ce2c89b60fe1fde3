"""Time `contract check` beside Soda Core, on the assertions of one drafted contract.

python -m benchmarks.contract [--rows N] [--postgres-rows N] [--rounds N]
"""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

import yaml

import pipelie_sql
from devtools.postgres import throwaway_postgres
from pipelie_sql.commands.contract.formats import NAMED

from .harness import PRODUCT, copy_to_postgres, make_orders, peers, race, seconds, soda_source


def soda_checks(column: dict[str, Any]) -> list[dict[str, Any]]:
    """The same assertions of one column, in Soda's language."""
    options = column.get("logicalTypeOptions", {})
    checks: list[dict[str, Any]] = [{"missing": None}] if column.get("required") else []
    checks += [{"duplicate": None}] if column.get("primaryKey") else []
    valid: list[dict[str, Any]] = [{"valid_min_length": 1}] if "minLength" in options else []
    if bounds := {
        f"valid_{end[:3]}": options[end] for end in ("minimum", "maximum") if end in options
    }:
        valid.append(bounds)
    if pattern := options.get("pattern") or NAMED.get(options.get("format")):
        valid.append({"valid_format": {"name": "format", "regex": pattern}})
    for rule in column.get("quality", []):
        if rule["metric"] == "nullValues":
            limit = {"metric": "percent", "must_be_less_than": rule["mustBeLessThan"]}
            checks.append({"missing": {"threshold": limit}})
        else:
            valid.append({"valid_values": rule["arguments"]["validValues"]})
    return checks + [{"invalid": {"qualifier": str(at), **rule}} for at, rule in enumerate(valid)]


def compare(title: str, url: str, folder: Path, rounds: int) -> None:
    text = pipelie_sql.contract_draft("orders", url, key="order_id")
    (folder / "ours.yaml").write_text(text, encoding="utf-8")
    source, prefix = soda_source(url, folder)
    columns = yaml.safe_load(text)["schema"][0]["properties"]
    theirs = {
        "dataset": f"{prefix}/orders",
        "checks": [{"schema": None}, {"row_count": None}],
        "columns": [{"name": column["name"], "checks": soda_checks(column)} for column in columns],
    }
    (folder / "theirs.yaml").write_text(json.dumps(theirs))
    entrants = {
        "pipelie-sql": [
            PRODUCT,
            "contract",
            "check",
            "orders",
            "--contract",
            "ours.yaml",
            "--url",
            url,
        ],
        "soda": [peers() / "soda", "contract", "verify", "-ds", source, "-c", "theirs.yaml"],
    }
    for command in entrants.values():  # both must pass, and both start with a warm cache
        seconds(command, folder, statuses=[0])
    assertions = 2 + sum(len(column["checks"]) for column in theirs["columns"])
    race(f"{title}, {assertions} assertions", entrants, folder, rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000, help="on DuckDB; 0 skips it")
    parser.add_argument("--postgres-rows", type=int, default=2_000_000, help="0 skips it")
    parser.add_argument("--rounds", type=int, default=3)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if asked.rows:
            make_orders(file := folder / "large.duckdb", asked.rows)
            compare(f"DuckDB, {asked.rows:,} rows", f"duckdb:///{file}", folder, asked.rounds)
        if asked.postgres_rows:
            make_orders(file := folder / "small.duckdb", asked.postgres_rows)
            with throwaway_postgres() as url:
                copy_to_postgres(file, "orders", url)
                compare(f"Postgres, {asked.postgres_rows:,} rows", url, folder, asked.rounds)


if __name__ == "__main__":
    main()
