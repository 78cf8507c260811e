"""What a row of the speed tables is, and how a peer's result is compared with ours."""

import statistics
import subprocess
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import scipy.fft
import scipy.spatial
from cases import ROOT, UNTUNED, Array, Case


def wall_ms(run: Callable[[], object], samples: int = 11) -> float:
    """The median time. A slow run gets fewer samples: three, or as many as begin within a second."""
    times: list[float] = []
    while len(times) < samples and (len(times) < 3 or sum(times) < 1000):
        start = time.perf_counter()
        run()
        times.append((time.perf_counter() - start) * 1e3)
    return statistics.median(times)


@dataclass
class Peer:
    """Another library's form of a case, with its data in place."""

    run: Callable[[], Any]
    # Whether what run gave is what the case computed.
    agrees: Callable[[Any], bool]
    clock: Callable[[Callable[[], Any]], float] = wall_ms

    def ms(self) -> float:
        # MKL's threads spin for this long after their work, and would take the cores from the next peer.
        time.sleep(0.2)
        self.run()
        return self.clock(self.run)


class Process:
    """A peer that is a script. It saves its result under the name that is added to its command, and prints a line.
    From then on it prints its time for each line that it reads."""

    def __init__(self, case: Case, agrees: Callable[[Any], bool], *command: str | Path) -> None:
        self.agrees, self.result = agrees, case.run.folder / f"peer-{case.record['step']}.npy"
        self.process = subprocess.Popen([*command, self.result], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=UNTUNED)

    def answer(self) -> str:
        assert self.process.stdout
        if not (line := self.process.stdout.readline()):
            raise SystemExit(f"{self.process.args!r} failed")
        return str(line)

    def run(self) -> Any:
        self.answer()
        return np.load(self.result)

    def ms(self) -> float:
        print(file=self.process.stdin, flush=True)
        return float(self.answer())


Peers = Mapping[str, Callable[[Case], Peer | Process]]


@dataclass
class Row:
    """A step of a benchmark spec, its peers by name, and its targets. The speed-up is over the fastest peer."""

    step: str
    title: str
    peers: Peers
    speedup: float = 1
    copy_share: float | None = None


def close(ours: Array, theirs: Array) -> bool:
    """Every element agrees to 1e-5 of the largest magnitude, which leaves room for another order of float32 sums."""
    return ours.shape == theirs.shape and bool(np.abs(ours - theirs).max() <= 1e-5 * np.abs(theirs).max())


def same_spectrum(ours: Array, theirs: Array) -> bool:
    """The first coefficient dwarfs the rest, so the mean error counts too."""
    return close(ours, theirs) and bool(np.abs(ours - theirs).mean() <= 1e-5 * np.abs(theirs).mean())


def same_distribution(ours: Array, theirs: Array) -> bool:
    """The peers have streams of their own, so the two-sample Kolmogorov-Smirnov distance stands in for equality."""
    a, b = (np.sort(draws[:: max(1, draws.size >> 20)]) for draws in (ours, theirs))
    distance = np.abs(np.searchsorted(b, a) / b.size - np.arange(a.size) / a.size).max()
    return ours.shape == theirs.shape and bool(distance < 0.005)


def same_partition(ours: Array, theirs: Array) -> bool:
    renamed = np.zeros(ours.max() + 1, theirs.dtype)
    renamed[ours] = theirs
    return bool(ours.max() == theirs.max() and renamed[0] == 0 and np.array_equal(renamed[ours], theirs))


def tiled_camera(case: Case) -> Array:
    """The dataset of a case that runs on a tiling of the camera sample."""
    camera = cv2.imread(str(ROOT / "datasets" / "samples" / "camera.png"), cv2.IMREAD_GRAYSCALE)
    repeats = case.run.items[case.record["item"]]["shape"][0] // len(camera)
    return np.tile(camera, (repeats, repeats))


def opencv_sift(case: Case) -> Peer:
    image, detector = tiled_camera(case), cv2.SIFT_create()

    def agrees(result: Any) -> bool:
        ours, theirs = case.output("keypoints")[:, :2], np.array([keypoint.pt for keypoint in result[0]])
        distances, _ = scipy.spatial.KDTree(ours).query(theirs)
        return bool(np.mean(distances <= 1) >= 0.95 and len(ours) <= 1.05 * len(theirs))

    return Peer(lambda: detector.detectAndCompute(image, None), agrees)


def padded_for_fft(case: Case) -> tuple[Array, Array, tuple[slice, ...]]:
    """A convolution's input and filter, with zeros up to a fast size at which it does not wrap; and where its result lies."""
    data, taps = case.input(), case.filter()
    reach = len(taps) // 2
    side = scipy.fft.next_fast_len(len(data) + reach, real=True)
    return np.pad(data, (0, side - len(data))), np.pad(taps, (0, side - len(taps))), (slice(reach, reach + len(data)),) * 2
