"""How the package says that something failed, or was done otherwise than asked."""

import warnings

MOST_NAMED = 3


class Error(RuntimeError):
    """The work could not be done. The message says why."""


class Notice(UserWarning):
    """The work was done, with a difference that the message names."""


def list_some(names: list[str]) -> str:
    more = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + f" and {more} more" * (more > 0)


def give_notices(notices: list[str], depth: int = 1) -> None:
    """Each notice points at the user's line, which is `depth` calls above the caller."""
    for text in notices:
        warnings.warn(text, Notice, stacklevel=2 + depth)
