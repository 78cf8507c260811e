"""The figures and filters of generators_test.go, made with NumPy and SciPy."""

import numpy as np
from scipy import ndimage, signal
from skimage import morphology

np.save("checkerboard", ((np.indices((5, 61, 67)) // 3).sum(0) % 2 * 255).astype("uint8"))
y, x = np.indices((130, 141))
np.save("disc", np.where((y - 64.5) ** 2 + (x - 70) ** 2 <= 32.5**2, 2, -1).astype("float32"))
np.save("ball", np.pad(morphology.ball(3), 1).astype(bool))
np.save("ramp", np.linspace(0, 10, 20001))
np.save("ramp_down", np.tile(np.arange(255, -1, -1, dtype="int16")[:, None], 3))
np.save("impulse", signal.unit_impulse((200, 201), "mid", "complex64"))
np.save("constant", np.full((2, 3), 2.5, "float32"))
np.save("gaussian", ndimage.gaussian_filter(signal.unit_impulse((11, 11, 11), "mid"), 1.3, mode="constant"))
even = signal.windows.gaussian(6, 1)
np.save("even", even / even.sum())
np.save("box", np.full((3, 3), 1 / 9))
