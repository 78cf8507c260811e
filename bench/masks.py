"""The speed of threshold, median, morphology and distance, each verified against its peer."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import scipy.ndimage
import skimage.filters
from cases import Array, Case, Run, rounds
from markdown import table
from segment import CPU_TARGET, has_bytes, on_gpu, on_host, row

CPU_SETTINGS = ["image.shape=[4096, 4096]", "volume.shape=[192, 192, 192]", 'medians.mode="nearest"', 'byte_medians.mode="nearest"']
GPU_SETTINGS = ["step.bytes.save=false", "step.byte_mask.save=false"]
DISC = np.hypot(*np.ogrid[-15:16, -15:16]) <= 15
ERODED, TOPHAT = "erosion, box of 31²", "white top-hat, disc of radius 15"


def median_title(case: Case) -> str:
    output = case.record["outputs"]["out"]
    of_bytes = " of uint8" if output["dtype"] == "uint8" else ""
    return f"`median` {np.max(case.record['params']['size'])}{'²³'[len(output['shape']) - 2]}{of_bytes}"


def has_level(case: Case, image: Array, level: float) -> bool:
    """The level is the peer's to one of 256 bins, and the mask is what lies above it."""
    ours = case.output("level")[0]
    return bool(abs(ours - level) <= np.ptp(image) / 256 and np.array_equal(case.output(), image > ours))


def has_distances(case: Case, want: Array) -> bool:
    return bool(np.allclose(case.output(), want, rtol=1e-6, atol=0))


def gpu_rows(run: Run) -> list[list[str]]:
    import cupy
    from cupyx.scipy import ndimage

    # Verifying takes longer than timing, so it is done last, for all the rows at once.
    rows: list[Callable[[], list[str]]] = []

    def add(title: str, case: Case, agrees: Callable[[Case, Array], bool], peer: str, function: Callable[[], Any], target: float) -> None:
        result, ms = on_gpu(function)
        want = result.get()
        rows.append(lambda: row(title, case, agrees(case, want), f"CuPy {peer}", ms, target))

    def add_filter(title: str, case: Case, name: str, target: float, **options: Any) -> None:
        data = cupy.asarray(case.input())
        add(title, case, has_bytes, f"`{name}`", partial(getattr(ndimage, name), data, output=cupy.empty_like(data), **options), target)

    def has_otsus_level(case: Case, _: Array) -> bool:
        return has_level(case, image, skimage.filters.threshold_otsu(image))

    (blobs,) = run.step("blobs")
    image, level = blobs.input(), float(blobs.output("level")[0])
    data = cupy.asarray(image)
    add("`threshold`, Otsu", blobs, has_otsus_level, "`histogram` and a comparison", lambda: (cupy.histogram(data, 256), data > level)[1], 2.5)
    for case, target in zip(run.step("medians") + run.step("volume_median"), (5, 7, 12, 6), strict=True):
        add_filter(median_title(case), case, "median_filter", target, size=int(np.max(case.record["params"]["size"])))
    add_filter(ERODED, run.step("eroded")[0], "grey_erosion", 10, size=(31, 31))
    add_filter(TOPHAT, run.step("tophat")[0], "white_tophat", 30, footprint=cupy.asarray(DISC))
    for case, target in zip(run.step("depths") + run.step("solid_depths"), (3, 2), strict=True):
        transform = partial(ndimage.distance_transform_edt, cupy.asarray(case.input()), float64_distances=False)
        add("`distance`", case, has_distances, "`distance_transform_edt`", transform, target)
    with ThreadPoolExecutor() as pool:
        return [task.result() for task in [pool.submit(verified) for verified in rows]]


def cpu_rows(run: Run) -> list[list[str]]:
    def in_opencv(title: str, case: Case, name: str, *args: Any, agrees: Callable[[Case, Any], bool] = has_bytes, **options: Any) -> list[str]:
        data = case.input()
        function = partial(getattr(cv2, name), data.view(np.uint8) if data.dtype == bool else data, *args, **options)
        want = function()
        _, ms = on_host(partial(function, dst=want[1] if name == "threshold" else want))
        return row(title, case, agrees(case, want), f"OpenCV `{name}`", ms, 1)

    def same_level(case: Case, result: Any) -> bool:
        return has_level(case, case.input(), result[0])

    (blobs,), (cube,), (solids,) = run.step("blobs"), run.step("volume_median"), run.step("solid_depths")
    image = blobs.input()
    (level, _), ms = on_host(lambda: (found := skimage.filters.threshold_otsu(image), image > found))
    rows = [
        row("`threshold`, Otsu", blobs, has_level(blobs, image, level), "scikit-image", ms, CPU_TARGET),
        in_opencv("`threshold`, Otsu, of uint8", run.step("byte_mask")[0], "threshold", 0, 1, cv2.THRESH_OTSU, agrees=same_level),
    ]
    for case in run.step("medians")[:2] + run.step("byte_medians"):  # OpenCV has no larger window for floats
        rows.append(in_opencv(median_title(case), case, "medianBlur", int(np.max(case.record["params"]["size"]))))
    want, ms = on_host(partial(scipy.ndimage.median_filter, cube.input(), 3))
    rows += [
        row(median_title(cube), cube, has_bytes(cube, want), "SciPy `median_filter`", ms, CPU_TARGET),
        in_opencv(ERODED, run.step("eroded")[0], "erode", np.ones((31, 31), np.uint8)),
        in_opencv(TOPHAT, run.step("tophat")[0], "morphologyEx", cv2.MORPH_TOPHAT, DISC.astype(np.uint8)),
        in_opencv("`distance`", run.step("depths")[0], "distanceTransform", cv2.DIST_L2, cv2.DIST_MASK_PRECISE, agrees=has_distances),
    ]
    want, ms = on_host(partial(scipy.ndimage.distance_transform_edt, solids.input()))
    return [*rows, row("`distance`", solids, has_distances(solids, want), "SciPy `distance_transform_edt`", ms, CPU_TARGET)]


def masks(exp: Path, device: str, folder: Path) -> str:
    gpu = device == "gpu"
    *_, run = rounds(exp, "masks.toml", device, folder, GPU_SETTINGS if gpu else CPU_SETTINGS)
    versions = "" if gpu else f" OpenCV {cv2.__version__}, SciPy {scipy.__version__}."
    header = ["workload", "ms", "peer", "peer's ms", "speed-up", "target", "met"]
    return f"{run.hardware()}.{versions}\n\n{table(header, gpu_rows(run) if gpu else cpu_rows(run))}"
