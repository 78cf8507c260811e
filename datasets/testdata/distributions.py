"""Tests each input against its distribution, and saves the p-values."""

import numpy as np
from scipy import stats

uniform, octets, normal, pairs, mask = (np.load(f"{name}.npy").ravel() for name in ("uniform", "bytes", "normal", "complex", "mask"))
tests = [
    stats.kstest(uniform, stats.uniform(-2, 5).cdf),
    stats.chisquare(np.bincount(octets, minlength=256)),
    stats.kstest(normal, stats.norm(5, 2).cdf),
    stats.pearsonr(normal[1:], normal[:-1]),
    stats.kstest(pairs.imag, stats.norm.cdf),
    stats.pearsonr(pairs.real, pairs.imag),
    stats.binomtest(int(mask.sum()), mask.size, 0.3),
]
np.save("p", [test.pvalue for test in tests])
