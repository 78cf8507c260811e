"""Transforms N.in.npy with python-dtcwt for each case N of a JSON list, and inverts the result."""

import json
import sys

import dtcwt.numpy
import numpy as np

TRANSFORMS = {1: dtcwt.numpy.Transform1d, 2: dtcwt.numpy.Transform2d, 3: dtcwt.numpy.Transform3d}


def transform(x, case, gains):
    """Gives the outputs of dtcwt with include_scale for one plane, and then that of idtcwt."""
    even = np.pad(x, [(0, side % 2) for side in x.shape], mode="edge")
    # Its 1-D transform refuses the _bp sets, and its 3-D one ignores their bandpass.
    biort, qshift = (case[key] if x.ndim == 2 else case[key].removesuffix("_bp") for key in ("biort", "qshift"))
    peer = TRANSFORMS[x.ndim](biort, qshift)
    pyramid = peer.forward(x if x.ndim == 2 else even, nlevels=case["levels"], include_scale=True)
    outputs = [pyramid.lowpass, *pyramid.highpasses, *pyramid.scales]
    if x.ndim == 1:
        outputs = [output[:, 0] for output in outputs]
        inverse = peer.inverse(pyramid, gains[0])
    elif x.ndim == 2:
        inverse = peer.inverse(pyramid, gains)
    else:
        masked = [high * gains[:, level] for level, high in enumerate(pyramid.highpasses)]
        inverse = peer.inverse(dtcwt.numpy.Pyramid(pyramid.lowpass, masked))
    return [*outputs, inverse[tuple(slice(side) for side in x.shape)]]


for number, case in enumerate(json.loads(sys.argv[1])):
    batch = np.load(f"{number}.in.npy").astype(np.float64)
    planes = [transform(x, case, np.load(f"{number}.gains.npy")) for x in batch]
    for i, output in enumerate(zip(*planes)):
        np.save(f"{number}.{i}.npy", np.stack(output))
