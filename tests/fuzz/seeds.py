"""Writes the fuzzer's seeds into a folder for each parser: seeds.py FOLDER"""

import sys
import tempfile
from pathlib import Path

import tifffile
import zarr

sys.path.insert(0, str(Path(__file__).parents[1] / "app/python"))
import makers


def bundle(opened, write):
    """Several files as one input, as open_fuzzer.cpp takes them apart."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write(folder)
        files = [path for path in sorted(folder.rglob("*")) if path.is_file()]
        return b"\n==>".join(
            [b"SET " + opened, *(bytes(path.relative_to(folder)) + b"\n" + path.read_bytes() for path in files)]
        )


def store(folder, version, **options):
    group = zarr.create_group(folder, zarr_format=version)
    group.create_array("0", data=makers.sample((2, 3, 4)), chunks=(1, 3, 2), **options)
    axes = [{"name": axis, "type": "space", "unit": "micrometer"} for axis in "zyx"]
    level = {"path": "0", "coordinateTransformations": [{"type": "scale", "scale": [1, 2, 3]}]}
    group.attrs.update(
        {"multiscales": [{"axes": axes, "datasets": [level]}], "omero": {"channels": [{"color": "FF0000"}]}}
    )
    group.attrs["parfocal"] = {"names": [], "optics": [{"na": 1}], "record": {}}


def planes(folder):
    for name in ("a_c0_z1", "a_c0_z2", "a_c1_z1", "a_c1_z2"):
        tifffile.imwrite(folder / f"{name}.tif", makers.sample((2, 2)), metadata=None)


def companion(folder):
    blocks = "".join(f'<TiffData FirstZ="{z}"><UUID FileName="{z}.tif">u{z}</UUID></TiffData>' for z in (0, 1))
    (folder / "a.ome").write_text(
        f'<OME><Image><Pixels DimensionOrder="XYZCT" SizeZ="2">{blocks}</Pixels></Image></OME>'
    )
    for z in (0, 1):
        xml = f'<OME UUID="u{z}"><BinaryOnly MetadataFile="a.ome"/></OME>'
        tifffile.imwrite(folder / f"{z}.tif", makers.sample((2, 2)), description=xml, metadata=None)


seeds = makers.every_kind()
seeds["sets"] = [
    bundle(b".", lambda folder: store(folder, 2)),
    bundle(b".", lambda folder: store(folder, 3, shards=(2, 3, 4))),
    bundle(b".", planes),
    bundle(b"1.tif", companion),
]
for parser, files in seeds.items():
    Path(sys.argv[1], parser).mkdir(parents=True, exist_ok=True)
    for number, content in enumerate(files):
        Path(sys.argv[1], parser, f"seed-{number}").write_bytes(content)
