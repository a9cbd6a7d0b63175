"""How the package says that something failed, or was done otherwise than asked."""

import warnings


class Error(RuntimeError):
    """The work could not be done. The message says why."""


class Notice(UserWarning):
    """The work was done, with a difference that the message names."""


def give_notices(notices: list[str]) -> None:
    """Call this from a public function, so that each notice points at the user's line."""
    for text in notices:
        warnings.warn(text, Notice, stacklevel=3)
