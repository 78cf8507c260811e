"""Warps picture.npy with SciPy: by matrix.npy, and by a turn of 30 degrees."""

import numpy as np
from scipy import ndimage

picture = np.load("picture.npy")
np.save("mapped.npy", ndimage.affine_transform(picture, np.load("matrix.npy"), order=1))
np.save("turned.npy", ndimage.rotate(picture, 30, reshape=False, order=1))
