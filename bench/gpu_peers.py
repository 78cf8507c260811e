"""The GPU rows: CuPy, cuFFT and PyTorch, with preallocated outputs and warm plans."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cupy as cp
import cupyx.scipy.fft
import cv2
import numpy as np
import torch
from cases import ROOT, Array, Case
from cupyx.scipy import ndimage
from peers import (
    Peer,
    Peers,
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
from torch_peers import event_ms

VERSIONS = f"CuPy {cp.__version__}, PyTorch {torch.__version__}, OpenCV {cv2.__version__}"

TORCH_PEERS: tuple[str | Path, ...] = (sys.executable, ROOT / "bench" / "torch_peers.py")


def has_output(case: Case, result: Any, compare: Callable[[Array, Array], bool] = close) -> bool:
    return compare(cp.asarray(case.output()), cp.asarray(result))


def elementwise(case: Case, run: Callable[[], Any]) -> Peer:
    return Peer(run, partial(has_output, case), event_ms)


def compiled(function: str, case: Case) -> Process:
    filters = [case.filter_source().path()] if "filter" in case.record.get("operands", {}) else []
    return Process(case, partial(has_output, case), *TORCH_PEERS, function, case.source().path(), *filters)


def separable(case: Case) -> Peer:
    data, taps = cp.asarray(case.input()), cp.asarray(case.filter())
    between, out = cp.empty_like(data), cp.empty_like(data)
    return elementwise(case, lambda: ndimage.convolve1d(ndimage.convolve1d(data, taps, 1, between), taps, 0, out))


def dense(case: Case) -> Peer:
    data, taps = cp.asarray(case.input()), cp.asarray(case.filter())
    out = cp.empty_like(data)
    return elementwise(case, lambda: ndimage.convolve(data, taps, out))


def fft(case: Case) -> Peer:
    data, params = cp.asarray(case.input()), case.record["params"]
    plan = cupyx.scipy.fft.get_fft_plan(data, axes=tuple(params["axes"]), value_type="R2C" if params["real"] else "C2C")
    out = cp.empty(case.record["outputs"]["out"]["shape"], cp.complex64)
    return Peer(lambda: plan.fft(data, out, cp.cuda.cufft.CUFFT_FORWARD), lambda _: has_output(case, out, same_spectrum), event_ms)


def fft_convolve(case: Case) -> Peer:
    image, taps, inside = padded_for_fft(case)
    data = cp.asarray(image)
    transfer = cupyx.scipy.fft.rfft2(cp.asarray(taps), norm="forward")
    spectrum, out = cp.empty_like(transfer), cp.empty_like(data)
    forward = cupyx.scipy.fft.get_fft_plan(data, axes=(0, 1), value_type="R2C")
    inverse = cupyx.scipy.fft.get_fft_plan(spectrum, shape=data.shape, axes=(0, 1), value_type="C2R")

    def run() -> Any:
        forward.fft(data, spectrum, cp.cuda.cufft.CUFFT_FORWARD)
        inverse.fft(cp.multiply(spectrum, transfer, spectrum), out, cp.cuda.cufft.CUFFT_INVERSE)
        return out[inside]

    return elementwise(case, run)


def draws(case: Case) -> Peer:
    ours = np.load(case.path(), mmap_mode="r")
    out = torch.empty(ours.shape, device="cuda")
    fill = out.normal_ if case.record["params"]["distribution"] == "normal" else out.uniform_
    sample = slice(None, None, max(1, ours.size >> 20))
    return Peer(fill, lambda result: same_distribution(ours[sample], result[sample].cpu().numpy()), event_ms)


def harris_window() -> Array:
    """The five Gaussian taps of harris's default window."""
    taps = np.exp(-0.5 * np.arange(-2, 3) ** 2)
    window: Array = (taps / taps.sum()).astype(np.float32)
    return window


def has_responses(case: Case, strongest: Any) -> bool:
    """A tiled image is full of ties, so the responses are compared and not the positions."""
    return close(case.output("keypoints")[:, 2], strongest.get())


def compiled_harris(case: Case) -> Process:
    image, window = case.run.folder / "camera.npy", case.run.folder / "window.npy"
    np.save(image, tiled_camera(case).astype(np.float32))
    np.save(window, harris_window())

    def agrees(corners: Array) -> bool:
        return has_responses(case, cp.sort(cp.asarray(corners).ravel())[::-1][:500])

    return Process(case, agrees, *TORCH_PEERS, "harris", image, window)


def harris_response(a: Any, b: Any, c: Any) -> Any:
    return a * c - b * b - np.float32(0.04) * (a + c) * (a + c)


def harris(case: Case) -> Peer:
    image, window = cp.asarray(tiled_camera(case), cp.float32), cp.asarray(harris_window())
    between, a, b, c, neighbours = (cp.empty_like(image) for _ in range(5))
    ring = cp.asarray([[1, 1, 1], [1, 0, 1], [1, 1, 1]], bool)
    response_of, margin = cp.fuse()(harris_response), 4

    def run() -> Any:
        gy, gx = cp.gradient(image)
        for product, out in ((gx * gx, a), (gx * gy, b), (gy * gy, c)):
            ndimage.convolve1d(ndimage.convolve1d(product, window, 1, between), window, 0, out)
        response = response_of(a, b, c)
        ndimage.maximum_filter(response, footprint=ring, output=neighbours)
        peaks = response[margin:-margin, margin:-margin][(response > neighbours)[margin:-margin, margin:-margin]]
        return cp.sort(peaks)[::-1][:500]

    return Peer(run, partial(has_responses, case), event_ms)


def regions(case: Case) -> Peer:
    mask = cp.asarray(case.input())
    labels = cp.empty(mask.shape, cp.int32)
    return Peer(lambda: ndimage.label(mask, output=labels), lambda _: same_partition(case.output("labels"), labels.get()), event_ms)


SEPARABLE: Peers = {"CuPy `convolve1d` twice": separable, "`torch.compile`": partial(compiled, "separable")}
DENSE: Peers = {"CuPy `convolve`": dense, "`torch.compile`": partial(compiled, "dense")}
FFT = {"cuFFT": fft}

ROWS = [
    Row("separable9", "separable, 9 taps, 8192²", SEPARABLE, copy_share=0.9),
    Row("separable31", "separable, 31 taps, 8192²", SEPARABLE),
    Row("dense5", "convolve 5×5, 8192²", DENSE, copy_share=0.9),
    Row("dense15", "convolve 15×15, 8192²", DENSE),
    Row("dense5x5x5", "convolve 5×5×5, 512³", DENSE),
    Row("fft_rows", "FFT, 4096 rows of 4096", FFT),
    Row("fft_picture", "FFT, 4096²", FFT),
    Row("fft_real", "FFT, real, 4096²", FFT),
    Row("fft_line", "FFT, one line of 2²⁴", FFT),
    Row("fft1000", "FFT, 16,384 rows of 1000", FFT),
    Row("fft3000", "FFT, 4096 rows of 3000", FFT),
    Row("fft8191", "FFT, 2048 rows of 8191", FFT),
    Row("fft_convolve", "convolve by FFT, 4096² with 63²", {"cuFFT's transforms": fft_convolve}),
    Row("uniform", "Philox uniform, 2²⁸", {"PyTorch `uniform_`": draws}),
    Row("normal", "Philox normal, 2²⁸", {"PyTorch `normal_`": draws}),
    Row("diffusion", "diffusion, one iteration, 8192²", {"`torch.compile`": partial(compiled, "diffusion")}, 1.2, 0.4),
    Row("dtcwt", "DTCWT forward, 4 levels, 4096²", {}, copy_share=0.65),
    Row("harris", "Harris, 8192²", {"the same steps in CuPy": harris, "`torch.compile`": compiled_harris}, 6),
    Row("regions", "regions, 8192², half set", {"CuPy `label`": regions}, 3),
    Row("sift", "SIFT, 2048²", {"OpenCV on the host's cores": opencv_sift}, 40),
]
