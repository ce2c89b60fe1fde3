"""The words that every other folder uses: findings, options, settings and vocabularies."""
