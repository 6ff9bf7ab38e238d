"""What vtb raises."""


class Error(Exception):
    """A wrong path, value, file or call. The message names the cause."""


class ModelError(Error):
    """A model that cannot run. The message has all its errors, one to a line."""


class RunError(Error):
    """The run has failed. Its results so far stay, and it can be rewound."""


class DeletedNodeError(Error, ReferenceError):
    """The node behind a handle has been deleted."""
