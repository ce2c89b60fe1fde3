"""The history in a browser. It reads the history alone, and never writes to it."""
