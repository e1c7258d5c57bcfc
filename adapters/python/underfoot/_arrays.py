"""Users' numbers and arrays, as C takes them."""

import ctypes
from typing import Any, Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import ArgumentError
from ._structs import c_layout

Doubles = NDArray[np.float64]
Records = np.recarray[Any, np.dtype[Any]]


def doubles(name: str, values: ArrayLike) -> Doubles:
    """The array itself if it has doubles. What is masked becomes NaN, and so bad input."""
    array = np.asanyarray(values)
    if array.dtype.kind not in "fiu":
        raise TypeError(f"{name} must be real numbers, not {array.dtype.name}")
    array = array.astype(np.float64, copy=False)
    return np.asarray(array.filled(np.nan) if hasattr(array, "filled") else array)


def broadcast_shape(shapes: dict[str, tuple[int, ...]]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(*shapes.values())
    except ValueError:
        listed = ", ".join(f"{name} {shape}" for name, shape in shapes.items())
        raise ArgumentError(f"these shapes do not broadcast together: {listed}") from None


def contiguous(array: Doubles, shape: tuple[int, ...]) -> Doubles:
    """Copies only if C could not read the array as it is."""
    if array.shape != shape:
        array = np.broadcast_to(array, shape)
    return array if array.flags.c_contiguous and array.flags.aligned else array.copy()


def numbers(name: str, values: Any, *counts: int) -> tuple[float, ...]:
    """A short sequence, such as a point, of one of these lengths."""
    array = doubles(name, values)
    if array.ndim != 1 or len(array) not in counts:
        raise ArgumentError(f"{name} must be {' or '.join(map(str, counts))} numbers, "
                            f"not an array of shape {array.shape}")
    return tuple(array.tolist())


def call_for_each(call: Callable[[int, int], object], question: type, answer: type,
                  vectors: dict[str, ArrayLike], scalars: dict[str, ArrayLike]) -> Records:
    """As `call_for_all`, for a `call` that takes the addresses of one question and its answer."""
    question_size, answer_size = (ctypes.sizeof(c_layout(struct)) for struct in (question, answer))

    def each(count: int, questions: int, answers: int) -> None:
        for at in range(count):
            call(questions + at * question_size, answers + at * answer_size)

    return call_for_all(each, question, answer, vectors, scalars)


def call_for_all(call: Callable[[int, int, int], object], question: type, answer: type,
                 vectors: dict[str, ArrayLike], scalars: dict[str, ArrayLike]) -> Records:
    """Broadcasts the members into an array of C structs of one class. `call` gets their number and
    address, and fills the structs of the other class at a second address."""
    members = {name: doubles(name, values) for name, values in (vectors | scalars).items()}
    for name in vectors:
        if members[name].shape[-1:] != (3,):
            raise ArgumentError(f"{name} needs a last axis of 3, not shape {members[name].shape}")
    shape = broadcast_shape({name: array.shape[:-1] if name in vectors else array.shape
                             for name, array in members.items()})
    questions, answers = (_sized_array(struct, shape) for struct in (question, answer))
    for name, array in members.items():
        questions[name] = array
    call(questions.size, questions.ctypes.data, answers.ctypes.data)

    # A C int that is a flag becomes a bool, so that `hits[hits.hit]` is a mask and not an index.
    names = list(answer.__annotations__)
    types = [(name, bool if answers.dtype[name] == np.intc else answers.dtype[name])
             for name in names]
    records: Records = answers[names].astype(types).view(np.recarray)
    return records


def _sized_array(struct: type, shape: tuple[int, ...]) -> NDArray[Any]:
    array = np.zeros(shape, np.dtype(c_layout(struct)))
    array["struct_size"] = ctypes.sizeof(c_layout(struct))
    return array
