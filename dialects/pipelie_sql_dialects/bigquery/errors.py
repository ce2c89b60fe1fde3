"""From the client's exceptions to a cause and a next step."""

import re

from google.api_core.exceptions import GoogleAPICallError, RetryError
from google.auth.exceptions import GoogleAuthError, TransportError

from ..errors import Busy, PipelieError, StatementError

SIGN_IN = (
    "Run `gcloud auth application-default login`, or name a service-account file in "
    "GOOGLE_APPLICATION_CREDENTIALS or with ?credentials_path= in the URL."
)
_GRANTS = "Ask for BigQuery Job User on the paying project and BigQuery Data Viewer on the data."
_ADVICE = {
    "accessDenied": _GRANTS,
    "accessNotConfigured": "Enable the BigQuery API in the project.",
    "billingNotEnabled": "Enable billing, or put a project that has it in the URL.",
    "quotaExceeded": "Wait until the quota renews, or raise it under IAM & Admin > Quotas.",
    "notFound": "Check the name, its case and the location.",
}
_TOO_MUCH = ("resourcesExceeded", "billingTierLimitExceeded", "responseTooLarge")


class Missing(PipelieError):
    """There is no such thing, or the user may not know of it."""


class FilterRequired(StatementError):
    def __init__(self, column: str) -> None:
        super().__init__(f"BigQuery requires a filter on {column}; give one with --where")
        self.column = column


def reason_of(error: BaseException) -> str:
    details = getattr(error, "errors", None) or [{}]
    return str(details[0].get("reason", ""))


def is_passing(error: BaseException) -> bool:
    """Whether a job failed, at no charge, for a reason that a second try may not meet."""
    passing = "(?i)(job)?(backendError|internalError|rateLimitExceeded)"
    return bool(re.fullmatch(passing, reason_of(error)))


def plain(error: Exception, has_read_rows: bool = False) -> PipelieError:
    """Once a statement has read rows, BigQuery's message may quote one, and is not repeated."""
    if isinstance(error, RetryError):
        error = error.cause
    code, reason, message = getattr(error, "code", None), reason_of(error), _message(error)
    if code == 401 or (isinstance(error, GoogleAuthError) and type(error) is not TransportError):
        return PipelieError(f"Google did not accept the credentials. {SIGN_IN}")
    if not isinstance(error, GoogleAPICallError):
        return PipelieError(
            f"Cannot reach BigQuery ({type(error).__name__}). Check the network and run it again."
        )
    if required := re.search(r"without a filter over column\(s\) (?:'\w+', )*'(\w+)'", message):
        return FilterRequired(required[1])
    if reason == "accessDenied" and re.search("policy tag|on columns? ", message):
        return StatementError("permission denied by a policy tag")
    # A full queue and a spent daily quota have the same reason, so only the text tells them apart.
    is_queue_full = reason == "quotaExceeded" and re.search("(?i)queued|concurrent", message)
    if code == 429 or reason in ("rateLimitExceeded", "jobRateLimitExceeded") or is_queue_full:
        return Busy(f"BigQuery ended the audit: {message}. Run it again later.")
    if reason in _ADVICE:
        kind = Missing if reason in ("notFound", "accessDenied") else PipelieError
        return kind(f"BigQuery says: {message}. {_ADVICE[reason]}")
    if reason in _TOO_MUCH or (code in (400, 413) and not has_read_rows):
        return StatementError(message)
    if code == 400:
        return StatementError("reading it raises an error, which the job's history shows")
    return PipelieError(f"BigQuery ended the audit: {message}. Run it again later.")


def _message(error: Exception) -> str:
    details = getattr(error, "errors", None) or [{}]
    text = details[0].get("message") or getattr(error, "message", None) or str(error)
    return str(text).strip().partition("\n")[0].rstrip(".")[:400]
