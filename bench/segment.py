"""The speed of the algorithms that make and measure labels, each verified against its peer."""

import hashlib
import io
import statistics
import time
from collections.abc import Callable
from functools import partial
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import scipy.ndimage
import skimage.measure
import skimage.morphology
import skimage.segmentation
from cases import Array, Case, Run, rounds
from cliffs import marked
from markdown import figure, table

CPU_SHAPES = ["plane_noise.shape=[4096, 4096]", "heights_noise.shape=[2048, 2048]", "volume_noise.shape=[256, 256, 256]"]
CPU_TARGET = 5
MOST_COPIES = 5


def on_host(run: Callable[[], Any]) -> tuple[Any, float]:
    """A peer's result and its least milliseconds, from as many runs as begin within a second."""
    times: list[float] = []
    while sum(times) < 1:
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
    return result, min(times) * 1e3


def on_gpu(run: Callable[[], Any]) -> tuple[Any, float]:
    """A CuPy peer's result and its median milliseconds. Each run is enqueued behind the one before, which hides Python's time."""
    import cupy

    result, events = run(), [cupy.cuda.Event() for _ in range(6)]
    for event in events:
        run()
        event.record()
    events[-1].synchronize()
    return result, statistics.median(cupy.cuda.get_elapsed_time(*pair) for pair in pairwise(events))


def in_cupy(name: str, mask: Array) -> tuple[Any, float]:
    import cupy
    import cupyx.scipy.ndimage

    result, ms = on_gpu(partial(getattr(cupyx.scipy.ndimage, name), cupy.asarray(mask)))
    return (result[0] if name == "label" else result).get(), ms


def in_scipy(name: str, mask: Array) -> tuple[Any, float]:
    result, ms = on_host(lambda: getattr(scipy.ndimage, name)(mask))
    return result[0] if name == "label" else result, ms


def has_bytes(case: Case, want: Array) -> bool:
    file = io.BytesIO()
    np.save(file, want)
    (output,) = case.record["outputs"].values()
    return bool(hashlib.sha256(file.getbuffer()).hexdigest() == output["sha256"])


def size_of(case: Case) -> str:
    shape = max((output["shape"] for output in case.source().record["outputs"].values()), key=len)
    return f"{shape[0]}{'²³'[len(shape) - 2]}"


def row(title: str, case: Case, agrees: bool, peer: str = "", peer_ms: float = 0, target: float = 0) -> list[str]:
    if not agrees:
        raise SystemExit(f"{title} gives another result than {peer or 'it should'}")
    timed = [peer, figure(peer_ms), f"{figure(peer_ms / case.ms)}×"] if peer else ["", "", ""]
    met = [f"{target}×", "yes" if peer_ms >= target * case.ms else "no"] if target else ["", ""]
    return [f"{title}, {size_of(case)}", figure(case.ms), *timed, *met]


def mask_rows(run: Run, gpu: bool) -> list[list[str]]:
    rows = []
    for step, title, name, target in (("holes", "`fill_holes`", "binary_fill_holes", 6), ("solids", "`regions`", "label", 4)):
        (case,) = run.step(step)
        want, ms = (in_cupy if gpu else in_scipy)(name, case.input())
        rows.append(row(title, case, has_bytes(case, want), f"{'CuPy' if gpu else 'SciPy'} `{name}`", ms, target if gpu else CPU_TARGET))
    return rows


def flood_rows(run: Run, gpu: bool) -> list[list[str]]:
    (peaks,), (high_peaks,), (basins,), (kept,) = (run.step(name) for name in ("peaks", "high_peaks", "basins", "kept"))
    heights, corner, mask = peaks.input(), high_peaks.input(), run.step("heights_mask")[0].output()
    markers, labels, target = peaks.output("labels"), basins.output("labels"), 0 if gpu else CPU_TARGET

    def numbered(maxima: Array) -> Any:
        return scipy.ndimage.label(maxima, np.ones((3, 3)))[0]

    want, ms = on_host(lambda: numbered(skimage.morphology.local_maxima(heights)))
    rows = [row("`maxima`", peaks, np.array_equal(markers, want), "scikit-image `local_maxima`, labelled", ms, target)]
    # scikit-image's allowance for rounding adds pixels beside a peak, so each of its maxima must hold one of ours.
    want, ms = on_host(lambda: numbered(skimage.morphology.h_maxima(corner, high_peaks.record["params"]["h"])))
    found = np.unique(want[high_peaks.output("labels") > 0])
    agrees = found[0] > 0 and len(found) >= 0.999 * want.max()
    rows.append(row("`maxima` with `h`", high_peaks, agrees, "scikit-image `h_maxima`, labelled", ms, target))
    want, ms = on_host(lambda: skimage.segmentation.watershed(-heights, markers, mask=mask))
    rows.append(row("`watershed`", basins, np.mean((labels == want)[mask]) >= 0.995, "scikit-image", ms, 200 if gpu else CPU_TARGET))
    least = kept.record["params"]["min_size"]
    want, ms = on_host(lambda: skimage.segmentation.relabel_sequential(np.where((np.bincount(labels.ravel()) >= least)[labels], labels, 0))[0])
    return [*rows, row("`select_labels`", kept, has_bytes(kept, want.astype(np.int32)), "`bincount` and `relabel_sequential`", ms, target)]


def measure_row(run: Run, gpu: bool) -> list[str]:
    (case,) = run.step("table")
    labels, intensity, ours = case.source().output("labels"), run.step("volume")[0].output(), case.output("table")
    names = ("label", "area", "centroid", "bbox", "axis_major_length", "intensity_mean", "intensity_min", "intensity_max")
    sample = slice(None, None, 16 if gpu else 1)  # a GPU's target names no peer, so some objects serve to verify it

    def peer() -> Array:
        return np.array([np.hstack([region[name] for name in names]) for region in skimage.measure.regionprops(labels, intensity)[sample]])

    want, ms = on_host(peer)
    agrees = np.allclose(ours[sample, [0, 1, *range(3, 13), 16, 18, 19]], want, rtol=1e-5, atol=1e-6)
    title = f"`measure` of {len(ours):,} labels"
    if not gpu:
        return row(title, case, agrees, "scikit-image `regionprops`", ms, CPU_TARGET)
    copy_ms = 2 * intensity.nbytes / run.device["copy_gbs"] / 1e6
    copies = [f"{figure(case.ms / copy_ms)} copies", f"at most {MOST_COPIES}", "yes" if case.ms <= MOST_COPIES * copy_ms else "no"]
    return [*row(title, case, agrees)[:2], "a copy of the labels", figure(copy_ms), *copies]


def longest_rows(run: Run) -> list[list[str]]:
    (plateau,), (spiral,), (holes,), (path,) = (run.step(name) for name in ("plateau", "spiral", "holes", "path"))
    return [
        row("`watershed` of one plateau", plateau, bool(np.all(plateau.output("labels") == 1))),
        row("`watershed` along a spiral", spiral, np.array_equal(spiral.output("labels"), path.output())),
        row("`fill_holes` of a spiral", holes, np.array_equal(holes.output(), holes.input())),
    ]


def batch_table(run: Run) -> str:
    """Each batch has as many pixels as the large image."""
    rows = []
    for step in ("mask", "median", "eroded", "holes", "depths", "peaks", "basins", "kept", "table"):
        large, *batches = run.step(step)
        rows.append([f"`{large.record['algorithm']}`", figure(large.ms), *(marked(case.ms / large.ms, 2) for case in batches)])
    return table(["algorithm", "ms on one image", "batch of 32², over that", "batch of 16²"], rows)


def segment(exp: Path, device: str, folder: Path) -> str:
    gpu = device == "gpu"
    *_, run = islice(rounds(exp, "segment.toml", device, folder / "blobs", [] if gpu else CPU_SHAPES), 3)
    rows = [*mask_rows(run, gpu), *flood_rows(run, gpu), measure_row(run, gpu), *longest_rows(Run(exp, "floods.toml", device, folder / "floods"))]
    header = ["workload", "ms", "peer", "peer's ms", "speed-up", "target", "met"]
    batches = "\n" + batch_table(Run(exp, "batches.toml", device, folder / "batches")) if gpu else ""
    return f"{run.hardware()}. scikit-image {skimage.__version__}.\n\n{table(header, rows)}{batches}"
