"""Delivery of an alert through Apprise, within what each service takes."""

import html
import uuid
from typing import Any

from pipelie_sql_dialects.errors import PipelieError

from .alerts import Alert

MARKUP = 40  # bytes that a service may add to a message, as around its title


class Destination:
    """An Apprise URL. It holds a secret, so only its scheme is ever shown."""

    def __init__(self, url: str, place: int) -> None:
        import apprise

        self.url = url
        scheme, is_url, _ = url.partition("://")
        is_scheme = is_url and scheme.isalnum()
        self.name = f"--notify number {place}" + (f" ({scheme}://)" if is_scheme else "")
        services: Any = apprise.Apprise()
        self._services = services
        if not self._services.add(url):
            raise PipelieError(
                f"Apprise cannot read {self.name}. Write a URL such as slack://TOKEN/channel, "
                "mailtos://user:password@host or json://host/path."
            )
        for service in self._services:
            if service.overflow_mode == apprise.OverflowMode.UPSTREAM:  # which would be refused
                service.overflow_mode = apprise.OverflowMode.TRUNCATE
        # A pager opens an incident for each message, and closes it by its key.
        self.is_pager = all({"action", "dedup"} <= s.template_args.keys() for s in self._services)
        self._own_key = self._services[0].dedup if self.is_pager else None

    def fits(self, alert: Alert) -> bool:
        """Whether the alert arrives whole, if its bytes count and it is sent as HTML."""
        text = html.escape(f"{alert.title}\n{alert.body}", quote=False)
        length = len(text.encode()) + MARKUP
        return all(not 0 < service.body_maxlen < length for service in self._services)

    def new_page_key(self) -> str:
        return self._own_key or f"pipelie-sql-{uuid.uuid4().hex}"

    def send(self, alert: Alert, page_key: str | None = None) -> bool:
        """With a page's key, good news resolves that page and any other opens it."""
        for service in self._services if self.is_pager else ():
            service.action, service.dedup = "map", page_key or self.new_page_key()
        sent = self._services.notify(
            body=alert.body, title=alert.title, notify_type=alert.kind, body_format="text"
        )
        return bool(sent)
