"""Errors meant for users. A message names the cause and the next step, and never quotes a post."""


class HarvestError(Exception):
    """The root of every error that is shown as one message, with no traceback."""

    exit_status = 1


class InputError(HarvestError):
    """Wrong usage or input: running it again unchanged will not help."""

    exit_status = 2


class TryAgain(HarvestError):
    """The work failed or is incomplete, and a later run may finish it."""


class MissingExtra(InputError):
    """An optional dependency is not installed."""

    @classmethod
    def named(cls, extra: str, needed_for: str) -> "MissingExtra":
        return cls(
            f"{needed_for} needs the extra {extra!r}; in the project's folder, "
            f'run `pip install ".[{extra}]"`'
        )
