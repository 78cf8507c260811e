"""Calls a spec's Python functions for exp.

Requests are lines of JSON on standard input. Replies are marked lines on standard output, among whatever the
functions print. Arrays cross in shared memory.
"""

from __future__ import annotations

import faulthandler
import importlib
import inspect
import io
import json
import linecache
import mmap
import os
import queue
import sys
import threading
import time
import traceback
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from clexp_imports import Importer, checksum

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Message = dict[str, Any]

REPLY_MARK = b"\x1eclexp-python "
ALIGNMENT = 64


class Refusal(Exception):
    """A fault that needs no traceback."""


class SharedMemory:
    """The memory that exp has opened for both sides. Either may make it larger."""

    def __init__(self, handle: int) -> None:
        if sys.platform == "win32":
            import msvcrt

            handle = msvcrt.open_osfhandle(handle, os.O_RDWR)
        os.set_inheritable(handle, False)
        self.descriptor = handle
        self.mapping: mmap.mmap | None = None

    def reserve(self, size: int) -> None:
        if self.mapping is None or len(self.mapping) < size:
            self.close()
            if os.fstat(self.descriptor).st_size < max(size, 1):
                os.ftruncate(self.descriptor, max(size, 1))
            self.mapping = mmap.mmap(self.descriptor, 0)

    def view(self, place: Message) -> NDArray[Any]:
        import numpy

        return numpy.ndarray(place["shape"], place["dtype"], self.mapping, place["offset"])

    def close(self) -> None:
        if self.mapping is not None:
            self.mapping.close()
        self.mapping = None


def as_array(value: Any, output: Message) -> NDArray[Any]:
    """Checks what a function returned against its declaration, and converts it where only rounding is lost."""
    import numpy

    name, wanted, dtype = output["name"], output["shape"], numpy.dtype(output["dtype"])
    is_tensor = hasattr(value, "detach") and hasattr(value, "cpu")
    array = numpy.asarray(value.detach().cpu() if is_tensor else value)
    if array.dtype.kind not in "biufc":
        raise Refusal(f"it returned {'None' if value is None else 'a ' + type(value).__name__} as {name}, not an array of numbers")
    if isinstance(value, numpy.ma.MaskedArray) and numpy.any(value.mask):
        raise Refusal(f"it returned a masked array as {name}; say what the masked elements are, with filled()")
    if array.ndim == 0 and all(side == 1 for side in wanted) or array.shape == (0,) and wanted[0] < 0:
        array = array.reshape([max(side, 0) for side in wanted])
    if array.ndim != len(wanted) or any(side not in (got, -1) for side, got in zip(wanted, array.shape)):
        raise Refusal(f"it returned shape {list(array.shape)} as {name}, not {wanted}; if that is meant, declare the shape in outputs")
    if array.dtype.kind == "c" and dtype.kind != "c":
        raise Refusal(f"it returned {array.dtype} as {name}, which is {dtype}; return the real part, or declare the dtype in outputs")
    if dtype.kind in "biu" and array.dtype != dtype:
        with numpy.errstate(invalid="ignore"):
            converted = array.astype(dtype)
        if not numpy.array_equal(converted, array):
            raise Refusal(f"it returned values as {name} that {dtype} cannot hold; round and clip them, or declare another dtype")
        return converted
    return array


def as_outputs(result: Any, outputs: list[Message]) -> list[NDArray[Any]]:
    names = [output["name"] for output in outputs]
    if isinstance(result, Mapping):
        if set(result) != set(names):
            raise Refusal(f"it returned {list(result)}, not {names}; declare each in outputs")
        values = [result[name] for name in names]
    elif isinstance(result, tuple):
        if len(result) != len(names):
            raise Refusal(f"it returned a tuple of {len(result)}, not {names}; declare each in outputs")
        values = list(result)
    elif len(names) > 1:
        raise Refusal(f"it returned one value, not a dict of {names}")
    else:
        values = [result]
    return [as_array(value, output) for value, output in zip(values, outputs)]


def as_score(result: Any) -> float:
    import numpy

    array = numpy.asarray(result.item() if hasattr(result, "detach") else result)
    if array.size != 1 or array.dtype.kind not in "biuf":
        found = f"{array.dtype} of shape {list(array.shape)}" if isinstance(result, numpy.ndarray) else type(result).__name__
        raise Refusal(f"it returned {found}, not one real number")
    return float(array.item())


class Function:
    """A user's function, with what it has loaded."""

    def __init__(self, importer: Importer, request: Message) -> None:
        module = request["module"]
        self.module = importer.load_file(os.path.abspath(module)) if request["is_file"] else module
        self.call: Any = sys.modules[self.module] if request["is_file"] else importlib.import_module(module)
        try:
            for name in request["name"].split("."):
                self.call = getattr(self.call, name)
        except AttributeError as error:
            raise Refusal(str(error)) from None
        if not callable(self.call) or inspect.iscoroutinefunction(self.call):
            raise Refusal(f"{request['name']} is no plain function")
        self.loaded: set[str] = set()
        self.reported = (0, 0)


class Server:
    def __init__(self, setup: Message) -> None:
        if os.path.isdir(setup["folder"]):
            os.chdir(setup["folder"])
        self.importer = Importer(setup["frozen"])
        self.memory = SharedMemory(setup["memory"])
        self.functions: dict[tuple[str, str], Function] = {}
        for path, text in self.importer.frozen.items():  # so that a traceback shows the lines that ran
            linecache.cache[path] = (len(text), None, text.splitlines(keepends=True), path)

    def answer(self, request: Message) -> Message:
        self.importer.switch(request["folder"])
        sources = self.importer.current.sources
        known, key = len(sources), (request["module"], request["name"])
        function = self.functions.get(key) or self.functions.setdefault(key, Function(self.importer, request))

        self.memory.reserve(request["size"])
        # Copies, since a function may change or keep its arguments.
        arguments = [self.memory.view(place).copy() for place in request["arguments"]]
        keywords = {name: tuple(value) if isinstance(value, list) else value for name, value in request["keywords"].items()}
        keywords.update((name, self.memory.view(place).copy()) for name, place in request["arrays"].items())
        try:
            start = time.perf_counter_ns()
            result = function.call(*arguments, **keywords)
            reply: Message = {"nanoseconds": time.perf_counter_ns() - start}
        finally:
            function.loaded.update(list(sources)[known:])

        if request["outputs"]:
            reply["outputs"] = self.write(as_outputs(result, request["outputs"]), request["outputs"])
        else:
            reply["score"] = repr(as_score(result))
        if function.reported != (len(sources), len(sys.modules)):
            modules = {function.module, str(getattr(function.call, "__module__", ""))}
            reply["files"], reply["versions"] = self.importer.dependencies(modules, function.loaded)
            function.reported = len(sources), len(sys.modules)
        return reply

    def write(self, arrays: list[NDArray[Any]], outputs: list[Message]) -> list[Message]:
        import numpy

        places, size = [], 0
        for array, output in zip(arrays, outputs):
            places.append({"dtype": output["dtype"], "shape": array.shape, "offset": size})
            size += -(-array.size * numpy.dtype(output["dtype"]).itemsize // ALIGNMENT) * ALIGNMENT
        self.memory.reserve(size)
        for array, place in zip(arrays, places):
            self.memory.view(place)[...] = array
        return places


def explain(error: BaseException) -> str:
    """The cause on one line, and then the traceback without the frames of exp and of importlib."""
    if isinstance(error, Refusal):
        return str(error)
    cause = traceback.format_exception_only(type(error), error)[-1].strip()
    if isinstance(error, ModuleNotFoundError):
        cause += f"; install it for {sys.executable}, or set CLEXP_PYTHON to an interpreter that has it"
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(("<clexp_", "<frozen "))]
    report.stack[:] = [frame for frame in report.stack if frame.filename != importlib.__file__]
    return f"{cause}\n{''.join(report.format()).rstrip()}" if report.stack or isinstance(error, SyntaxError) else cause


def read_requests(descriptor: int, requests: queue.SimpleQueue[bytes]) -> None:
    """Ends the process when exp has gone, even in the middle of a call."""
    for line in os.fdopen(descriptor, "rb"):
        requests.put(line)
    os._exit(0)


def main(setup: Message) -> None:
    faulthandler.enable()
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", line_buffering=True, write_through=False)
    replies, requests_in = os.fdopen(os.dup(1), "wb"), os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # so that input() fails, and takes no request
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=read_requests, args=(requests_in, requests), daemon=True).start()

    def send(reply: Message) -> None:
        for stream in sys.__stdout__, sys.__stderr__:
            if stream is not None and not stream.closed:
                stream.flush()
        replies.write(REPLY_MARK + json.dumps(reply).encode() + b"\n")
        replies.flush()

    try:
        importlib.import_module("numpy")
    except ImportError as error:
        return send({"error": explain(error)})
    server = Server(setup)
    send({})
    process = os.getpid()
    while True:
        request = json.loads(requests.get())
        try:
            reply = server.answer(request)
        except BaseException as error:  # noqa: BLE001 - whatever a function raises, sys.exit() too, fails only its case
            reply = {"error": explain(error), "files": {path: checksum(path) for path in server.importer.tried}}
        if os.getpid() != process:  # a function has forked
            os._exit(0)
        if request["release"]:
            server.memory.close()
        send(reply)
