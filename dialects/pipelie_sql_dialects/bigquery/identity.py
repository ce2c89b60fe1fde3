"""A BigQuery table's name holds its project, and no two projects share a name."""

from urllib.parse import urlsplit

from ..identity import Identity


def identify(url: str) -> Identity:
    at = urlsplit(url)
    return Identity(f"bigquery://{at.netloc}/{at.path.strip('/')}")
