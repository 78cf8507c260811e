"""The peers under torch.compile. Each runs in a process of its own, so that all compile at once: see peers.Process."""

import itertools
import statistics
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

Function = Callable[[Any], Any]


def event_ms(run: Callable[[], object]) -> float:
    """The median time on the GPU's default stream, which CuPy uses too."""
    times = []
    for _ in range(11):
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        # Keeps the GPU busy while Python enqueues, so that the peer is not charged for the interpreter.
        torch.cuda._sleep(5_000_000)
        start.record()
        run()
        end.record()
        end.synchronize()
        times.append(float(start.elapsed_time(end)))
    return statistics.median(times)


def weighted_sum(taps: Any) -> Function:
    """A correlation written out, with the taps as constants. It leaves out the places where they would pass an edge."""
    sides = taps.shape
    terms = list(zip(itertools.product(*map(range, sides)), taps.ravel().tolist(), strict=True))

    def run(x: Any) -> Any:
        total = 0
        for corner, tap in terms:
            total = total + tap * x[tuple(slice(at, at + x.shape[axis] - sides[axis] + 1) for axis, at in enumerate(corner))]
        return total

    return run


def dense(taps: Any) -> Function:
    return weighted_sum(np.flip(taps))


def separable(taps: Any) -> Function:
    across, down = dense(taps[None, :]), dense(taps[:, None])
    return lambda x: down(across(x))


def harris(window: Any) -> Function:
    """The response at each corner and 0 elsewhere, without the margin in which no corner lies."""
    across, down = weighted_sum(window[None, :]), weighted_sum(window[:, None])

    def run(image: Any) -> Any:
        gx, gy = (image[1:-1, 2:] - image[1:-1, :-2]) / 2, (image[2:, 1:-1] - image[:-2, 1:-1]) / 2
        a, b, c = down(across(gx * gx)), down(across(gx * gy)), down(across(gy * gy))
        response = a * c - b * b - 0.04 * (a + c) * (a + c)
        height, width = response.shape
        centre, neighbours = response[1:-1, 1:-1], response[:-2, :-2]
        for y, x in ((0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1), (2, 2)):
            neighbours = torch.maximum(neighbours, response[y : y + height - 2, x : x + width - 2])
        return torch.where(centre > neighbours, centre, 0.0)

    return run


def diffusion_step(u: Any) -> Any:
    """One iteration of diffusion with its default parameters."""
    height, width = u.shape
    padded = torch.nn.functional.pad(u[None, None], (1, 1, 1, 1), mode="replicate")[0, 0]

    def at(dy: int, dx: int) -> Any:
        return padded[1 + dy : 1 + dy + height, 1 + dx : 1 + dx + width]

    def one_sided_at_ends(length: int) -> Any:
        index = torch.arange(length, device=u.device)
        return torch.where((index == 0) | (index == length - 1), 1.0, 0.5)

    gx, gy = (at(0, 1) - at(0, -1)) * one_sided_at_ends(width), (at(1, 0) - at(-1, 0)) * one_sided_at_ends(height)[:, None]
    q = 2 * (gx * gx + gy * gy).mean()
    speed = 0
    for ey, ex in ((0, 1), (0, -1), (1, 0), (-1, 0)):
        along = at(ey, ex) - u
        across = (at(ex, ey) - at(-ex, -ey) + at(ey + ex, ex + ey) - at(ey - ex, ex - ey)) / 4
        speed += torch.exp(-(along * along + across * across) / q) * along
    return u + 0.125 * speed


FUNCTIONS: dict[str, Callable[..., Function]] = {
    "dense": dense,
    "separable": separable,
    "harris": harris,
    "diffusion": lambda: diffusion_step,
}


def main(name: str, image: str, *filters: str, result: str) -> None:
    values, taps = np.load(image), [np.load(path) for path in filters]
    if name in ("dense", "separable"):
        # PyTorch has no mode like SciPy's reflect, so these are spared the work at the borders.
        values = np.pad(values, len(taps[0]) // 2, "symmetric")
    data = torch.from_numpy(values).cuda()
    # Each process would otherwise start a compiler for every core.
    compiled = torch.compile(FUNCTIONS[name](*taps), dynamic=False, options={"compile_threads": 1})
    np.save(result, compiled(data).cpu().numpy())
    print("ready", flush=True)
    for _ in sys.stdin:
        print(event_ms(lambda: compiled(data)), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:-1], result=sys.argv[-1])
