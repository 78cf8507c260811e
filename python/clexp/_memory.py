"""The memory in which arrays cross to exp and back."""

from __future__ import annotations

import mmap
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import Error

ALIGNMENT = 4096
KEPT_BYTES = 512 << 20  # touching new pages is slow, so this much stays between calls
BYTES_A_THREAD = 8 << 20


class Arguments:
    """The arrays of one request, each with the place that it will have."""

    def __init__(self) -> None:
        self.arrays: list[tuple[NDArray[Any], dict[str, Any]]] = []
        self.size = 0

    def add(self, value: Any, name: str) -> dict[str, Any]:
        if isinstance(value, np.ma.MaskedArray) and np.any(value.mask):
            raise Error(f"{name} is a masked array; say what the masked elements are, with filled()")
        try:
            array = np.asarray(value)
        except (TypeError, ValueError, RuntimeError) as error:
            raise Error(f"{name} is no array: {error}") from None
        dtype = "float32" if array.dtype.name == "float16" else array.dtype.name
        if array.dtype.kind not in "biu" and dtype not in ("float32", "float64", "complex64", "complex128"):
            found = f"a {type(value).__name__}" if array.dtype == object and array.ndim == 0 else f"an array of {array.dtype}"
            raise Error(f"{name} is {found}; give an array of bools, integers, or real or complex numbers of at most double precision")
        offset = -(-self.size // ALIGNMENT) * ALIGNMENT
        place = {"dtype": dtype, "shape": array.shape, "offset": offset}
        self.arrays.append((array, place))
        self.size = offset + array.size * np.dtype(dtype).itemsize
        return place


def copy(target: NDArray[Any], source: NDArray[Any]) -> None:
    """Copies a large array on several cores."""
    threads = min(target.nbytes // BYTES_A_THREAD, os.cpu_count() or 1, 4)
    if threads < 2:
        np.copyto(target, source)
        return
    axis = next((axis for axis, side in enumerate(target.shape) if side >= 4 * threads), 0)
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(np.copyto, np.array_split(target, threads, axis), np.array_split(source, threads, axis)))


class SharedMemory:
    """A file with no name, so that nothing is left when both processes have gone. Either may make it larger."""

    def __init__(self) -> None:
        if sys.platform == "linux" and hasattr(os, "memfd_create"):
            self.file: Any = os.fdopen(os.memfd_create("clexp"), "r+b", buffering=0)
        else:
            self.file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - it lasts as long as exp
        self.mapping: mmap.mmap | None = None

    def view(self, place: dict[str, Any]) -> NDArray[Any]:
        dtype, shape = np.dtype(place["dtype"]), place["shape"]
        if 0 in shape:
            return np.empty(shape, dtype)
        if self.mapping is None or len(self.mapping) < place["offset"] + dtype.itemsize * np.prod(shape):
            self.mapping = mmap.mmap(self.file.fileno(), 0)
        return np.ndarray(shape, dtype, self.mapping, place["offset"])

    def size(self) -> int:
        return os.fstat(self.file.fileno()).st_size

    def write(self, arguments: Arguments) -> None:
        if self.size() < arguments.size:
            self.file.truncate(arguments.size)
        for array, place in arguments.arrays:
            # A bool that was viewed from bytes may be neither 0 nor 1.
            copy(self.view(place), array.view(np.uint8) != 0 if array.dtype == bool else array)

    def read(self, place: dict[str, Any]) -> NDArray[Any]:
        array = np.empty(place["shape"], place["dtype"])
        copy(array, self.view(place))
        return array

    def trim(self) -> None:
        if sys.platform != "win32" and self.size() > KEPT_BYTES:  # Windows cannot shrink what exp has mapped
            self.mapping = None
            self.file.truncate(KEPT_BYTES)

    def close(self) -> None:
        self.mapping = None
        self.file.close()


def size_text(memory: str | int | None) -> str:
    """An amount of memory as exp takes it, or nothing."""
    return "" if memory is None else memory if isinstance(memory, str) else f"{memory}B"
