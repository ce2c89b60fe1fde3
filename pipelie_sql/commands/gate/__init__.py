"""Judges one batch before it is published, and keeps the record of those that are held."""
