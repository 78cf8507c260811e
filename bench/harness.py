"""Measures what the harness itself costs, on Linux, and prints a Markdown table."""

import argparse
import contextlib
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cases import ROOT
from markdown import figure, table

MIB = 1 << 20
SIDE = 8192

TINY = """
seeds = {{ first = 1, count = {seeds} }}
dataset.flat = {{ generate = "uniform", shape = [16, 16] }}
step.noisy = {{ algorithm = "noise", sigma = 0.1 }}
step.blur = {{ algorithm = "gaussian", input = "noisy", sigma = 1, metrics = ["rmse"] }}
"""

LARGE = """
seeds = [1, 2, 3]
timing.samples = 1
dataset.flat = {{ generate = "uniform", shape = [{side}, {side}] }}
step.blur = {{ algorithm = "gaussian", sweep.sigma = [1, 2] }}
"""


@dataclass
class Cost:
    seconds: float
    # The most resident bytes of exp and its worker together.
    peak: int


def status(pid: int, field: str) -> str:
    """Empty for a process that has ended."""
    with contextlib.suppress(OSError):
        if match := re.search(rf"^{field}:\s*(\S+)", Path(f"/proc/{pid}/status").read_text(), re.MULTILINE):
            return match[1]
    return ""


def resident(pid: int) -> int:
    return int(status(pid, "VmRSS") or 0) << 10


def worker_of(parent: int) -> int:
    """0 until there is one."""
    pids = (int(name) for name in os.listdir("/proc") if name.isdigit() and int(name) > parent)
    return next((pid for pid in pids if status(pid, "PPid") == str(parent) and status(pid, "Name") == status(parent, "Name")), 0)


def run(exp: Path, device: str, folder: Path, spec: str, flags: Sequence[str] = ()) -> Cost:
    """Runs a spec in a folder, which may hold its results already."""
    folder.mkdir(exist_ok=True)
    (folder / "spec.toml").write_text(spec, encoding="utf-8")
    cost, worker, start = Cost(0, 0), 0, time.perf_counter()
    with open(folder / "log", "wb") as log:
        process = subprocess.Popen([exp, "run", "spec.toml", "--device", device, *flags], cwd=folder, stdout=log, stderr=log)
    while process.poll() is None:
        worker = worker if resident(worker) else worker_of(process.pid)
        cost.peak = max(cost.peak, resident(process.pid) + resident(worker))
        time.sleep(0.02)
    cost.seconds = time.perf_counter() - start
    if process.returncode != 0:
        raise SystemExit((folder / "log").read_text(encoding="utf-8"))
    return cost


def row(what: str, value: float, unit: str, limit: float, detail: str, at_least: bool = False) -> list[str]:
    met = value >= limit if at_least else value <= limit
    return [what, f"{figure(value)}{unit}", f"at {'least' if at_least else 'most'} {limit}{unit}", "yes" if met else "no", detail]


def file_rows() -> list[list[str]]:
    command = ["go", "test", "./array", "-run", "^$", "-bench", "NPY", "-benchtime", "5x", "-count", "7"]
    rates: dict[str, list[float]] = {}
    for name, rate in re.findall(r"BenchmarkNPY/(\w+/[a-z]+)\S*\s.*?([\d.]+) MB/s", subprocess.check_output(command, cwd=ROOT, text=True)):
        rates.setdefault(name, []).append(float(rate))
    rows = []
    for way, verb in (("read", "reading"), ("write", "writing")):
        ours, plain = statistics.median(rates[f"{way}/npy"]), statistics.median(rates[f"{way}/plain"])
        detail = f"64 MiB at {figure(ours)} and {figure(plain)} MB/s"
        rows.append(row(f"{verb} `.npy`, of a plain file's speed", 100 * ours / plain, "%", 70, detail, at_least=True))
    return rows


def sweep_rows(exp: Path, device: str, scratch: Path) -> list[list[str]]:
    run(exp, device, scratch / "warm", TINY.format(seeds=1))  # compiles the kernels
    few = run(exp, device, scratch / "few", TINY.format(seeds=500))
    many = run(exp, device, scratch / "many", TINY.format(seeds=5000))
    cached = statistics.median(run(exp, device, scratch / "many", TINY.format(seeds=5000)).seconds for _ in range(3))
    index = json.loads((scratch / "many/results/spec/index.json").read_bytes())
    if [(case["status"], case["cached"]) for case in index["cases"]] != [("ok", True)] * 10_000:
        raise SystemExit("the last run did not reuse 10,000 cases")
    memory = f"{many.peak // MIB} and {few.peak // MIB} MiB, or {figure((many.peak - few.peak) / 9000 / 1024)} KiB for each further case"
    return [
        row("a tiny case", few.seconds, " ms", 10, "the whole command ÷ 1,000 cases of 16×16, each timed 7 times and saved"),
        row("time of 10,000 cases ÷ 1,000", many.seconds / few.seconds, "×", 12, f"{figure(many.seconds)} and {figure(few.seconds)} s"),
        # "Flat" is taken to mean a quarter more for ten times the cases.
        row("peak memory of 10,000 cases ÷ 1,000", many.peak / few.peak, "×", 1.25, memory),
        row("10,000 cases, all cached", cached, " s", 5, "median of 3"),
    ]


def memory_rows(exp: Path, device: str, scratch: Path) -> list[list[str]]:
    for name in ("warm", "small"):
        small = run(exp, device, scratch / name, LARGE.format(side=16))
    large = run(exp, device, scratch / "large", LARGE.format(side=SIDE))
    arrays = 2 * 4 * SIDE**2
    detail = f"{large.peak // MIB} MiB for {arrays // MIB} MiB of arrays, less {small.peak // MIB} MiB for 16×16"
    return [row("peak memory ÷ a case's inputs and outputs", (large.peak - small.peak) / arrays, "×", 3, detail)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help="files, sweep or memory; by default all")
    parser.add_argument("--exp", type=Path, default=ROOT / "bin" / "exp", help="the binary to measure")
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - {"files", "sweep", "memory"}:
        parser.error(f"no part is named {', '.join(unknown)}")
    rows = file_rows() if "files" in (arguments.parts or ["files"]) else []
    with tempfile.TemporaryDirectory(prefix="clexp-bench-") as scratch:
        for part, measure in (("sweep", sweep_rows), ("memory", memory_rows)):
            if part in (arguments.parts or [part]):
                rows += measure(arguments.exp.resolve(), arguments.device, Path(scratch))
        print(table(["figure", "measured", "target", "met", "from"], rows), end="", flush=True)


if __name__ == "__main__":
    main()
