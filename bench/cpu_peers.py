"""The CPU rows: OpenCV, MKL, SciPy, NumPy and python-dtcwt, on every core that they can use."""

import os
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import cv2
import mkl
import mkl_fft
import numpy as np
import scipy
import scipy.fft
from cases import OTHER_PYTHON, ROOT, UNTUNED, Array, Case
from peers import (
    Peer,
    Process,
    Row,
    close,
    opencv_sift,
    padded_for_fft,
    same_distribution,
    same_partition,
    same_spectrum,
    tiled_camera,
)

CORES = os.cpu_count() or 1
cv2.setNumThreads(CORES)
# Left to itself, MKL takes only one thread of each physical core.
mkl.set_dynamic(False)
mkl.set_num_threads(CORES)

DTCWT_VERSION = subprocess.check_output([OTHER_PYTHON, "-c", "import dtcwt; print(dtcwt.__version__, end='')"], text=True, env=UNTUNED)
VERSIONS = (
    f"OpenCV {cv2.__version__} {'with' if cv2.ipp.useIPP() else 'without'} IPP, mkl_fft {mkl_fft.__version__}, "
    f"SciPy {scipy.__version__}, NumPy {np.__version__}, python-dtcwt {DTCWT_VERSION}"
)


def aligned(values: Array) -> Array:
    """A copy that begins on a cache line, as MKL prefers."""
    room = np.empty(values.nbytes + 64, np.uint8)
    copy: Array = room[-room.ctypes.data % 64 :][: values.nbytes].view(values.dtype).reshape(values.shape)
    copy[...] = values
    return copy


def elementwise(case: Case, run: Callable[[], Any]) -> Peer:
    return Peer(run, lambda result: close(case.output(), result))


def separable(case: Case) -> Peer:
    data, taps = case.input(), np.flip(case.filter()).copy()
    out = np.empty_like(data)
    return elementwise(case, lambda: cv2.sepFilter2D(data, -1, taps, taps, dst=out, borderType=cv2.BORDER_REFLECT))


def dense(case: Case) -> Peer:
    data, taps = case.input(), np.flip(case.filter()).copy()
    out, border = np.empty_like(data), cv2.BORDER_CONSTANT if case.record["params"]["mode"] == "constant" else cv2.BORDER_REFLECT
    return elementwise(case, lambda: cv2.filter2D(data, -1, taps, dst=out, borderType=border))


def fft_in_mkl(case: Case) -> Peer:
    data = aligned(case.input())
    # fftn would take a batch's rows one by one.
    out, transform = aligned(data), mkl_fft.fft if case.record["params"]["axes"] == [1] else mkl_fft.fftn
    return Peer(lambda: transform(data, out=out), lambda result: same_spectrum(case.output(), result))


def fft_in_scipy(case: Case) -> Peer:
    data, axes = case.input(), case.record["params"]["axes"]
    return Peer(lambda: scipy.fft.fftn(data, axes=axes, workers=CORES), lambda result: same_spectrum(case.output(), result))


def convolve_in_mkl(case: Case) -> Peer:
    data, taps, inside = padded_for_fft(case)
    data, transfer = aligned(data), aligned(mkl_fft.rfft2(taps))
    rows, spectrum, out = aligned(transfer), aligned(transfer), aligned(data)

    # rfft2 would allocate between its two passes.
    def run() -> Any:
        mkl_fft.fft(mkl_fft.rfft(data, out=rows), axis=0, out=spectrum)
        mkl_fft.ifft(np.multiply(spectrum, transfer, spectrum), axis=0, out=rows)
        return mkl_fft.irfft(rows, len(data), out=out)[inside]

    return elementwise(case, run)


def convolve_in_scipy(case: Case) -> Peer:
    data, taps, inside = padded_for_fft(case)
    transfer = scipy.fft.rfft2(taps)

    def run() -> Any:
        spectrum = scipy.fft.rfft2(data, workers=CORES)
        spectrum *= transfer
        return scipy.fft.irfft2(spectrum, data.shape, overwrite_x=True, workers=CORES)[inside]

    return elementwise(case, run)


def uniform(case: Case) -> Peer:
    ours, pool = case.output(), ThreadPoolExecutor(CORES)
    out, generators = np.empty_like(ours), [np.random.Generator(np.random.Philox(seed)) for seed in range(CORES)]

    def fill(generator: np.random.Generator, part: Array) -> None:
        generator.random(dtype=np.float32, out=part)

    return Peer(lambda: list(pool.map(fill, generators, np.array_split(out, CORES))), lambda _: same_distribution(ours, out))


def wavelets(case: Case) -> Process:
    def agrees(bands: Any) -> bool:
        return all(close(case.output(name), bands[name]) for name in case.record["outputs"])

    levels = str(case.record["params"]["levels"])
    return Process(case, agrees, OTHER_PYTHON, ROOT / "bench" / "dtcwt_peer.py", case.source().path(), levels)


def harris(case: Case) -> Peer:
    image = tiled_camera(case).astype(np.float32)
    out, block = np.empty_like(image), case.record["params"]["block_size"]

    def agrees(response: Any) -> bool:
        x, y, ours = case.output("keypoints").T
        # OpenCV sums its window and leaves the differences unhalved, then divides them by the window's side.
        theirs = response[y.astype(int), x.astype(int)] / 16
        return close(ours, theirs) and bool(np.isclose(theirs[0], response[block:-block, block:-block].max() / 16))

    return Peer(lambda: cv2.cornerHarris(image, block, 1, 0.04, dst=out), agrees)


def regions(case: Case) -> Peer:
    mask = case.input().view(np.uint8)
    labels = np.empty(mask.shape, np.int32)
    return Peer(
        lambda: cv2.connectedComponents(mask, labels, connectivity=4),
        lambda result: same_partition(case.output("labels"), result[1]),
    )


FFT = {"MKL": fft_in_mkl, "SciPy `fftn`": fft_in_scipy}
FFT_CONVOLVE = {"MKL's transforms": convolve_in_mkl, "SciPy's transforms": convolve_in_scipy, "OpenCV `filter2D`": dense}

ROWS = [
    Row("separable9", "separable, 9 taps, 4096²", {"OpenCV `sepFilter2D`": separable}, 2.7),
    Row("dense5", "convolve 5×5, 4096²", {"OpenCV `filter2D`": dense}, 2.8),
    Row("fft_picture", "FFT, 2048²", FFT),
    Row("fft1000", "FFT, 4096 rows of 1000", FFT),
    Row("fft3000", "FFT, 1024 rows of 3000", FFT),
    Row("fft8191", "FFT, 512 rows of 8191", FFT),
    Row("fft_convolve", "convolve by FFT, 2048² with 63²", FFT_CONVOLVE),
    Row("uniform", "Philox uniform, 2²⁴", {"NumPy `Philox`, a thread a core": uniform}),
    Row("dtcwt", "DTCWT forward, 4 levels, 2048²", {"python-dtcwt": wavelets}, 10),
    Row("harris", "Harris, 5×5 box, 4096²", {"OpenCV `cornerHarris`": harris}, 3),
    Row("regions", "regions, 4096², half set", {"OpenCV `connectedComponents`": regions}, 2.2),
    Row("sift", "SIFT, 1024²", {"OpenCV": opencv_sift}, 3.4),
]
