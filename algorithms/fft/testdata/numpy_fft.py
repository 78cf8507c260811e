"""Transforms inK.npy into outK.npy with NumPy, by the K-th options of a JSON list."""

import json
import sys

import numpy as np

for index, options in enumerate(json.loads(sys.argv[1])):
    data = np.load(f"in{index}.npy")
    data = data.astype(np.result_type(data, np.float64))
    inverse = options.get("inverse", False)
    name = ("i" if inverse else "") + ("r" if options.get("real") else "") + "fftn"
    norm = options.get("norm", "backward")
    if norm == "none":
        norm = "forward" if inverse else "backward"
    result = getattr(np.fft, name)(data, s=options.get("shape"), axes=options.get("axes"), norm=norm)
    np.save(f"out{index}.npy", np.ascontiguousarray(result))
