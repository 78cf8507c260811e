"""The speed of expr, reduce, slice, pad and transpose on a CPU, each verified against OpenCV or NumPy."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from cases import Array, Case, Run, rounds
from markdown import figure, table
from peers import wall_ms
from segment import CPU_TARGET, has_bytes

# A peer's name, and its call, which gives the result.
Peer = tuple[str, Callable[[], Any]]


def in_opencv(name: str, *args: Any) -> Peer:
    """It writes into the array of its first call."""
    function = partial(getattr(cv2, name), *args)
    return f"OpenCV `{name}`", partial(function, dst=function())


def formula(x: Array, a: Array, b: Array, out: Array, scratch: Array) -> Array:
    np.divide(np.subtract(x, a, out=out), np.add(b, 1, out=scratch), out=out)
    out *= 2
    return out


def split(colour: Array, planes: Array) -> Array:
    cv2.split(colour, list(planes))
    return planes


def workloads(run: Run) -> list[tuple[str, Case, Peer]]:
    def only(step: str) -> Case:
        return run.step(step)[0]

    image, colour, odd, mirrored, transposed = (only(step).output() for step in ("image", "colour", "cropped", "mirrored", "transposed"))
    by_formula = partial(formula, image, mirrored, transposed, np.empty_like(image), np.empty_like(image))
    planes = np.empty_like(colour).reshape(4, *colour.shape[:2])
    sums = [(f"`reduce` sum, axis {axis}", case, in_opencv("reduce", image, axis, cv2.REDUCE_SUM)) for axis, case in enumerate(run.step("sums"))]
    medians = [
        (f"`reduce` median, {along}", case, ("NumPy", partial(np.median, image, axis)))
        for (along, axis), case in zip((("axis 0", 0), ("axis 1", 1), ("all axes", None)), run.step("medians"), strict=True)
    ]
    return [
        ("`expr` of three arrays", only("three_arrays"), ("NumPy", by_formula)),
        ("`slice` `:, ::-1`", only("mirrored"), in_opencv("flip", image, 1)),
        ("`pad` by 15, reflected", only("padded"), in_opencv("copyMakeBorder", image, 15, 15, 15, 15, cv2.BORDER_REFLECT)),
        ("`transpose`", only("transposed"), in_opencv("transpose", image)),
        ("`transpose`, 4095²", only("transposed_odd"), in_opencv("transpose", odd)),
        ("`transpose`, 2048²×4 to 4×2048²", only("planes"), ("OpenCV `split`", partial(split, colour, planes))),
        *sums,
        ("`reduce` max, axis 0", only("greatest"), in_opencv("reduce", image, 0, cv2.REDUCE_MAX)),
        ("`reduce` mean, axis 2 of 2048²×4", only("grey"), in_opencv("reduce", colour.reshape(-1, 4), 1, cv2.REDUCE_AVG)),
        ("`reduce` std, axis 0", only("spread"), ("NumPy", partial(np.std, image, 0))),
        *medians,
        ("`reduce` median, axis 2 of 2048²×4", only("middle_channel"), ("NumPy", partial(np.median, colour, 2))),
    ]


def verify(title: str, case: Case, peer: Peer) -> None:
    """The peers add in float32 from end to end, so their sums are good to fewer digits than ours."""
    want = peer[1]()
    is_reduction = case.record["algorithm"] == "reduce"
    if not (np.allclose(case.output().ravel(), np.ravel(want), rtol=1e-5, atol=0) if is_reduction else has_bytes(case, want)):
        raise SystemExit(f"{title} gives another result than {peer[0]}")


def row(title: str, case: Case, peer: str, peer_ms: float) -> list[str]:
    target = 1 if peer.startswith("OpenCV") else CPU_TARGET
    needed_share = case.copy_share * case.ms * target / peer_ms
    met = "yes" if peer_ms >= target * case.ms else "no" if needed_share <= 1 else f"no; it needs {needed_share:.0%} of the copy rate"
    return [title, figure(case.ms), peer, figure(peer_ms), f"{figure(peer_ms / case.ms)}×", f"{case.copy_share:.0%}", f"{target}×", met]


def arrays_cpu(exp: Path, device: str, folder: Path) -> str:
    work: list[tuple[str, Case, Peer]] = []
    peer_ms: dict[str, float] = {}
    for run in rounds(exp, "arrays-cpu.toml", device, folder):
        if not work:
            work = workloads(run)
            for workload in work:
                verify(*workload)
        for title, _, (_, call) in work:
            peer_ms[title] = min(peer_ms.get(title, np.inf), wall_ms(call, 3))
    header = ["workload", "ms", "peer", "peer's ms", "speed-up", "share of copy rate", "target", "met"]
    rows = [row(title, case, name, peer_ms[title]) for title, case, (name, _) in work]
    return f"{run.hardware()}. OpenCV {cv2.__version__}, NumPy {np.__version__}.\n\n{table(header, rows)}"
