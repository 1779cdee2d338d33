"""Writes the makers' formats from their published layouts, for variants of which there is no real file.

Each takes an array of T, C, Z, Y, X, or a list of them for several series, and gives the file's bytes.
"""

import gzip
import io
import itertools
import json
import struct
import zlib

import h5py
import imagecodecs
import numpy as np
import tifffile


def sample(shape=(3, 2, 4, 6, 7), dtype="u2", seed=0):
    return np.random.default_rng(seed).integers(1, 100 if np.dtype(dtype).itemsize == 1 else 4000, shape).astype(dtype)


def _lite(name, value):
    """An item of Nikon's lite variant."""
    kinds = {bool: 1, int: 2, float: 6, str: 8, bytes: 9, dict: 11, list: 11}
    head = bytes([kinds[type(value)], len(name) + 1]) + (name + "\0").encode("utf-16le")
    if isinstance(value, dict | list):
        items = list(value.items()) if isinstance(value, dict) else [("", member) for member in value]
        body = b"".join(_lite(*item) for item in items)
        return head + struct.pack("<IQ", len(items), len(head) + 12 + len(body)) + body + bytes(8 * len(items))
    if isinstance(value, str):
        return head + (value + "\0").encode("utf-16le")
    if isinstance(value, bytes):
        return head + struct.pack("<Q", len(value)) + value
    return head + struct.pack({bool: "<?", int: "<i", float: "<d"}[type(value)], value)


def _variant(name, value):
    """The same as the XML of version 2."""
    if isinstance(value, bytes):
        value = [bool(flag) for flag in value]
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else [(f"_{i:02}", member) for i, member in enumerate(value)]
        return f'<{name} runtype="CLxListVariant">{"".join(_variant(*item) for item in items)}</{name}>'
    kind = {bool: "bool", int: "lx_int32", float: "double", str: "CLxStringW"}[type(value)]
    return f'<{name} runtype="{kind}" value="{str(value).lower() if kind == "bool" else value}"/>'


def nd2(series, packed=False, version=3, rgb=False, frames=None, mapped=True, modality=0x401):
    """Time outermost, then positions, of which one more is listed but switched off, then Z."""
    times, channels, depth, height, width = series[0].shape
    stride = -(-width * channels * series[0].itemsize // 4) * 4
    loop = {"eType": 4, "uLoopPars": {"uiCount": depth, "dZStep": -0.25, "dZLow": 0.0, "dZHigh": 1.0, "iType": 3}}
    points = [{"dPosName": f"well {i}", "dPosX": 0.0, "dPosY": 0.0, "dPosZ": 0.0} for i in range(len(series) + 1)]
    valid = bytes([0] + [1] * len(series))
    loop = {
        "eType": 2,
        "uLoopPars": {"uiCount": len(points), "Points": points},
        "pItemValid": valid,
        "ppNextLevelEx": [loop],
    }
    loop = {"eType": 1, "uLoopPars": {"uiCount": times, "dPeriod": 1500.0}, "ppNextLevelEx": [loop]}
    planes = {
        f"a{c}": {
            "sDescription": f"dye {c}",
            "uiColor": 0xFF << 8 * c % 24,
            "uiCompCount": 3 if rgb else 1,
            "uiModalityMask": modality,
        }
        for c in range(1 if rgb else channels)
    }
    picture = {"dCalibration": 0.11, "bCalibrated": True, "wsObjectiveName": "Apo 60x WI", "dObjectiveNA": 1.27}
    picture["dRefractIndex1"] = 1.0
    picture["sPicturePlanes"] = {"uiCount": len(planes), "sPlaneNew" if version == 3 else "sPlane": planes}
    order = list(itertools.product(range(times), series, range(depth)))[:frames]
    attributes = {
        "uiWidth": width,
        "uiHeight": height,
        "uiWidthBytes": stride,
        "uiComp": channels,
        "uiSequenceCount": len(order),
    }
    attributes |= {"uiBpcInMemory": 8 * series[0].itemsize, "uiBpcSignificant": 8, "eCompression": 0 if packed else 2}

    def metadata(name, root, value):
        if version == 2:
            return name.replace("LV", ""), f"<variant>{_variant('no_name', value)}</variant>".encode()
        return name, b"L" + bytes(11) + zlib.compress(_lite(root, value)) if packed else _lite(root, value)

    chunks = [
        metadata("ImageMetadataLV", "SLxExperiment", loop),
        metadata("ImageMetadataSeqLV|0", "SLxPictureMetadata", picture),
    ]
    for number, (t, data, z) in enumerate(order):
        rows = np.moveaxis(data[t, :: -1 if rgb else 1, z], 0, -1)
        frame = b"".join(row.tobytes().ljust(stride, b"\xff") for row in rows)
        chunks.append((f"ImageDataSeq|{number}", bytes(8) + (zlib.compress(frame) if packed else frame)))
    chunks.append(metadata("ImageAttributesLV", "SLxImageAttributes", attributes))

    def chunk(name, data):
        return struct.pack("<IIQ", 0x0ABECEDA, len(name) + 1, len(data)) + name.encode() + b"!" + data

    file, entries = chunk("ND2 FILE SIGNATURE CHUNK NAME01", f"Ver{version}.0".encode().ljust(64, b"\0")), b""
    for name, data in chunks:
        entries += name.encode() + b"!" + struct.pack("<QQ", len(file), len(data))
        file += chunk(name, data)
    entries += b"ND2 CHUNK MAP SIGNATURE 0000001!" + struct.pack("<Q", len(file))
    return file + chunk("ND2 FILEMAP SIGNATURE NAME 0001", entries) if mapped else file


CZI_XML = """<ImageDocument><Metadata><Information><Image><ObjectiveSettings><ObjectiveRef Id="O"/></ObjectiveSettings>
<Dimensions><Channels><Channel Name="a &amp; b"><EmissionWavelength>520</EmissionWavelength><Color>#FF00FF00</Color>
<AcquisitionMode>LaserScanningConfocalMicroscopy</AcquisitionMode><PinholeSizeAiry>1.2</PinholeSizeAiry></Channel>
</Channels></Dimensions></Image>
<Instrument><Objectives><Objective Id="O" Name="63x/1.40 Oil"/></Objectives></Instrument>
</Information><Scaling><Items><Distance Id="X"><Value>1.1e-7</Value></Distance><Distance Id="Y"><Value>1.1e-7</Value>
</Distance><Distance Id="Z"><Value>2.5e-7</Value></Distance></Items></Scaling></Metadata></ImageDocument>"""


def czi(series, compression=0, mosaic=False, rgb=False, listed=True, xml=CZI_XML, kind_of_series="S"):
    """A mosaic has two tiles that overlap, of which the upper one is right, and a level of a pyramid."""

    def segment(kind, data):
        data = data.ljust(-(-len(data) // 32) * 32, b"\0")
        return kind.ljust(16, b"\0") + struct.pack("<qq", len(data), len(data)) + data

    def encoded(pixels):
        raw = pixels.tobytes()
        if compression == 6:
            apart = pixels.itemsize == 2
            return (b"\3\1\1" if apart else b"\1") + imagecodecs.zstd_encode(raw[::2] + raw[1::2] if apart else raw)
        return imagecodecs.zstd_encode(raw) if compression else raw

    body, entries = segment(b"ZISRAWMETADATA", struct.pack("<i252x", len(xml)) + xml.encode()), []
    for s, data in enumerate(series):
        kind = {"uint8": 0, "uint16": 1, "float32": 2}[data.dtype.name] + 3 * rgb
        for t, c, z in np.ndindex(data.shape[0], 1 if rgb else data.shape[1], data.shape[2]):
            plane = np.moveaxis(data[t, ::-1, z], 0, -1) if rgb else data[t, c, z]
            under = plane[:, :5].copy()
            under[:, 3:] = 0
            tiles = (
                [(1, 3, 1, plane[:, 3:]), (0, 0, 1, under), (0, 0, 2, plane[::2, ::2])]
                if mosaic
                else [(0, 0, 1, plane)]
            )
            for m, left, step, pixels in tiles:
                axes = [
                    ("X", 100 * s * (kind_of_series == "S") + left - 40, pixels.shape[1]),
                    ("Y", -9, pixels.shape[0]),
                ]
                axes += [("Z", z + 2, 1), ("C", c, 1), ("T", t, 1), (kind_of_series, s, 1), ("M", m, 1)]
                entry = struct.pack("<2siqiiB5xi", b"DV", kind, 544 + len(body), 0, compression, step - 1, len(axes))
                for name, start, size in axes:
                    entry += struct.pack("<4siifi", name.encode(), start, size * (step if name in "XY" else 1), 0, size)
                entries.append(entry)
                packed = encoded(pixels)
                body += segment(
                    b"ZISRAWSUBBLOCK", (struct.pack("<iiq", 0, 0, len(packed)) + entry).ljust(256, b"\0") + packed
                )
    head = struct.pack("<ii8x32xiqqiq", 1, 0, 0, (544 + len(body)) * listed, 544, not listed, 0).ljust(512, b"\0")
    directory = segment(b"ZISRAWDIRECTORY", struct.pack("<i124x", len(entries)) + b"".join(reversed(entries)))
    return segment(b"ZISRAWFILE", head) + body + directory * listed


LAS_X = """<Attachment Name="HardwareSetting"><ATLCameraSettingDefinition NumericalAperture="1.3" Immersion="OIL">
<WideFieldChannelConfigurator><WideFieldChannelInfo FluoCubeName="DAPI" EmissionWavelength="460"/>
<WideFieldChannelInfo UserDefName="GFP" EmissionWavelength="525"/></WideFieldChannelConfigurator>
</ATLCameraSettingDefinition></Attachment>"""
LAS_AF = """<Attachment Name="HardwareSettingList"><HardwareSetting><ScannerSetting>
<ScannerSettingRecord Identifier="dblPinhole" Variant="9.5e-005"/></ScannerSetting><FilterSetting>
<FilterSettingRecord Attribute="Objective" Variant="HCX PL APO 63.0x1.40 OIL"/>
</FilterSetting></HardwareSetting></Attachment>"""


def lif(tiles, order="TSZCYX", version=2, hardware=LAS_X):
    """One image in a folder, whose tiles are the series. `order` has the slowest axis first."""
    data = np.stack(tiles).transpose(["STCZYX".index(axis) for axis in order]).copy()
    size, stride = dict(zip(order, data.shape, strict=True)), dict(zip(order, data.strides, strict=True))
    channels = "".join(
        f'<ChannelDescription DataType="{int(data.dtype.kind == "f")}" ChannelTag="0" Resolution="{8 * data.itemsize}" '
        f'LUTName="{["Blue", "Green"][c % 2]}" BytesInc="{c * stride["C"]}" BitInc="0" Min="0" Max="1" Unit="" '
        'NameOfMeasuredQuantity="" IsLUTInverted="0"/>'
        for c in range(size["C"])
    )
    dimensions = "".join(
        f'<DimensionDescription DimID="{number}" NumberOfElements="{size[axis]}" Origin="0" BitInc="0" '
        f'Length="{step * (size[axis] - 1)}" Unit="{unit}" BytesInc="{stride[axis]}"/>'
        for axis, number, step, unit in zip(
            "XYZTS", (1, 2, 3, 4, 10), (1.1e-7, 1.1e-7, -2.5e-7, 1.5, 0), "mmms ", strict=True
        )
    )
    image = f"<ImageDescription><Channels>{channels}</Channels><Dimensions>{dimensions}</Dimensions></ImageDescription>"
    xml = f"<Data><Image>{image}{hardware if version == 2 else LAS_AF}</Image></Data>"
    xml += f'<Memory Size="{data.nbytes}" MemoryBlockID="B2"/>'
    for name in ("cell", "day 1"):
        xml = f'<Children><Element Name="{name}">{xml}</Element></Children>'
    xml = (
        f'<LMSDataContainerHeader Version="{version}"><Element Name="project">{xml}</Element></LMSDataContainerHeader>'
    )

    def block(name, payload):
        head = struct.pack("<cQcI" if version == 2 else "<cIcI", b"*", len(payload), b"*", 2) + name.encode("utf-16le")
        return struct.pack("<II", 0x70, len(head)) + head + payload

    head = struct.pack("<IIcI", 0x70, 5 + 2 * len(xml), b"*", len(xml)) + xml.encode("utf-16le")
    return head + block("B1", b"other") + block("B2", data.tobytes())


def deltavision(data, sequence=0, endian="<"):
    times, channels, _, height, width = data.shape
    sections = data.transpose(["TCZYX".index(axis) for axis in ["CTZYX", "TZCYX", "TCZYX"][sequence]])
    count = data.size // (height * width)
    head = bytearray(1024)
    struct.pack_into(endian + "4i", head, 0, width, height, count, {"uint16": 6, "float32": 2}[data.dtype.name])
    struct.pack_into(endian + "3i3f", head, 28, 1, 1, 1, 0.11, 0.11, 0.25)
    struct.pack_into(endian + "ih", head, 92, 160 * count, -16224)
    for offset, values in {128: (8, 32), 162: (10612,), 180: (times, sequence), 196: (channels, 525, 632)}.items():
        struct.pack_into(f"{endian}{len(values)}h", head, offset, *values)
    extended = np.zeros((count, 40), endian + "f4")
    extended[:, 8 + 10] = 488
    return bytes(head) + extended.tobytes() + sections.astype(data.dtype.newbyteorder(endian)).tobytes()


def ics(data, order="TCZYX", zipped=False, endian="<"):
    """Version 2, with the parameters that Huygens has."""
    stored = data.transpose(["TCZYX".index(axis) for axis in order]).astype(data.dtype.newbyteorder(endian))
    axes = {
        "X": ("x", 110, "nm"),
        "Y": ("y", 0.11, "micrometers"),
        "Z": ("z", 0.25, "um"),
        "C": ("ch", 1, "undefined"),
        "T": ("t", 1.5, "s"),
    }
    names, scales, units = zip(*[axes[axis] for axis in reversed(order)], strict=True)
    lines = [
        ("ics_version", "2.0"),
        ("layout", "order", "bits", *names),
        ("layout", "sizes", 8 * data.itemsize, *stored.shape[::-1]),
        ("representation", "format", "real" if data.dtype.kind == "f" else "integer"),
        ("representation", "sign", "unsigned" if data.dtype.kind == "u" else "signed"),
        ("representation", "compression", "gzip" if zipped else "uncompressed"),
        ("representation", "byte_order", *range(1, data.itemsize + 1)[:: 1 if endian == "<" else -1]),
        ("parameter", "scale", 1, *scales),
        ("parameter", "units", "relative", *units),
        ("sensor", "type", "confocal"),
        ("sensor", "s_params", "NumAperture", 1.22),
        ("sensor", "s_params", "RefrInxMedium", 1.4),
        ("sensor", "s_params", "RefrInxLensMedium", 1.515),
        ("sensor", "s_states", "RefrInxLensMedium", "default"),
        ("sensor", "s_params", "LambdaEm", 500, 600),
        ("sensor", "s_params", "PinholeRadius", 0.25, 0.6),
        ("end", ""),
    ]
    header = "\t\n" + "".join("\t".join(map(str, line)) + "\n" for line in lines)
    return header.encode() + (gzip.compress(stored.tobytes()) if zipped else stored.tobytes())


def imaris(data, lz4=False, **options):
    """Padded to whole chunks, with text as arrays of single letters."""
    buffer, chunk = io.BytesIO(), (3, 4, 4)
    with h5py.File(buffer, "w") as file:

        def describe(path, **values):
            for key, value in values.items():
                file.require_group(path).attrs[key] = np.frombuffer(str(value).encode(), "S1")

        depth, height, width = data.shape[2:]
        for t, c in np.ndindex(data.shape[:2]):
            path = f"DataSet/ResolutionLevel 0/TimePoint {t}/Channel {c}"
            describe(path, ImageSizeX=width, ImageSizeY=height, ImageSizeZ=depth)
            describe(f"DataSetInfo/Channel {c}", Name=f"dye {c}", Color="1 0.5 0", LSMEmissionWavelength="500 - 550 nm")
            padded = np.pad(data[t, c], [(0, -size % step) for size, step in zip(data.shape[2:], chunk, strict=True)])
            if not lz4:
                file[path].create_dataset("Data", data=padded, **options)
                continue
            volume = file[path].create_dataset(
                "Data", padded.shape, padded.dtype, chunks=chunk, compression=32004, allow_unknown_filter=True
            )
            for part in volume.iter_chunks():
                volume.id.write_direct_chunk(
                    [axis.start for axis in part], imagecodecs.lz4h5_encode(padded[part].tobytes())
                )
        describe("DataSetInfo/Image", Unit="nm", ExtMin0=0, ExtMin1=-110, ExtMin2=0, NumericalAperture=1.3)
        describe("DataSetInfo/Image", ExtMax0=110 * width, ExtMax1=110 * (height - 1), ExtMax2=250 * depth)
    return buffer.getvalue()


def tiff(data, **options):
    buffer = io.BytesIO()
    tifffile.imwrite(buffer, data, **options)
    return buffer.getvalue()


def lsm(series, compression=None, bands=()):
    """Each page is followed by a thumbnail."""
    times, channels, depth, height, width = series[0].shape
    info = bytearray(464)
    struct.pack_into("<I7i", info, 0, 0x0400494C, len(info), width, height, depth, channels, times, 2)
    struct.pack_into("<3d", info, 40, 1.1e-7, 1.1e-7, 2.5e-7)
    struct.pack_into("<H", info, 88, 6)
    struct.pack_into("<i", info, 264, len(series))
    tags, buffer = [(34412, "B", len(info), bytes(info), True)], io.BytesIO()
    with tifffile.TiffWriter(buffer) as file:
        for data, t, z in itertools.product(series, range(times), range(depth)):
            file.write(
                data[t, :, z],
                photometric="minisblack",
                planarconfig="separate",
                compression=compression,
                metadata=None,
                extratags=tags,
            )
            file.write(np.zeros((2, 2, 3), "u1"), subfiletype=1, metadata=None)
            tags = []
    content = buffer.getvalue()
    if not bands:
        return content
    before = bytes(info)
    struct.pack_into("<I", info, 204, len(content))
    return content.replace(before, info) + struct.pack("<i", len(bands)) + (1e-9 * np.array(bands)).tobytes()


def stk(data):
    """Of one volume."""
    depth, height, width = data.shape[2:]
    table = 8 + data.nbytes
    values = table + 24 * depth
    tail = struct.pack("<6I", 1, 4, 2459809, 0, 0, 0) * depth + struct.pack("<III3sx", 11, 100, 3, b"um")
    tail += struct.pack("<8I", 3, 1, 4, values, 5, values, 6, values + 8)
    tags = [
        (256, 4, 1, width),
        (257, 4, 1, height),
        (258, 3, 1, 16),
        (259, 3, 1, 1),
        (262, 3, 1, 1),
        (273, 4, 1, 8),
        (278, 4, 1, height),
    ]
    tags += [(279, 4, 1, data.nbytes // depth), (33628, 4, 4, values + 16), (33629, 5, depth, table)]
    header = struct.pack("<H", len(tags)) + b"".join(struct.pack("<HHII", *tag) for tag in tags) + bytes(4)
    return b"II*\0" + struct.pack("<I", table + len(tail)) + data.tobytes() + tail + header


def micromanager(series, ndtiff=False):
    """A stack that was never closed, and so has no OME-XML. The planes lie as they arrived."""
    times, channels, depth, height, width = series[0].shape
    summary = json.dumps({"Frames": times, "Slices": depth, "z-step_um": -0.25, "ChNames": ["DAPI", "GFP"][:channels]})
    lead = struct.pack("<3I", 483729, 3, 0) if ndtiff else struct.pack("<6I", 54773648, 0, 483765892, 0, 99384722, 0)
    body = lead + struct.pack("<II", 2355492, len(summary)) + summary.encode()
    file = bytearray(b"II*\0" + struct.pack("<I", 8 + len(body)) + body)
    places = list(np.ndindex(times, len(series), depth, channels))
    for t, p, z, c in places:
        about = {"FrameIndex": t, "PositionIndex": p, "SliceIndex": z, "ChannelIndex": c}
        about = {"Axes": {"time": t, "position": p, "z": z - 1, "channel": "ZYXW"[c]}} if ndtiff else about
        text, pixels = json.dumps(about | {"PixelSizeUm": 0.11}).encode() + b"\0", series[p][t, c, z].tobytes()
        start = len(file) + 2 + 12 * 6 + 4
        tags = [(256, 4, 1, width), (257, 4, 1, height), (258, 3, 1, 16), (273, 4, 1, start), (279, 4, 1, len(pixels))]
        tags.append((51123, 2, len(text), start + len(pixels)))
        following = 0 if (t, p, z, c) == places[-1] else start + len(pixels) + len(text)
        file += (
            struct.pack("<H", 6) + b"".join(struct.pack("<HHII", *tag) for tag in tags) + struct.pack("<I", following)
        )
        file += pixels + text
    return bytes(file)


def scanimage(pages, **settings):
    """The keys of `settings` have _ for each dot."""
    header = "".join(f"SI.{key.replace('_', '.')} = {value}\n" for key, value in settings.items())
    return tiff(pages, software=header, metadata=None, photometric="minisblack")


def npy(data):
    buffer = io.BytesIO()
    np.save(buffer, data)
    return buffer.getvalue()


# What Fiji keeps of a file of two channels, in the keys of Bio-Formats.
FIJI_INFO = {
    "czi": """ SizeC = 2
Information|Image|Channel|AcquisitionMode #1 = LaserScanningConfocalMicroscopy
Information|Image|Channel|AcquisitionMode #2 = LaserScanningConfocalMicroscopy
Information|Image|Channel|EmissionWavelength #1 = 460
Information|Image|Channel|EmissionWavelength #2 = 515
Information|Image|RefractiveIndex = 1.333
Information|Instrument|Objective|LensNA = 1.2
""",
    "nd2": """ SizeC = 2
Modality #1 = Widefield Fluorescence, Laser Scan Confocal
Modality #2 = Widefield Fluorescence, Laser Scan Confocal
Name #1 = GFP
Name #2 = DAPI
Name #3 = GFP
Numerical Aperture = 1.2
Refractive Index = 1
wsObjectiveName = Plan Apo VC 60x WI
""",
    "lif": """ SizeC = 2
cell Image #0|ATLConfocalSettingDefinition #0|MultiBand #0|DyeName = Leica/DAPI
cell Image #0|ATLConfocalSettingDefinition #0|MultiBand #1|DyeName = Leica/EGFP
cell Image #0|ATLConfocalSettingDefinition #0|NumericalAperture = 1.2
cell Image #0|ATLConfocalSettingDefinition #0|RefractionIndex = 1.333
""",
    "oib": """ SizeC = 2
Image 0 : ObjectiveLens NAValue = 1.2
Image 0 : ObjectiveLens Name = UPLSAPO   60X W  NA:1.20
[Channel 1 Parameters] EmissionWavelength = 460
[Channel 2 Parameters] EmissionWavelength = 515
""",
}


def every_kind():
    """By the parser that they are for: small files that reach as much of it as can be."""
    one, two, colour = (
        sample((2, 2, 2, 5, 7)),
        [sample((2, 2, 2, 3, 7), seed=seed) for seed in (1, 2)],
        sample((1, 3, 1, 5, 7), "u1"),
    )
    ome = {"ome": True, "metadata": {"axes": "TCZYX", "PhysicalSizeX": 0.1, "Channel": {"Name": ["a", "b"]}}}
    imagej = {"imagej": True, "metadata": {"axes": "TZCYX", "Labels": list("ab") * 4, "Info": "parfocal = {}"}}
    return {
        "tiff": [
            tiff(one, **ome),
            tiff(one, **imagej),
            tiff(one, compression="lzw", predictor=True, bigtiff=True, byteorder=">", photometric="minisblack"),
            tiff(one[0, 0], compression="zlib", tile=(16, 16), metadata=None, photometric="minisblack"),
            tiff(one[0, 0], bitspersample=12, rowsperstrip=2, photometric="minisblack"),
            tiff(colour[0, :, 0].T, compression="packbits"),
            tiff(one, metadata={"axes": "TZYXC"}, photometric="minisblack"),
            tiff(sample((12, 2, 5))),
            scanimage(one.reshape(8, 5, 7), hChannels_channelSave="[1;2]", hStackManager_numSlices=2),
            tiff(one[0, 0], imagej=True, metadata={"Info": FIJI_INFO["czi"] + FIJI_INFO["oib"] + FIJI_INFO["nd2"]}),
            lsm(two),
            stk(one[:1, :1]),
            micromanager(two),
            micromanager(two, ndtiff=True),
        ],
        "nd2": [nd2(two), nd2(two, packed=True), nd2(two, version=2), nd2([colour], rgb=True, mapped=False)],
        "czi": [czi(two), czi([one], 6, mosaic=True), czi([colour], 5, rgb=True, listed=False)],
        "lif": [lif(two), lif(two, "STYZXC", version=1)],
        "mrc": [deltavision(one), deltavision(one, 1, ">"), deltavision(one)[:208] + b"MAP " + deltavision(one)[212:]],
        "ics": [ics(one), ics(one.astype("f4"), "TZYXC", zipped=True, endian=">")],
        "arrays": [npy(one), npy(np.asfortranarray(one.astype(">f2"))), imagecodecs.png_encode(one[0, 0, 0])],
    }
