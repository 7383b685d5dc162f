from __future__ import annotations


class VatforgeError(Exception):
    """A job could not be done."""

    file: str | None = None
    #: Where in the file, such as ``meshes[0]``.
    place: str | None = None
    cause: str = ""
    remedy: str = ""


class InputError(VatforgeError):
    """A file or array is missing, damaged, unsupported or over a limit."""


class OptionsError(VatforgeError, ValueError):
    """An option is unknown or invalid, or does not suit this model."""


class WriteError(VatforgeError, OSError):
    """An output could not be written, or would have replaced an input."""


KINDS: dict[str, type[VatforgeError]] = {"input": InputError, "options": OptionsError, "write": WriteError}


def make(kind: str, message: str, file: str | None, place: str | None, cause: str, remedy: str) -> VatforgeError:
    error = KINDS.get(kind, VatforgeError)(message)
    error.file, error.place, error.cause, error.remedy = file, place, cause, remedy
    return error


def refuse(kind: str, cause: str, remedy: str) -> VatforgeError:
    return make(kind, f"{cause}; {remedy}", None, None, cause, remedy)
