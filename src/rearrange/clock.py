"""The clock that time limits go by. It stands still while kernels compile, which happens once."""

import time

_stopped_for = 0.0


def now() -> float:
    """Seconds since the epoch, less those for which this process's clock has stood still."""
    return time.time() - _stopped_for


def lag() -> float:
    """How far `now` is behind the wall clock."""
    return _stopped_for


def set_back(seconds: float) -> None:
    """Leave out time that has just passed."""
    global _stopped_for
    _stopped_for += seconds
