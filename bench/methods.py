"""Measures what a pipeline adds to its kernels, and a Python case to its call, and prints a Markdown table."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from markdown import figure, table

PIPELINES = Path(__file__).resolve().parent.parent / "experiments" / "bench" / "pipelines.toml"

PYTHON = """
timing.samples = 0
dataset.image = {{ generate = "uniform", shape = [1024, 1024] }}
python.same = {{ call = "same.py:same", params = {{ n = 0 }} }}
step.same = {{ algorithm = "same", sweep.n = {values}, save = false }}
"""


def run(exp: Path, spec: Path, device: str, out: Path) -> tuple[float, list[dict[str, Any]]]:
    """The seconds that a spec takes, and its cases."""
    command: list[str | Path] = [exp, "run", spec, "--device", device, "--out", out, "--force"]
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=os.environ | {"CLEXP_SCHEDULES": "off", "CLEXP_PYTHON": sys.executable})
    return time.perf_counter() - start, json.loads((out / "index.json").read_bytes())["cases"]


def row(what: str, value: float, unit: str, limit: float, detail: str) -> list[str]:
    return [what, f"{figure(value)}{unit}", f"at most {limit}{unit}", "yes" if value <= limit else "no", detail]


def pipeline_times(cases: list[dict[str, Any]], step: str) -> tuple[float, float]:
    """The milliseconds of 1,000 rounds, and of as many runs of their kernels alone. Both are sums, interruptions included."""
    by_name = {(case["step"], case["params"].get("rounds")): case for case in cases}
    if by_name[step, 2]["outputs"]["out"]["sha256"] != by_name[step + "2", None]["outputs"]["out"]["sha256"]:
        raise SystemExit(f"two rounds of {step} differ from the same steps written out")
    kernels = sum(statistics.fmean(by_name[name, None]["timing"]["samples_ms"]) for name in (step + "_blurred", step + "2"))
    return by_name[step, 1000]["timing"]["kernel_ms"], 1000 * kernels


def pipeline_rows(exp: Path, device: str, scratch: Path) -> list[list[str]]:
    runs = [run(exp, PIPELINES, device, scratch / "pipelines")[1] for _ in range(7 if device == "cpu" else 1)]
    rows = []
    for step, what in (("formula", "a formula"), ("kernel", "an own kernel")):
        rounds, kernels = sorted((pipeline_times(cases, step) for cases in runs), key=lambda times: times[0] / times[1])[len(runs) // 2]
        detail = f"{figure(rounds)} and {figure(kernels)} ms on 2048²"
        rows.append(row(f"1,000 rounds of a blur and {what} ÷ their kernels' time", rounds / kernels, "×", 1.1, detail))
    return rows


def python_row(exp: Path, device: str, scratch: Path) -> list[str]:
    (scratch / "same.py").write_text("def same(image, n):\n    return image\n")
    seconds = {}
    for count in (10, 210):
        (scratch / "python.toml").write_text(PYTHON.format(values=list(range(count))))
        seconds[count] = min(run(exp, scratch / "python.toml", device, scratch / "python")[0] for _ in range(3))
    detail = "the whole command, for each further untimed and unsaved case that returns its 1024² input"
    return row("a Python case, beyond the call", 1000 * (seconds[210] - seconds[10]) / 200, " ms", 5, detail)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--exp", type=Path, required=True, help="the binary to measure")
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="clexp-bench-") as scratch:
        rows = pipeline_rows(arguments.exp, arguments.device, Path(scratch))
        if arguments.device == "cpu":  # the GPU takes no part in it
            rows.append(python_row(arguments.exp, arguments.device, Path(scratch)))
    print(table(["figure", "measured", "target", "met", "from"], rows), end="", flush=True)


if __name__ == "__main__":
    main()
