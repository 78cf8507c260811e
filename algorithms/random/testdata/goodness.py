"""Gives SciPy's Kolmogorov-Smirnov p-value for draws.npy against the distribution named as an argument."""

import sys

import numpy as np
from scipy import stats

draws = np.load("draws.npy")
np.save("p.npy", np.array([stats.kstest(row, sys.argv[1]).pvalue for row in draws]))
np.save("correlation.npy", np.array([np.corrcoef(row[:-1], row[1:])[0, 1] for row in draws]))
