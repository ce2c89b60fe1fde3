"""How a copy differs from its source."""
