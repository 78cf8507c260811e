"""A whole study."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from . import _functions, _toml
from ._connection import Message, call
from ._errors import Error
from ._memory import Arguments, size_text
from ._progress import Bar
from ._results import Results


def _source(spec: object, out: str | os.PathLike[str] | None, name: str | None) -> Message:
    name = name or Path(out or "").name.lstrip(".") or "notebook"
    if isinstance(spec, Results):
        return {"earlier": spec.index["spec"]["source"]}
    if isinstance(spec, Mapping):
        return {"text": _toml.document(spec).lstrip(), "name": name}
    if isinstance(spec, str) and ("\n" in spec or "=" in spec and not spec.endswith(".toml") and not os.path.exists(spec)):
        return {"text": spec, "name": name}
    if isinstance(spec, (str, os.PathLike)):
        return {"path": os.fsdecode(spec)}
    raise Error(f"the spec is a {type(spec).__name__}; give a path, TOML text, a dict or earlier results")


def _items(dataset: str, data: Any, arguments: Arguments) -> list[Message]:
    arrays = data if isinstance(data, Mapping) else {dataset: data}
    if not arrays:
        raise Error(f"data: {dataset} has no arrays")
    return [{"label": str(label), "place": arguments.add(array, f"data: {label}")} for label, array in arrays.items()]


def _repeated(flag: str, values: str | Sequence[str] | None) -> list[str]:
    return [f"--{flag}={value}" for value in ([values] if isinstance(values, str) else values or [])]


def run(
    spec: str | os.PathLike[str] | Mapping[str, Any] | Results,
    *,
    set: Mapping[str, Any] | None = None,
    data: Mapping[str, Any] | None = None,
    functions: Mapping[str, Callable[..., Any]] | None = None,
    out: str | os.PathLike[str] | None = None,
    name: str | None = None,
    device: str | Sequence[str] | None = None,
    case: str | Sequence[str] | None = None,
    memory: str | int | None = None,
    force: bool = False,
    progress: bool = True,
) -> Results:
    """Runs what is missing of a spec and writes its report, as `exp run` does.

    The spec is a path, TOML text, a dict, or earlier Results, whose spec runs again in their folder. `set` changes it, as in
    {"blur.sigma": 3}. `data` makes datasets of arrays, or of dicts of them by label, and `functions` makes algorithms
    and metrics. The results go to `out`, else to results/NAME. If a case fails, the Error has the results.
    A case whose arrays would take more than `memory`, in bytes or as in "2GiB", runs in slabs.
    """
    if out is None and name is not None:
        out = Path("results", name)
    elif out is None and isinstance(spec, Results):
        out = spec.folder
    arguments = Arguments()
    flags = [f"--set={key}={_toml.value(value, key)}" for key, value in (set or {}).items()]
    flags += _repeated("device", device) + _repeated("case", case) + (["--force"] if force else [])
    flags += _repeated("memory", size_text(memory) or None)
    request: Message = {
        **_source(spec, out, name),
        "flags": flags + _repeated("out", None if out is None else os.fsdecode(out)),
        "data": {dataset: _items(dataset, arrays, arguments) for dataset, arrays in (data or {}).items()},
        "functions": {key: _functions.describe(function, key, arguments) for key, function in (functions or {}).items()},
        "environment": {"CLEXP_PYTHON": sys.executable, **os.environ},
    }
    if functions:  # only this interpreter can load them
        request["environment"]["CLEXP_PYTHON"] = sys.executable
    bar = Bar()
    try:
        reply = call({"run": request}, arguments, bar.update if progress else None)
    finally:
        bar.close()
    if "error" not in reply:
        return Results(reply["result"])
    error = Error(reply["error"])
    error.results = reply["result"] and Results(reply["result"])
    raise error
