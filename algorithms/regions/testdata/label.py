"""Labels each NAME.npy in the folder with SciPy, into NAME.labels.npy.

Arguments: the connectivity, and "stats" to measure the regions into NAME.stats.npy.
"""

import sys
from pathlib import Path

import numpy as np
from scipy import ndimage

structure = ndimage.generate_binary_structure(2, int(sys.argv[1]) // 4)
for path in list(Path().glob("*.npy")):
    labels, count = ndimage.label(np.load(path), structure)
    np.save(f"{path.stem}.labels.npy", labels)
    if "stats" in sys.argv:
        index = np.arange(1, count + 1)
        areas = ndimage.sum_labels(labels > 0, labels, index)
        boxes = [(x.start, y.start, x.stop, y.stop) for y, x in ndimage.find_objects(labels)]
        centroids = np.reshape(ndimage.center_of_mass(labels > 0, labels, index), (-1, 2))[:, ::-1]
        np.save(f"{path.stem}.stats.npy", np.column_stack([areas, np.reshape(boxes, (-1, 4)), centroids]))
