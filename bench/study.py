"""A whole study by the wall clock: study.toml against the script that it replaces, saved, and on more files."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from cases import ROOT, UNTUNED
from harness import MIB, run
from markdown import figure, table

BENCH = ROOT / "bench"
SPEC = (BENCH / "study.toml").read_text(encoding="utf-8")
ROUNDS = 3
PAUSE = 3  # seconds

# For each device: the files, their side, the peer, its script, the target, and the rounds that save the arrays.
WORKLOADS = {"gpu": (64, 2048, "CuPy", "study_cupy.py", 3, 1), "cpu": (8, 1024, "OpenCV", "study_opencv.py", 2, ROUNDS)}


def make_images(folder: Path, count: int, side: int) -> None:
    """Ripples and blocks, different in each file."""
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "images").mkdir(parents=True)
    y, x = np.ogrid[:side, :side]
    for i in range(count):
        image = 100 + 50 * np.sin(x / (9 + i)) * np.cos(y / 23) + 60 * ((x + i) // 40 % 2 == y // 56 % 2)
        np.save(folder / "images" / f"{i:03}.npy", image.astype(np.uint8))


def mean_scores(rows: Iterable[Iterable[float]]) -> list[list[float]]:
    """Noise, blur and the means of PSNR and SSIM, from a row for each case."""
    groups = defaultdict(list)
    for level, sigma, *scores in rows:
        groups[level, sigma].append(scores)
    return [[*key, *np.mean(groups[key], axis=0)] for key in sorted(groups)]


def cases_of(results: Path) -> Any:
    return json.loads((results / "index.json").read_bytes())["cases"]


def hashes_of(results: Path) -> set[tuple[str, str]]:
    return {(case["id"], case["outputs"]["out"]["sha256"]) for case in cases_of(results)}


def check_agreement(results: Path, printed: str) -> None:
    """The two sides draw different noise, so they agree only in the mean."""
    cases = cases_of(results)
    ours = [(c["columns"]["noisy.sigma"], c["columns"].get("blur.sigma", 0), c["metrics"]["psnr"], c["metrics"]["ssim"]) for c in cases]
    theirs = [[float(word) for word in line.split()] for line in printed.splitlines()]
    if len(ours) != len(theirs) or not np.allclose(mean_scores(ours), mean_scores(theirs), rtol=2e-3):
        raise SystemExit("exp and the script computed different things")


def remove_results(folder: Path, pause: float) -> None:
    """A disk goes on discarding deleted gigabytes after a sync, and holds up the next write."""
    shutil.rmtree(folder / "results", ignore_errors=True)
    os.sync()
    time.sleep(pause)


def timed(folder: Path, *command: str | Path, pause: float = 0) -> tuple[float, subprocess.CompletedProcess[str]]:
    remove_results(folder, pause)
    start = time.perf_counter()
    process = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True, env=UNTUNED)
    return time.perf_counter() - start, process


def disk_rate(folder: Path, files: int, size: int) -> float:
    """Bytes a second, for plain files that are written one after another and then synced."""
    remove_results(folder, PAUSE)
    data, start = os.urandom(size), time.perf_counter()
    (folder / "plain").mkdir()
    for i in range(files):
        (folder / "plain" / str(i)).write_bytes(data)
    os.sync()
    rate = files * size / (time.perf_counter() - start)
    shutil.rmtree(folder / "plain")
    return rate


def study(exp: Path, device: str, folder: Path) -> str:
    files, side, peer, script, target, saving_rounds = WORKLOADS[device]
    ours = (exp.resolve(), "run", "spec.toml", "--device", device)
    make_images(folder, files, side)
    (folder / "spec.toml").write_text(SPEC, encoding="utf-8")
    our_runs, their_runs = [], []
    for _ in range(1 + ROUNDS):  # the first round fills both sides' program caches
        their_runs.append(timed(folder, sys.executable, BENCH / script, "images"))
        our_runs.append(timed(folder, *ours))
    check_agreement(folder / "results/spec", their_runs[-1][1].stdout)
    name = json.loads((folder / "results/spec/index.json").read_bytes())["devices"][0]["name"]
    our_time, median_run = sorted(our_runs[1:], key=lambda timing: timing[0])[ROUNDS // 2]
    their_time = statistics.median(seconds for seconds, _ in their_runs[1:])

    unsaved = hashes_of(folder / "results/spec")
    size = 4 * side**2
    (folder / "spec.toml").write_text(SPEC.replace("save = false", ""), encoding="utf-8")
    pairs = [(disk_rate(folder, 36 * files, size), timed(folder, *ours, pause=PAUSE)) for _ in range(saving_rounds)]
    disk = statistics.median(rate for rate, _ in pairs)
    saving_time, saving_run = sorted((timing for _, timing in pairs), key=lambda timing: timing[0])[saving_rounds // 2]
    saved = 36 * files * size / saving_time
    if hashes_of(folder / "results/spec") != unsaved:
        raise SystemExit("saving the arrays changed their hashes")

    peaks = []
    for count in (8, 80):
        make_images(folder, count, side)
        peaks.append(run(exp.resolve(), device, folder, SPEC).peak)

    def row(what: str, measured: str, goal: str, met: bool, detail: str) -> list[str]:
        return [what, measured, goal, "yes" if met else "no", detail]

    ratio, growth = their_time / our_time, peaks[1] / peaks[0]
    rows = [
        row(f"speed-up over {peer}", f"{figure(ratio)}×", f"{target}×", ratio >= target, f"{figure(our_time)} against {figure(their_time)} s"),
        row("saved, of the disk's speed", f"{saved / disk:.0%}", "70%", saved >= 0.7 * disk, f"{saved / 1e6:.0f} against {disk / 1e6:.0f} MB/s"),
        row("peak memory, 80 files ÷ 8", f"{figure(growth)}×", "1.25×", growth <= 1.25, f"{peaks[1] // MIB} and {peaks[0] // MIB} MiB"),
    ]
    heading = f"{name}, {os.cpu_count()} host cores; {files} files of {side}², {36 * files:,} cases.\n\n"
    times = f"\n- {median_run.stderr.splitlines()[-1]}\n- Saved: {saving_run.stderr.splitlines()[-1]}\n"
    return heading + table(["figure", "measured", "target", "met", "from"], rows) + times
