"""Writes files with Debian's h5py, zarr-python, tifffile and Pillow into the folder named first. See cases.py."""

import os
import shutil
import struct
import sys
from pathlib import Path

import h5py
import numcodecs
import numpy as np
import skimage
import tifffile
import zarr
from cases import DTYPES, expect, finish, noise, ramps, refuse
from PIL import Image

os.chdir(sys.argv[1])
photo = skimage.data.astronaut()[100:161, 150:237]
volume = noise("uint16", 5, 8, 9)


def cut(name, fraction):
    data = Path(name).read_bytes()
    Path(name).write_bytes(data[: int(len(data) * fraction)])


def hdf5_arrays():
    with h5py.File("types.h5", "w", userblock_size=512) as f:
        for dtype in DTYPES:
            for name, order in (("little", "<"), ("big", ">")):
                f[f"{name}/{dtype}"] = data = noise(np.dtype(dtype).newbyteorder(order), 4, 7, 5)
                expect("types.h5", data, key=f"{name}/{dtype}", parts=1)
        for name, settings in {
            "gzip": {"compression": "gzip", "shuffle": True, "fletcher32": True},
            "lzf": {"compression": "lzf"},
            "shuffled lzf": {"compression": "lzf", "shuffle": True, "fletcher32": True},
            "scaled": {"scaleoffset": 0},
        }.items():
            data = ramps("int32", 9, 70, 50)
            f.create_dataset(name, data=data, chunks=(2, 64, 32), **settings)
            expect("types.h5", data, key=f"/{name}")
        f["slabs"] = data = ramps("f8", 11, 300, 400)
        expect("types.h5", data, key="slabs")
        f.create_dataset("unallocated", (3,), "i2", fillvalue=-2)
        expect("types.h5", f["unallocated"][()], key="unallocated")
        f.create_dataset("unwritten", (6, 6), "f4", chunks=(2, 2), fillvalue=7)[:2] = 1
        expect("types.h5", f["unwritten"][()], key="unwritten")
        f.create_dataset("labels", data=[0, 2, 1], dtype=h5py.enum_dtype({"a": 0, "b": 1, "c": 2}, "i2"))
        expect("types.h5", np.int16([0, 2, 1]), key="labels")
        f["scalar"], f["text"], f["records"] = 2.5, ["a", "b"], np.zeros(3, "i4,f4")
        expect("types.h5", 2.5, key="scalar")
        f.create_dataset("huge", (1000000, 100000, 100), "f4", chunks=(1, 64, 64))[7, 8, :3] = 1
        expect("types.h5", f["huge"][7, 6:9], key="huge", index="7, 6:9")
        f.create_dataset("plugin", (4,), "f4", compression=32013, allow_unknown_filter=True)
    refuse("types.h5", "and 26 more, which exp info lists")
    refuse("types.h5", 'did you mean "/gzip"', key="gzipp")
    refuse("types.h5", "text, records", key="text")
    refuse("types.h5", "text, records", key="records")
    refuse("types.h5", "read a part of it with index", key="huge")
    refuse("types.h5", "filter 32013", key="plugin")
    with h5py.File("live.h5", "w", libver="latest") as f:
        f["volume"], f.swmr_mode = volume, True
        shutil.copy("live.h5", "unclosed.h5")
    expect("unclosed.h5", volume)
    for name in ("gzip", "lzf"):
        with h5py.File(f"spoilt {name}.h5", "w") as f:
            f.create_dataset("a", (8, 8), "u2", chunks=(4, 4), compression=name)[:] = 1
            f["a"].id.write_direct_chunk((4, 4), b"\x78\x9c\xff not valid")
    shutil.copy("types.h5", "cut.h5")
    cut("cut.h5", 0.9)
    refuse("cut.h5", "damaged or cut short", key="gzip")


def hdf5_meaning():
    with h5py.File("only.h5", "w") as f:
        f["a/b/volume"], f["gain"], f["title"] = volume, 2, "a scan"
        f["alias"], f["a/again"] = h5py.SoftLink("/a/b/volume"), f["a/b/volume"]
        f["a/b/volume"].attrs["element_size_um"] = np.float32([2, 0.1, 0.1])
    expect("only.h5", volume, "z(2µm)y(0.1µm)x(0.1µm)")
    expect("only.h5", volume[::-2, 3], "z(4µm)x(0.1µm)", index="::-2, 3", key="alias")
    with h5py.File("scales.h5", "w") as f:
        f["volume"], f["z"] = volume, np.arange(5) * 0.3
        f["z"].make_scale("z")
        f["volume"].dims[0].attach_scale(f["z"])
        f["volume"].dims[1].label, f["volume"].dims[2].label = "y", "x"
    expect("scales.h5", volume, "z(0.3)yx")
    for name in ("new.nxs", "unmarked.nxs", "old.nxs"):
        with h5py.File(name, "w") as f:
            entry, data = f.create_group("entry"), f.create_group("entry/plot")
            entry.attrs["NX_class"], data.attrs["NX_class"] = "NXentry", np.bytes_("NXdata")
            entry["instrument/dark"], entry["instrument/frames"] = volume[0], volume
            data["counts"], data["y"], data["x"] = entry["instrument/frames"], np.arange(8) * 2e-3, np.arange(10) * 0.5
            data["y"].attrs["units"], data["x"].attrs["units"] = "mm", "um"
            if name == "old.nxs":
                data["counts"].attrs.update(signal=1, axes="rotation_angle:y:x")
            else:
                data.attrs.update(signal="counts", axes=["rotation_angle", "y", "x"])
            if name == "new.nxs":
                f.attrs["default"], entry.attrs["default"] = "entry", "plot"
                f.copy(entry, "another")
        expect(name, volume, "ty(2um)x(0.5um)", parts=0)
    expect("new.nxs", volume, key="another", parts=0)
    with h5py.File("unmarked.nxs") as source, h5py.File("two entries.nxs", "w") as f:
        f.copy(source["entry"], "first")
        f.copy(source["entry"], "second")
    refuse("two entries.nxs", "/first/instrument/dark (uint16 8×9)")


def hdf5_sources():
    Path("scan").mkdir()
    layout = h5py.VirtualLayout(volume.shape, volume.dtype)
    for i, frame in enumerate(volume):
        with h5py.File(f"scan/frame{i}.h5", "w") as f:
            f.create_dataset("data", data=frame, compression="lzf")
        layout[i] = h5py.VirtualSource(f"frame{i}.h5", "data", frame.shape)
    with h5py.File("scan/master.h5", "w") as f:
        f.create_virtual_dataset("virtual", layout)
        f["linked"], f["group"] = h5py.ExternalLink("frame2.h5", "data"), h5py.ExternalLink("frame3.h5", "/")
        f.create_dataset("raw", volume.shape, volume.dtype, external=[("frames.bin", 4, volume.nbytes)])
        f.create_dataset("outside", (4,), "u1", external=[("../cases.json", 0, 4)])
        rows = h5py.VirtualLayout((2, 9), volume.dtype)
        rows[:] = h5py.VirtualSource("frame2.h5", "data", (8, 9))[6:]
        f.create_virtual_dataset("rows", rows)
        space = h5py.h5s.create_simple((0, 8, 9), (h5py.h5s.UNLIMITED, 8, 9))
        space.select_hyperslab((0, 0, 0), (h5py.h5s.UNLIMITED, 1, 1), block=(1, 8, 9))
        creation = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        creation.set_virtual(space, b"frame%b.h5", b"data", h5py.h5s.create_simple((8, 9)))
        h5py.h5d.create(f.id, b"numbered", h5py.h5t.STD_U16LE, space, dcpl=creation)
    Path("scan/frames.bin").write_bytes(b"head" + volume.tobytes())
    expect("scan/master.h5", volume, key="virtual", files=6)
    expect("scan/master.h5", volume, key="numbered", files=6)
    expect("scan/master.h5", volume[2, 6:], key="rows", files=2)
    expect("scan/master.h5", volume[2], key="linked", files=2)
    expect("scan/master.h5", volume[3], key="group", files=2)
    expect("scan/master.h5", volume, key="raw", files=2)
    refuse("scan/master.h5", "outside its own folder", key="outside")
    shutil.copytree("scan", "missing")
    os.remove("missing/frame2.h5")
    cut("missing/frames.bin", 0.9)
    for key in ("virtual", "numbered", "linked"):
        refuse("missing/master.h5", "frame2.h5", key=key)
    refuse("missing/master.h5", "missing or cut short", key="raw")
    shutil.copytree("scan", "short")
    with h5py.File("short/frame2.h5", "w") as f:
        f["data"] = volume[2, :7]
    refuse("short/master.h5", "it is only [7 9]", key="virtual")
    refuse("short/master.h5", "it is only [7 9]", key="rows")


def zarr_stores():
    root = zarr.open_group("all.zarr", "w")
    for i, dtype in enumerate(DTYPES):
        data = noise(np.dtype(dtype).newbyteorder("<>"[i % 2]), 5, 9, 7)
        fill = {"f": [np.nan, 0.1][i % 2], "c": 1 - 2j, "i": -3}.get(data.dtype.kind, 1)
        settings = {"order": "CCF"[i % 3], "dimension_separator": "./"[i % 4 == 0], "fill_value": fill, "dtype": data.dtype}
        root.create(dtype, shape=data.shape, chunks=(2, 4, 7), compressor=[None, numcodecs.Zlib()][i % 5 > 1], **settings)[:4] = data[:4]
        expect("all.zarr", root[dtype][:], key=dtype)
    codecs = [numcodecs.Zstd(), numcodecs.GZip(), numcodecs.LZ4(), numcodecs.BZ2(), numcodecs.LZMA(preset=0)]
    codecs += [numcodecs.Blosc(name, 9, shuffle) for name in numcodecs.blosc.list_compressors() for shuffle in range(3)]
    for i, codec in enumerate(codecs):
        data = ramps(["u2", "f4", "f8", "u1", "c16"][i % 5], 3, 130, 257)
        root.array(f"codec/{i}", data, chunks=(2, 129 - i % 2, 200), compressor=codec, filters=[numcodecs.Shuffle(2)] if i == 0 else None)
        expect(f"all.zarr/codec/{i}", data, parts=1)
    for shuffle in range(3):
        data = np.tile(noise("uint32", 3001), 100)
        root.array(f"blocks{shuffle}", data, chunks=False, compressor=numcodecs.Blosc("blosclz", 9, shuffle, 65536))
        expect("all.zarr", data, key=f"blocks{shuffle}", parts=0)
    root.array("named", volume, chunks=(1, 8, 9)).attrs.update(_ARRAY_DIMENSIONS=["time", "y", "x"], gain=float("nan"))
    expect("all.zarr", volume[1:3], "tyx", key="/named/", index="1:3", files=5)
    root.array("delta", volume, filters=[numcodecs.Delta("u2")])
    root.array("text", ["a"])
    root.array("emptied", volume)
    Path("all.zarr/emptied/0.0.0").write_bytes(b"")
    root.zeros("false", shape=(60000, 60000), chunks=False, dtype="u1", compressor=numcodecs.Zlib())
    Path("all.zarr/false/0.0").write_bytes(numcodecs.Zlib().encode(bytes(100)))
    refuse("all.zarr", "cut short", key="false")
    root.zeros("huge", shape=(100000, 100000, 100), chunks=(1, 64, 64), dtype="u1")
    root.zeros("crumbs", shape=(100000, 100000), chunks=(1, 1), dtype="u1")
    expect("all.zarr", np.zeros(100, "u1"), key="huge", index="5, 5")
    for key, says in {"delta": 'codec "delta"', "text": "plain numbers", "emptied": "only 0 bytes", "huge": "with index", "crumbs": "chunks", "nme": "no array", "../types.h5": "no array"}.items():
        refuse("all.zarr", says, key=key)
    refuse("all.zarr", "set key to one of")
    refuse("all.zarr/named", "remove key", key="a")

    image = zarr.open_group("image.ome.zarr", "w")
    data = noise("uint8", 2, 4, 8, 10)
    image.array("0", data, dimension_separator="/")
    image.array("1", data[..., ::2, ::2])
    image.array("labels/cells/0", data[0])
    levels = [{"path": str(i), "coordinateTransformations": [{"type": "scale", "scale": [1, 1, 0.25 * (i + 1), 0.25 * (i + 1)]}]} for i in range(2)]
    axes = [{"name": "c", "type": "channel"}] + [{"name": name, "type": "space", "unit": "micrometer"} for name in "zyx"]
    image.attrs["multiscales"] = [{"version": "0.4", "axes": axes, "datasets": levels, "coordinateTransformations": [{"type": "scale", "scale": [1, 3, 1, 1]}]}]
    expect("image.ome.zarr", data, "cz(3micrometer)y(0.25micrometer)x(0.25micrometer)")
    expect("*.ome.zarr", data[..., ::2, ::2], "cz(3micrometer)y(0.5micrometer)x(0.5micrometer)", key="1")
    expect("image.ome.zarr", data[0], key="labels")


def ome_tiffs():
    data = noise("uint16", 2, 3, 4, 20, 18)
    sizes = {"PhysicalSizeX": 0.25, "PhysicalSizeY": 0.5, "PhysicalSizeZ": 800, "PhysicalSizeZUnit": "nm"}
    for axes in ("TZCYX", "CTZYX", "ZCTYX"):
        tifffile.imwrite(f"{axes}.ome.tif", data, photometric="minisblack", metadata={"axes": axes, **sizes}, tile=(16, 16), compression="lzma")
        expect(f"{axes}.ome.tif", tifffile.imread(f"{axes}.ome.tif"), axes.lower().replace("z", "z(0.8µm)").replace("yx", "y(0.5µm)x(0.25µm)"))
    expect("TZCYX.ome.tif", data.reshape(24, 20, 18), key="pages")
    tifffile.imwrite("four slices.tif", volume[:4], metadata=None)
    refuse("four slices.tif", '"none" for a stack')
    with tifffile.TiffWriter("series.ome.tif", bigtiff=True, byteorder=">") as writer:
        writer.write(volume, metadata={"axes": "ZYX", "Name": "stack"}, subifds=1)
        writer.write(volume[:, ::2, ::2], subfiletype=1)
        writer.write(photo, metadata={"Name": "overview"})
        writer.write(volume + 1, metadata={"axes": "TYX"})
    refuse("series.ome.tif", '0 ("stack", uint16 5×8×9), 1 ("overview", uint8 61×87×3), 2 ')
    expect("series.ome.tif", volume, "zyx", key="stack")
    expect("series.ome.tif", np.moveaxis(photo, -1, 0), "cyx", key="1", color="rgb")
    expect("series.ome.tif", volume + 1, "tyx", key="2")

    def document(images, uuid=""):
        return f'<?xml version="1.0" encoding="UTF-8"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="urn:uuid:{uuid}">{images}</OME>'

    def image(channels, slices=5):
        runs = "".join(f'<TiffData FirstC="{i}" IFD="0" PlaneCount="5"><UUID FileName="c{c}.ome.tif">urn:uuid:{c}</UUID></TiffData>' for i, c in enumerate(channels))
        return f'<Image ID="Image:0"><Pixels ID="Pixels:0" DimensionOrder="XYZCT" Type="uint16" SizeX="9" SizeY="8" SizeZ="{slices}" SizeC="{len(channels)}" SizeT="1">{runs}</Pixels></Image>'

    def write_set(folder, describe):
        Path(folder).mkdir()
        for c in range(2):
            tifffile.imwrite(f"{folder}/c{c}.ome.tif", volume + c, description=describe(c), metadata=None, byteorder="<>"[c])

    write_set("set", lambda c: document(image([0, 1]), c))
    both = np.stack([volume, volume + 1])
    assert np.array_equal(tifffile.imread("set/c0.ome.tif"), both)
    expect("set/c1.ome.tif", both, "czyx", files=2)
    expect("set/*.tif", both, files=2, parts=0)
    expect("set/*.tif", both, files=2, parts=0, stack=True)
    write_set("companion", lambda c: document('<BinaryOnly MetadataFile="all.companion.ome" UUID="urn:uuid:9"/>', c))
    Path("companion/all.companion.ome").write_text(document(image([0, 1]), 9))
    expect("companion/c0.ome.tif", both, "czyx", files=3)
    write_set("positions", lambda c: document(image([0]) + image([1]), c))
    expect("positions/c1.ome.tif", volume + 1, "zyx", files=1)
    expect("positions/c1.ome.tif", volume, "zyx", files=2, key="0")
    write_set("stopped", lambda c: document(image([0, 1], 6), c))
    refuse("stopped/c0.ome.tif", "promises 12 planes and 10 are there")
    shutil.copy("set/c0.ome.tif", "alone.tif")
    refuse("alone.tif", '"c1.ome.tif"')
    expect("alone.tif", volume, key="pages")
    tifffile.imwrite("renamed.tif", volume, description=document(image([7])), metadata=None)
    expect("renamed.tif", volume, "zyx", files=1)
    tifffile.imwrite("cropped.tif", volume[:, :5], description=document(image([7])), metadata=None)
    expect("cropped.tif", volume[:, :5], "?yx")


def write_pages(name, pages, data):
    """A TIFF with the data at offset 8. Each page gives its tags' types and bytes, or just numbers."""
    out, link = bytearray(b"II*\0\0\0\0\0" + data), 4
    for tags in pages:
        entries = b""
        for tag, value in sorted(tags.items()):
            kind, count, raw = value if isinstance(value, tuple) else (4, np.size(value), np.uint32(value).tobytes())
            if len(raw) > 4:
                raw, out = struct.pack("<I", len(out)), out + raw
            entries += struct.pack("<HHI4s", tag, kind, count, raw)
        out[link : link + 4] = struct.pack("<I", len(out))
        out += struct.pack("<H", len(tags)) + entries + bytes(4)
        link = len(out) - 4
    Path(name).write_bytes(out)


def microscope_tiffs():
    data = noise("uint16", 2, 4, 3, 8, 9)
    info = struct.pack("<10i3d", 0x400494C, 512, 9, 8, 4, 3, 2, 2, 1, 1, 2e-7, 2e-7, 1.5e-6).ljust(88, b"\0") + struct.pack("<H", 6)
    pages = []
    for i in range(8):
        offsets = [8 + (3 * i + c) * 144 for c in range(3)]
        pages.append({254: 0, 256: 9, 257: 8, 258: [16] * 3, 262: 2, 273: offsets, 277: 3, 279: [144] * 3, 284: 2})
        pages.append({254: 1, 256: 1, 257: 1, 258: [8] * 3, 262: 2, 273: [8] * 3, 277: 3, 279: [1] * 3, 284: 2})
    pages[0][34412] = (1, 512, info.ljust(512, b"\0"))
    write_pages("three.lsm", pages, data.tobytes())
    expect("three.lsm", tifffile.imread("three.lsm"), "tz(1.5µm)cy(0.2µm)x(0.2µm)")
    expect("three.lsm", data, color="rgb")

    calibration = struct.pack("<5I", 1, 4, 1, 2, 3) + b"um\0\0"
    settings = (4, 4, struct.pack("<8I", 3, 1, 4, 728, 5, 736, 6, 744))
    for name, depth, axes in (("slices.stk", 3, "z(1.5um)y(0.5um)x(0.25um)"), ("frames.stk", 0, "ty(0.5um)x(0.25um)")):
        planes = (5, 5, b"".join(struct.pack("<6I", depth, 2, 2459000, i, 2459000, 0) for i in range(5)))
        write_pages(name, [{256: 9, 257: 8, 258: 16, 262: 1, 273: 8, 279: 144, 33628: settings, 33629: planes}], volume.tobytes() + calibration)
        expect(name, tifffile.imread(name), axes)
    write_pages("cut.stk", [{256: 9, 257: 8, 258: 16, 262: 1, 273: 8, 279: 144, 33629: planes}], volume[0].tobytes())
    refuse("cut.stk", "promises 5 pages")


def other_tiffs():
    for bits in (2, 4, 6, 10, 14, 20):
        data = noise("uint32", 5, 7) >> (32 - bits)
        packed = np.packbits((data[..., None] >> np.arange(bits)[::-1] & 1).reshape(5, -1).astype("u1"), axis=1)
        write_pages(f"{bits} bits.tif", [{256: 7, 257: 5, 258: bits, 262: 1, 273: 8}], packed.tobytes())
        expect(f"{bits} bits.tif", data.astype(np.min_scalar_type(2**bits - 1)))
    data = noise("int32", 5, 7) >> 8
    write_pages("24 bits.tif", [{256: 7, 257: 5, 258: 24, 262: 1, 273: 8, 339: 2}], data.view("u1").reshape(-1, 4)[:, :3].tobytes())
    expect("24 bits.tif", data)
    tile = noise("int16", 16, 16)
    for name, extra in (("sparse.tif", []), ("no data.tif", [(42113, "s", 0, "-99")])):
        tifffile.imwrite(name, iter([tile, None, None, tile]), shape=(30, 30), dtype="i2", tile=(16, 16), compression="zlib", extratags=extra)
        expect(name, tifffile.imread(name))

    bands = noise("uint8", 8, 9, 2)
    tifffile.imwrite("two bands.tif", bands, photometric="minisblack", planarconfig="contig", metadata=None)
    expect("two bands.tif", bands, "yxc")
    bands = noise("uint16", 8, 9, 4)
    tifffile.imwrite("infrared.tif", bands, photometric="rgb", extrasamples=["unspecified"])
    refuse("infrared.tif", "more bands than red, green and blue")
    expect("infrared.tif", bands, "yxc", color="none")
    expect("infrared.tif", np.moveaxis(bands, -1, 0)[:3], color="rgb")

    with tifffile.TiffWriter("two.tif") as writer:
        writer.write(volume, metadata={"axes": "ZYX"})
        writer.write(volume[:2], metadata={"name": "dark"})
    refuse("two.tif", "it holds 2 arrays")
    expect("two.tif", volume, "zyx", key="0")
    expect("two.tif", volume[:2], key="dark")
    for plane in volume:
        tifffile.imwrite("appended.tif", plane, append=True)
    expect("appended.tif", volume)
    with tifffile.TiffWriter("hanging.tif") as writer:
        writer.write(volume[0], subifds=1, metadata=None)
        writer.write(volume[1], metadata=None)
    expect("hanging.tif", volume[:2])
    tifffile.imwrite("large strips.tif", data := ramps(">u2", 3, 700, 900), photometric="minisblack", resolution=(4e4, 2e4), resolutionunit=3)
    expect("large strips.tif", data, parts=6)

    rgb, mask = Image.fromarray(photo), Image.fromarray(photo[..., 0] > 150)
    for name, image, settings in (
        ("g3", mask, {"compression": "group3"}),
        ("g4", mask, {"compression": "group4"}),
        ("reversed", mask, {"compression": "group4", "tiffinfo": {266: 2}}),
        ("zstd", rgb.convert("L"), {"compression": "zstd"}),
        ("lzma", rgb.convert("L"), {"compression": "lzma"}),
        ("jpeg", rgb.convert("L"), {"compression": "jpeg"}),
    ):
        image.save(f"{name}.tif", **settings)
        expect(f"{name}.tif", Image.open(f"{name}.tif"), tolerance=int(name == "jpeg"))
    for mode in ("RGB", "YCbCr"):
        rgb.convert(mode).save(f"{mode}.tif", compression="jpeg")
        expect(f"{mode}.tif", np.moveaxis(np.asarray(Image.open(f"{mode}.tif").convert("RGB")), -1, 0), tolerance=4, color="rgb")
    mask.save("g3 2d.tif", compression="group3", tiffinfo={292: 1})
    refuse("g3 2d.tif", "two-dimensional")
    mask.save("rle.tif", compression="tiff_ccitt")
    refuse("rle.tif", "CCITT run-length")


def other_files():
    rgb = Image.fromarray(photo)
    for name, settings in (("palette.png", {}), ("palette.tif", {}), ("small palette.png", {"bits": 4})):
        rgb.quantize(11).save(name, **settings)
        expect(name, Image.open(name), color="index")
        expect(name, np.moveaxis(np.asarray(Image.open(name).convert("RGB")), -1, 0), color="rgb")
    rgb.save("rgb.png")
    rgb.convert("L").save("grey.png")
    expect("rgb.png", rgb.convert("L"), color="grey")
    expect("grey.png", rgb.convert("L"), color="index")
    refuse("rgb.png", "no palette", color="index")
    refuse("rgb.png", "keep its height and width", index="..., 0")
    refuse("rgb.png", "out of range", index="61")
    grey = [rgb.convert("L"), rgb.convert("L").rotate(90)]
    grey[0].save("animated.png", save_all=True, append_images=grey[1:])
    refuse("animated.png", "2 frames")
    grey[0].save("stereo.mpo", save_all=True, append_images=grey[1:])
    refuse("stereo.mpo", "it holds 2 arrays")
    with Image.open("stereo.mpo") as pair:
        pair.seek(1)
        expect("stereo.mpo", pair, tolerance=1, key="1")
    grey[0].save("thumbnail.jpg", format="MPO", save_all=True, append_images=[grey[0].resize((8, 8))])
    expect("thumbnail.jpg", Image.open("thumbnail.jpg"), tolerance=1)

    data = ramps(">f4", 6, 300, 500)
    for name, array in (("c.npy", data), ("fortran.npy", np.asfortranarray(data))):
        np.save(name, array)
        expect(name, data, parts=8)
    np.savez("plain.npz", data)
    np.savez_compressed("compressed.npz", np.asfortranarray(data))
    expect("plain.npz", data)
    expect("compressed.npz", data)
    Path("raw.bin").write_bytes(b"abc" + data.tobytes())
    expect("raw.bin", data, shape=data.shape, dtype="float32", byte_order="big", offset=3)
    with open("twice.npy", "wb") as file:
        np.save(file, volume)
        np.save(file, volume[0])
    refuse("twice.npy", "0 (uint16 5×8×9), 1 (uint16 8×9)")
    expect("twice.npy", volume[0], key="1")
    expect("c.npy", data[None, 2, ..., None], index="None, 2, ..., None")


for write in (hdf5_arrays, hdf5_meaning, hdf5_sources, zarr_stores, ome_tiffs, microscope_tiffs, other_tiffs, other_files):
    write()
finish()
