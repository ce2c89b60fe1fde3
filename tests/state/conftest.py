from tests.history.conftest import state  # noqa: F401
from tests.sweep.conftest import inbox  # noqa: F401
