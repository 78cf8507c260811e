"""Measures parts of docs/performance.md, and rewrites them there."""

import argparse
import importlib
import json
import multiprocessing
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from cases import OTHER_PYTHON, ROOT
from markdown import replace_part

Measure = Callable[[Path, str, Path], str]


def module(name: str) -> Measure:
    """A part that the function of that name measures, in the module of that name. Only that part imports its peers."""
    return lambda *arguments: str(getattr(importlib.import_module(name), name)(*arguments))


def script(name: str, python: str = sys.executable) -> Measure:
    """A part that a script of its own measures and prints."""

    def measure(exp: Path, device: str, _: Path) -> str:
        return subprocess.check_output([python, ROOT / "bench" / name, "--exp", exp, "--device", device], text=True)

    return measure


# Each part's measurement and device.
PARTS = {
    "gpu-study": (module("study"), "gpu"),
    "cpu-study": (module("study"), "cpu"),
    "gpu-nuclei": (module("nuclei"), "gpu"),
    "cpu-nuclei": (module("nuclei"), "cpu"),
    "gpu": (module("speedups"), "gpu"),
    "gpu-arrays": (module("arrays"), "gpu"),
    "gpu-quality": (module("quality"), "gpu"),
    "gpu-masks": (module("masks"), "gpu"),
    "gpu-segment": (module("segment"), "gpu"),
    "gpu-restore": (module("restore"), "gpu"),
    "gpu-cliffs": (module("cliffs"), "gpu"),
    "gpu-end-to-end": (module("end_to_end"), "gpu"),
    "cpu": (module("speedups"), "cpu"),
    "cpu-arrays": (module("arrays_cpu"), "cpu"),
    "cpu-masks": (module("masks"), "cpu"),
    "cpu-segment": (module("segment"), "cpu"),
    "cpu-restore": (module("restore"), "cpu"),
    "cpu-cliffs": (module("cliffs"), "cpu"),
    "gpu-methods": (script("methods.py"), "gpu"),
    "cpu-methods": (script("methods.py"), "cpu"),
    "cpu-python": (script("from_python.py"), "cpu"),
    "harness": (script("harness.py"), "cpu"),
    "slabs": (module("slabs"), "cpu"),
    "reading": (script("reading.py", OTHER_PYTHON), "cpu"),
    "gate": (script("ab.py"), "cpu"),
}


def default_parts(exp: Path) -> list[str]:
    best = json.loads(subprocess.check_output([exp, "devices", "--json"]))[0]
    return [part for part in PARTS if part.startswith("gpu" if best["opencl"]["gpu"] else "cpu")]


def publish(part: str, exp: Path, page: Path, folder: Path) -> None:
    measure, device = PARTS[part]
    text = measure(exp, device, folder)
    print(text, flush=True)
    replace_part(page, part, text)


def succeeds(part: str, exp: Path, page: Path) -> bool:
    """A part has a process of its own, so that neither a crash nor a peer's threads and memory reach the next."""
    start = time.perf_counter()
    with tempfile.TemporaryDirectory(prefix="clexp-bench-") as scratch:
        process = multiprocessing.Process(target=publish, args=(part, exp, page, Path(scratch) / part))
        process.start()
        process.join()
    print(f"{part} {'failed after' if process.exitcode else 'took'} {time.perf_counter() - start:.0f} s\n", file=sys.stderr)
    return process.exitcode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; by default those of the best device")
    parser.add_argument("--exp", type=Path, default=ROOT / "bin" / "exp", help="the binary to measure")
    parser.add_argument("--page", type=Path, default=ROOT / "docs" / "performance.md", help="the page to rewrite")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no part is named {', '.join(unknown)}; use {', '.join(PARTS)}")
    parts = arguments.parts or default_parts(arguments.exp)
    if failed := [part for part in parts if not succeeds(part, arguments.exp, arguments.page)]:
        raise SystemExit(f"These parts failed, and keep their old figures: {' '.join(failed)}")


if __name__ == "__main__":
    main()
