"""The errors that users see as a message, with no traceback."""


class MobpredError(ValueError):
    """Input or settings that cannot be used. The message names the cause and the remedy."""


class NotATraceError(MobpredError):
    """A file that holds no fixes. Alone it is an error; among others it is skipped and listed."""
