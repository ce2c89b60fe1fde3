from tests.sweep.conftest import inbox

__all__ = ["inbox"]
