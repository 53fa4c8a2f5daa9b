"""When options were changed, so that a trained model can tell that it no longer matches its options.

Time here is a count of all changes in this process. The record lies outside the schemes, where no model file
or copy picks it up.
"""

import weakref

_times: weakref.WeakKeyDictionary[object, dict[str, int]] = weakref.WeakKeyDictionary()
_count = 0


def now() -> int:
    """Return the time of the latest change."""
    return _count


def note(owner: object, option: str) -> None:
    """Record that an option of ``owner`` has just been given another value."""
    global _count
    _count += 1
    _times.setdefault(owner, {})[option] = _count


def since(owner: object, time: int) -> list[str]:
    """Return the options of ``owner`` that were changed after ``time``."""
    return [option for option, changed in _times.get(owner, {}).items() if changed > time]
