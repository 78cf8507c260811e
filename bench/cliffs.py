"""Time for each element on awkward shapes, modes and axes, over that of the round case."""

import math
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

from cases import Case, Run, rounds
from markdown import figure, table

SHAPE_STEPS = ["separable9", "dense5", "fft_convolve", "gradient", "diffusion", "dtcwt", "harris", "regions", "sift"]
# Each sweep of the spec begins with these shapes. The rest are known by their last side.
SHAPES = ["round", "odd", "batch", "small", "tenfold"]
LAST_SIDES = [32, 16, 4]
# No pixel of a narrow image is far enough from the edges to be a keypoint.
LEFT_OUT = {("harris", 4), ("sift", 4)}


def shape_of(case: Case) -> list[int]:
    return list(case.source().record["outputs"]["out"]["shape"])


def ns_each(case: Case) -> float:
    return case.ms * 1e6 / math.prod(shape_of(case))


def marked(ratio: float, limit: float) -> str:
    return f"{ratio:.2f}" if ratio <= limit else f"**{ratio:.2f}**"


def shape_row(run: Run, step: str) -> list[str]:
    cases = run.step(step)
    ns = dict(zip(SHAPES, map(ns_each, cases[: len(SHAPES)]), strict=True))
    by_side = {shape_of(case)[-1]: case for case in cases}
    awkward = [marked(ns[shape] / ns["round"], 1.5) for shape in ("odd", "batch")]
    awkward += ["" if (step, side) in LEFT_OUT else marked(ns_each(by_side[side]) / ns["round"], 2) for side in LAST_SIDES]
    return [f"`{step}`", figure(ns["round"]), *awkward, marked(10 * ns["tenfold"] / ns["small"], 12)]


def setting_row(run: Run, step: str, label: Callable[[dict[str, Any]], str]) -> list[str]:
    cases = run.step(step)
    fastest = min(case.ms for case in cases)
    ratios = ", ".join(f"{label(case.record['params'])} {marked(case.ms / fastest, 1.5)}" for case in cases)
    return [f"`{step}`", figure(fastest), ratios]


def cliffs(exp: Path, device: str, folder: Path) -> str:
    *_, run = islice(rounds(exp, "cliffs.toml", device, folder), 2)  # one takes minutes on a CPU
    shapes = table(
        ["step", "round, ns an element", "one off round", "4,096 small images", "batch of 32²", "batch of 16²", "last axis of 4", "tenfold data"],
        (shape_row(run, step) for step in SHAPE_STEPS),
    )
    settings = [setting_row(run, step, lambda params: str(params["mode"])) for step in ("separable9_modes", "dense5_modes")]
    settings.append(setting_row(run, "volume_axes", lambda params: f"axis {params['axes'][0]}:"))
    return f"{run.hardware()}.\n\n{shapes}\n{table(['step', 'fastest, ms', 'time over the fastest'], settings)}"
