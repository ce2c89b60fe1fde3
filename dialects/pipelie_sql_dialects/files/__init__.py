"""Parquet, CSV and JSON files as tables of the embedded DuckDB.

`load` is not imported here: DuckDB is slow to import, and `names_files` is asked about every table.
"""

from .loaded import FileError, MissingFile
from .paths import names_files

__all__ = ["FileError", "MissingFile", "names_files"]
