"""Generates the dbt package's checks from the audit's: `python -m devtools.dbt_hook`."""
