from concurrent.futures import ThreadPoolExecutor

import clexp
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from support import IMAGE, InEmptyFolder


def on_host(algorithm, *input, **params):
    return clexp.apply(algorithm, *input, device="host", **params)


class Apply(InEmptyFolder):
    def test_a_kept_plan_serves_new_data_and_leaves_earlier_results(self):
        images = [IMAGE, IMAGE[::-1], 2 * IMAGE]
        for image, smooth in zip(images, [clexp.apply("gaussian", image, sigma=2) for image in images]):
            assert_allclose(smooth, ndimage.gaussian_filter(image, 2), atol=1e-5)
            self.assertTrue(smooth.flags.owndata and smooth.flags.writeable)

    def test_a_kept_plan_does_not_serve_another_filter(self):
        for taps in np.float32([[1, 2, 3], [3, -1, 2]]):
            assert_allclose(clexp.apply("separable", IMAGE, filters=[taps, taps]), ndimage.convolve(IMAGE, np.outer(taps, taps)), atol=1e-4)

    def test_slabs_give_the_same_array(self):
        volume = np.stack([IMAGE * z for z in range(100)])
        assert_array_equal(on_host("median", volume, size=[3, 1, 1], memory=volume.nbytes), on_host("median", volume, size=[3, 1, 1]))
        with self.assertRaisesRegex(clexp.Error, "--memory allows"):
            on_host("fft", volume, axes=[0], memory=volume.nbytes)

    def test_any_array(self):
        frozen = IMAGE.copy()
        frozen.flags.writeable = False
        np.save("image.npy", IMAGE)
        arrays = {
            "strided": IMAGE[::-2, 1::3], "Fortran": np.asfortranarray(IMAGE), "big-endian": IMAGE.astype(">f8"), "read-only": frozen,
            "broadcast": np.broadcast_to(IMAGE[0], (5, 40)), "mapped": np.load("image.npy", mmap_mode="r"), "half": IMAGE.astype("f2"),
            "unaligned": np.frombuffer(b"x" + IMAGE.tobytes(), "f4", offset=1), "bool": IMAGE > 0.5, "list": IMAGE.tolist(),
            "big-endian integers": (IMAGE * 999).astype(">u2"), "large": np.tile(IMAGE, (100, 50)).T,
        }  # fmt: skip
        for name, array in arrays.items():
            with self.subTest(name):
                assert_array_equal(on_host("convolve", array, filter=np.ones((1,) * np.ndim(array))), array)

    def test_a_whole_result_can_be_edited_and_passed_on(self):
        bands = on_host("dtcwt", IMAGE, levels=2)
        assert_allclose(on_host("idtcwt", bands), IMAGE, atol=1e-5)
        for name in bands:
            bands[name] *= 2
        assert_allclose(on_host("idtcwt", bands), 2 * IMAGE, atol=1e-5)
        bands[name] = bands[name][1:]
        self.assertRaisesRegex(clexp.Error, "keep its type and shape", on_host, "idtcwt", bands)

    def test_colour_is_never_guessed(self):
        photo = np.dstack([IMAGE, 0 * IMAGE, 1 - IMAGE])
        self.assertRaisesRegex(clexp.Error, "colo", on_host, "gaussian", photo, sigma=1)
        planes = on_host("gaussian", photo, sigma=1, dataset={"color": "rgb"})
        assert_allclose(planes, ndimage.gaussian_filter(photo.transpose(2, 0, 1), (0, 1, 1)), atol=1e-5)

    def test_samples_seeds_and_no_input(self):
        self.assertEqual(on_host("gaussian", "camera", sigma=1, dataset={"crop": (8, 9)}).shape, (8, 9))
        first, again, other = (on_host("random", shape=[5], seed=seed) for seed in (2**64 - 1, 2**64 - 1, 2))
        assert_array_equal(first, again)
        self.assertFalse(np.array_equal(first, other))

    def test_a_mistake_has_a_message_and_the_next_call_works(self):
        for message, algorithm, array, params in [
            ("did you mean.*gaussian", "gausian", IMAGE, {}),
            ("sigm: unknown parameter", "gaussian", IMAGE, {"sigm": 1}),
            ("sigma", "gaussian", IMAGE, {"sigma": -1}),
            ("sigma is a object", "gaussian", IMAGE, {"sigma": object()}),
            ("empty", "gaussian", IMAGE[:0], {"sigma": 1}),
            ("array of <U1", "gaussian", np.array(["a"]), {"sigma": 1}),
            ("masked", "gaussian", np.ma.masked_less(IMAGE, 0.5), {"sigma": 1}),
            ("needs an input", "gaussian", None, {"sigma": 1}),
            ("seed is -1", "random", None, {"seed": -1}),
            ("whole result of dtcwt", "idtcwt", IMAGE, {}),
        ]:
            with self.subTest(message):
                self.assertRaisesRegex(clexp.Error, message, on_host, algorithm, array, **params)
                self.assertEqual(on_host("gaussian", IMAGE, sigma=np.float32(1)).shape, IMAGE.shape)

    def test_threads(self):
        with ThreadPoolExecutor(4) as pool:
            for i, result in enumerate(pool.map(lambda i: on_host("convolve", IMAGE + i, filter=[[1]]), range(20))):
                assert_array_equal(result, IMAGE + i)
