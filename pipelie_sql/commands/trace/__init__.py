"""Which tables are made from which, and where a fault first shows."""
