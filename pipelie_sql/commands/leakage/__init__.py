"""What a model must not learn from."""
