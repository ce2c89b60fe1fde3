"""A table's settings in pipelie.toml, under what the caller gave."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from pipelie_sql.core.config import load_config
from pipelie_sql.core.options import Options
from pipelie_sql.core.table_settings import AllTableSettings, TableSettings
from pipelie_sql.engine.predicates import parse_predicate
from pipelie_sql_dialects.names import TableName
from pipelie_sql_dialects.types import Table


def settings_for(
    typed: str | os.PathLike[str],
    table: TableName,
    contract: str | os.PathLike[str] | None,
    keywords: dict[str, Any],
) -> tuple[TableSettings, Options]:
    config = load_config()
    first = os.fspath(typed).partition(".")[0].casefold()
    warehouse = next((name for name in config.warehouses if name.casefold() == first), None)
    settings = AllTableSettings(config).of(table, warehouse)
    options = Options.parse(**{"synonyms": config.synonyms, **settings.keywords(keywords)})
    return replace(settings, contract=Path(contract) if contract else settings.contract), options


def filtered(table: Table, options: Options) -> Table:
    return table.narrowed(parse_predicate(options.where, table)) if options.where else table
