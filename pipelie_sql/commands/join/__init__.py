"""What a join would drop or multiply."""
