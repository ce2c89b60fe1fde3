"""Runs checks on a warehouse: opens tables, plans and sends statements, filters findings."""
