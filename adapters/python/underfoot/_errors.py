"""Exceptions. Each has the message of the C library, or of the `underfoot` program."""


class Error(Exception):
    """Any failure. `code` is the C API's UF_ERR_* value."""

    code: int = 1


class ArgumentError(Error, ValueError):
    """An argument, event or scenario is wrong."""


class FileError(Error, OSError):
    """A file is missing, unreadable, damaged or of an unknown version."""


class NoServerError(Error, ConnectionError):
    """Nothing is served under that name, or its loader has died."""


class WaitTimeout(Error, TimeoutError):
    """The loader lives, but did not finish in time."""


class NoRouteError(Error):
    """The request is sound, but no way leads there."""


class CompileError(Error):
    """`underfoot compile` or `generate` failed, or is not installed."""


_BY_CODE: dict[int, type[Error]] = {
    1: ArgumentError, 2: FileError, 3: FileError, 4: FileError, 5: NoServerError, 8: WaitTimeout,
    9: NoServerError, 12: FileError, 14: NoRouteError,
}


def error_for(code: int, message: str) -> Error:
    error = _BY_CODE.get(code, Error)(message)
    error.code = code
    return error
