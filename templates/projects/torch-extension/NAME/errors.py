"""The exceptions that CUDA failures become."""

from typing import NamedTuple


class Status(NamedTuple):
    library: str
    code: int
    name: str


class Location(NamedTuple):
    file: str
    line: int


class CudaError(RuntimeError):
    """A CUDA failure. str() gives the whole report, with the cause and the source line."""

    kind: str
    """What went wrong, such as "out_of_bounds"."""
    fatal: bool
    """Whether the CUDA context is lost."""
    status: Status
    location: Location
    """Where it was noticed. A kernel's own line is in the facts "file" and "line"."""
    facts: dict[str, str]
    """The values in the report, such as "kernel", "index" and "size"."""


class FatalCudaError(CudaError):
    """A failure that took the CUDA context with it. Only a new process can use the GPU again."""


def from_report(message, kind, fatal, status, location, facts) -> CudaError:
    error = (FatalCudaError if fatal else CudaError)(message)
    error.kind, error.fatal, error.facts = kind, fatal, facts
    error.status, error.location = Status(*status), Location(*location)
    return error
