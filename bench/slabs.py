"""A volume of 32 GiB, blurred and scored within --memory 1GiB, on Linux. CLEXP_BENCH_GIB names another size."""

import json
import math
import os
import shutil
import time
from pathlib import Path
from typing import Any

import numpy as np
from harness import MIB, Cost, row, run
from markdown import figure, table

GIB = 1 << 30

SPEC = """
timing.samples = 0
dataset.volume = {{ path = "{path}", tile = [{repeats}, 1, 1], data_range = 1 }}
step.blur = {{ algorithm = "gaussian", sigma = 1, metrics = ["psnr", "max_abs"], save = {save} }}
"""


def write_volume(path: Path, depth: int, side: int) -> float:
    """Gives the disk's bytes a second, up to the sync."""
    noise = np.random.default_rng(1).random((side + depth, side), np.float32)
    start = time.perf_counter()
    with open(path, "wb") as file:
        write_header: Any = np.lib.format.write_array_header_1_0  # older NumPy has no types for it
        write_header(file, {"descr": "<f4", "fortran_order": False, "shape": (depth, side, side)})
        file.writelines(noise[z : z + side].data for z in range(depth))
        file.flush()
        os.fsync(file.fileno())
    return path.stat().st_size / (time.perf_counter() - start)


def drop_from_cache(path: Path) -> None:
    with open(path, "rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def read_rate(path: Path, size: int) -> float:
    """Of a file's first bytes."""
    drop_from_cache(path)
    buffer, start = bytearray(MIB), time.perf_counter()
    with open(path, "rb", buffering=0) as file:
        for _ in range(size // MIB):
            file.readinto(buffer)
    return size / (time.perf_counter() - start)


def blur(exp: Path, device: str, folder: Path, path: Path, memory: int = 0, repeats: int = 1, save: bool = False) -> tuple[Cost, Any]:
    """Gives the cost of a run, and the record of its case."""
    spec = SPEC.format(path=path, repeats=repeats, save=json.dumps(save))
    cost = run(exp, device, folder, spec, ["--force", *([f"--memory={memory}B"] if memory else [])])
    return cost, json.loads((folder / "results/spec/index.json").read_bytes())["cases"][0]


def rate_row(what: str, rate: float, disk: float, in_memory: float) -> list[str]:
    detail = f"{figure(rate / 1e6)} MB/s; the disk {figure(disk / 1e6)}, and in memory {figure(in_memory / 1e6)}"
    return row(f"rate {what}, of the slower of disk and memory", 100 * rate / min(disk, in_memory), "%", 70, detail, at_least=True)


def slabs(exp: Path, device: str, folder: Path) -> str:
    folder.mkdir()
    exp, wanted = exp.resolve(), float(os.environ.get("CLEXP_BENCH_GIB", "32")) * GIB
    side, memory = round((wanted / 4) ** (1 / 3)), int(wanted / 32)
    depth, tenth = math.ceil(side / 10), folder / "tenth.npy"
    size = 10 * depth * side * side * 4
    if shutil.disk_usage(folder).free < 1.15 * size:
        raise SystemExit(f"{folder} needs {1.15 * size / 1e9:.0f} GB; set TMPDIR")

    write_volume(folder / "warm.npy", 64, 256)
    for limit in (0, 16 * MIB):  # compiles the kernels
        blur(exp, device, folder / "warm", folder / "warm.npy", limit)
    writes = write_volume(tenth, depth, side)
    # The first touch of a virtual machine's memory is slow.
    whole, expected = min((blur(exp, device, folder / "whole", tenth) for _ in range(2)), key=lambda result: result[0].seconds)
    saving, record = blur(exp, device, folder / "saving", tenth, memory, repeats=10, save=True)
    volume = folder / "saving/results/spec" / record["outputs"]["out"]["path"]
    drop_from_cache(volume)
    reading, _ = blur(exp, device, folder / "reading", volume, memory)

    # These come last, when the volume has pushed their data out of any cache below the kernel's.
    reads = read_rate(volume, size // 10)
    drop_from_cache(tenth)
    small, record = blur(exp, device, folder / "small", tenth, memory)
    if any(record[key] != expected[key] for key in ("outputs", "metrics")):
        raise SystemExit("slabs gave other bytes or metrics than the whole")

    in_memory = size / 10 / whole.seconds
    peaks = f"{saving.peak // MIB} MiB to a file, and {reading.peak // MIB} MiB from one"
    rows = [
        row("peak resident memory", max(saving.peak, reading.peak) / GIB, " GiB", 2, peaks),
        rate_row("to a file", size / saving.seconds, writes, in_memory),
        rate_row("from a file", size / reading.seconds, reads, in_memory),
        row("time of the volume ÷ a tenth of it", reading.seconds / small.seconds, "×", 12, f"{figure(reading.seconds)} and {figure(small.seconds)} s"),
    ]
    heading = f"float32 {10 * depth}×{side}×{side}, or {figure(size / GIB)} GiB, with `--memory {memory // MIB}MiB` on {record['device']}.\n\n"
    return heading + table(["figure", "measured", "target", "met", "from"], rows)
