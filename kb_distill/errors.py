"""Expected failures. Each message is one sentence that names the cause, and each class has its exit code."""


class KbError(Exception):
    """Something failed and is left for the next run."""

    exit_code = 1


class UsageError(KbError):
    """Wrong usage or settings."""

    exit_code = 2


class BusyError(KbError):
    """Another run holds the notes folder."""

    exit_code = 75
