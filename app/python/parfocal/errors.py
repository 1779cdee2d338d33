"""What Parfocal raises. Each message gives the cause and the way out."""


class ParfocalError(Exception):
    """The base of the others."""


class UsageError(ParfocalError, ValueError):
    """A setting or an argument is wrong."""


class FileError(ParfocalError, OSError, ValueError):
    """An input cannot be used, or an output cannot be written."""


class ResourceError(ParfocalError, RuntimeError):
    """A device failed, or there is too little memory."""


class ParfocalWarning(UserWarning):
    """Something to know although the run went on."""
