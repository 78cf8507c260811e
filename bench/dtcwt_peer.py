"""python-dtcwt needs NumPy 1, so it runs in another interpreter than the other peers: see peers.Process."""

import sys
import timeit

import dtcwt
import numpy as np


def main(image: str, levels: str, result: str) -> None:
    data, transform = np.load(image), dtcwt.Transform2d()
    pyramid = transform.forward(data, int(levels))
    with open(result, "wb") as file:
        np.savez(file, lowpass=pyramid.lowpass, **{f"highpass{level}": band for level, band in enumerate(pyramid.highpasses, 1)})
    print("ready", flush=True)
    for _ in sys.stdin:
        print(1e3 * sorted(timeit.repeat(lambda: transform.forward(data, int(levels)), number=1, repeat=3))[1], flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
