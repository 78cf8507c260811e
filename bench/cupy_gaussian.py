"""What `exp apply gaussian` does, as a CuPy user would write it: cupy_gaussian.py IN OUT SIGMA."""

import sys

import cupy as cp
from cupyx.scipy.ndimage import gaussian_filter

cp.save(sys.argv[2], gaussian_filter(cp.load(sys.argv[1]), float(sys.argv[3])))
