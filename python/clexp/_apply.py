"""One algorithm on one array."""

from __future__ import annotations

import operator
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _toml
from ._connection import Message, call, result_of
from ._errors import Error
from ._memory import Arguments, size_text


class Outputs(dict[str, NDArray[Any]]):
    """An algorithm's arrays by name. It can be edited, and passed to one that takes a whole result, such as an inverse."""

    _origin: Message

    def copy(self) -> Outputs:
        outputs = Outputs(self)
        outputs._origin = self._origin
        return outputs


class _Held:
    """The arrays of a request, which its settings name by their index."""

    def __init__(self) -> None:
        self.arguments = Arguments()
        self.entries: list[Message] = []

    def add(self, value: Any, name: str) -> int:
        if isinstance(value, Outputs):
            names = [slot["name"] for slot in value._origin["signature"]["arrays"]]
            if set(names) != set(value):
                raise Error(f"{name} has {list(value)}, but {value._origin['algorithm']} gave {names}; keep them all")
            self.entries.append({**value._origin, "places": [self.arguments.add(value[output], output) for output in names]})
        else:
            self.entries.append({"places": [self.arguments.add(value, name)]})
        return len(self.entries) - 1

    def replace(self, value: Any, name: str) -> Any:
        """A parameter's value, with a reference in place of each array."""
        if isinstance(value, Outputs) or hasattr(value, "__array__") and np.ndim(value) > 0:
            return {"held": self.add(value, name)}
        if isinstance(value, (list, tuple)):
            return [self.replace(member, name) for member in value]
        return value


def apply(
    algorithm: str,
    input: Any = None,
    /,
    *,
    variant: str | None = None,
    device: str = "auto",
    seed: int = 0,
    memory: str | int | None = None,
    dataset: Mapping[str, Any] | None = None,
    **params: Any,
) -> Any:
    """Runs an algorithm, and returns a new array, or Outputs if it gives several.

    The input is an array, the Outputs of an earlier call, or the name of a file or a sample. `dataset` has its options,
    such as {"color": "rgb"} or {"axes": "tyx"}. Other keywords are the algorithm's parameters; None leaves one unset.
    `memory`, in bytes or as in "2GiB", bounds what the work takes beside the arrays that are passed and returned.
    """
    if not hasattr(seed, "__index__") or not 0 <= operator.index(seed) < 1 << 64:
        raise Error(f"seed is {seed!r}; give a whole number from 0 to 2**64 - 1")
    held = _Held()
    request: Message = {"algorithm": str(algorithm), "variant": str(variant or ""), "device": str(device), "seed": int(seed)}
    settings = [f"input.{_toml.key(name)}={_toml.value(value, name)}" for name, value in (dataset or {}).items()]
    if isinstance(input, (str, os.PathLike)):
        request["input"] = os.fsdecode(input)
    elif input is not None:
        settings.append(f"input.held={held.add(input, 'the input')}")
    for name, value in params.items():
        if value is not None:
            settings.append(f"{_toml.key(name)}={_toml.value(held.replace(value, name), name)}")
    reply = call({"apply": {**request, "memory": size_text(memory), "settings": settings, "held": held.entries}}, held.arguments)
    origin = result_of(reply)
    if len(reply["arrays"]) == 1:
        return reply["arrays"][0]
    outputs = Outputs(zip((slot["name"] for slot in origin["signature"]["arrays"]), reply["arrays"]))
    outputs._origin = origin
    return outputs
