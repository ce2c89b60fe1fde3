"""Parquet, CSV and JSON files as tables of the embedded DuckDB."""

from .load import load_files
from .loaded import FileError, LoadedFiles, MissingFile, Ragged
from .paths import names_files

__all__ = ["FileError", "LoadedFiles", "MissingFile", "Ragged", "load_files", "names_files"]
