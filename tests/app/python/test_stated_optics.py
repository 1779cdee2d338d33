"""The optics are read wherever a file has them, and one message asks for the rest."""

import makers
import numpy as np
import pytest
import tifffile

import parfocal
import parfocal.dask

DATA = makers.sample((1, 2, 5, 6, 7))


def channels_of(path, *keys):
    return [tuple(channel.get(key) for key in keys) for channel in parfocal.info(path)["channels"]]


def ome(data, *channels):
    """Each of `channels` holds the attributes of one."""
    lens = '<Instrument><Objective LensNA="1.2" Immersion="Water"/></Instrument>'
    sizes = (
        f'SizeC="{len(channels)}" SizeZ="{data.shape[-3]}" PhysicalSizeX="0.1" PhysicalSizeY="0.1" PhysicalSizeZ="0.3"'
    )
    inside = "".join(f"<Channel {attributes}/>" for attributes in channels)
    xml = f'<OME>{lens}<Image><Pixels DimensionOrder="XYZCT" {sizes}>{inside}<TiffData/></Pixels></Image></OME>'
    return makers.tiff(data, description=xml, metadata=None, photometric="minisblack")


@pytest.mark.parametrize("maker", makers.FIJI_INFO)
def test_the_text_that_fiji_keeps(saved, maker):
    path = saved(makers.tiff(DATA[0].swapaxes(0, 1), imagej=True, metadata={"Info": makers.FIJI_INFO[maker]}))
    found = channels_of(path, "modality", "na", "immersion_index", "emission_nm")
    assert found == [("confocal", 1.2, 1.333, 460), ("confocal", 1.2, 1.333, 515)]


@pytest.mark.parametrize(("labels", "emission"), [([f"c:2/2 z:{z}/5" for z in range(5)], 515), (None, None)])
def test_a_channel_that_was_split_off_in_fiji_never_gets_the_wavelength_of_another(saved, labels, emission):
    metadata = {"Info": makers.FIJI_INFO["czi"], "axes": "ZYX"} | ({"Labels": labels} if labels else {})
    assert channels_of(saved(makers.tiff(DATA[0, 1], imagej=True, metadata=metadata)), "na", "emission_nm") == [
        (1.2, emission)
    ]


@pytest.mark.parametrize(
    ("name", "emission", "transmitted"),
    [
        ("EGFP-T1", 515, None),
        ("Alexa Fluor 647", 670, None),
        ("Cy5.5", 700, None),
        ("Conf561", 595, None),
        ("DAPI/FITC/TRITC", None, None),
        ("S phase marker", None, None),
        ("PMT 1", None, None),
        ("Golgi-RFP", 600, None),
        ("Texas Red", 615, None),
        ("anti-GFP Alexa 647", 670, None),
        ("GFP 647", None, None),
        ("Laser 488 DIC", None, True),
        ("DIC", None, True),
        ("T PMT-T2", None, True),
        ("TD 488", None, True),
    ],
)
def test_what_a_name_tells(saved, name, emission, transmitted):
    assert channels_of(saved(ome(DATA[0, 0], f'Name="{name}"')), "emission_nm", "transmitted") == [
        (emission, transmitted)
    ]


def test_a_stated_wavelength_wins_over_the_name_and_a_dye_over_bright_field(saved):
    path = saved(ome(DATA[0], 'Name="GFP" EmissionWavelength="540"', 'Name="mCherry" ContrastMethod="Brightfield"'))
    assert channels_of(path, "emission_nm", "transmitted") == [(540, None), (615, None)]


def test_the_bands_of_a_spectral_lsm(saved):
    path = saved(makers.lsm([DATA], bands=[(500, 510), (510, 520)]))
    assert np.allclose(channels_of(path, "emission_nm"), [[505], [515]])


@pytest.mark.parametrize("bit", [0x40, 0x80, 0x40000000])
def test_nikon_kinds_without_a_model_and_the_immersion_in_the_name_of_the_lens(saved, bit):
    assert channels_of(saved(makers.nd2([DATA], modality=0x401 | bit)), "modality", "immersion_index")[0] == (
        "other",
        1.333,
    )


def test_two_photons_in_each_format(saved):
    czi = makers.CZI_XML.replace("<Color>", "<IlluminationType>NonLinear</IlluminationType><Color>")
    lif = """<Attachment Name="HardwareSetting"><ATLConfocalSettingDefinition><AotfList><Aotf>
        <LaserLineSetting LaserLine="920" IntensityDev="20"/></Aotf></AotfList><DetectorList>
        <Detector IsActive="1" ScanType="RLD"/><Detector IsActive="1" ScanType="TLD"/></DetectorList>
        </ATLConfocalSettingDefinition></Attachment>"""
    for content in (
        ome(DATA[0, 0], 'IlluminationType="NonLinear"'),
        makers.czi([DATA], xml=czi),
        makers.lif([DATA], hardware=lif),
    ):
        assert channels_of(saved(content), "modality")[0] == ("two-photon",)
    assert channels_of(saved(content), "excitation_nm", "transmitted") == [(920, None), (920, True)]


@pytest.mark.parametrize(
    ("sensor", "modality"),
    [
        ("IncohWFMicr", "widefield"),
        ("IncohConfMicr", "confocal"),
        ("MPhotonConfMicr", "two-photon"),
        ("IncohNipkowDiskConfMicr", "spinning-disk"),
    ],
)
def test_the_sensor_types_of_huygens(saved, sensor, modality):
    lines = ["ics_version 2.0", "layout order bits x y z", "layout sizes 16 7 6 5", f"sensor type {sensor}", "end "]
    content = ("\t\n" + "\n".join(lines).replace(" ", "\t") + "\n").encode() + DATA[0, 0].tobytes()
    assert channels_of(saved(content), "modality") == [(modality,)]


def test_one_message_asks_for_all_that_is_missing_by_channel(cli, saved):
    path = saved(ome(makers.sample((3, 5, 6, 7)), 'Name="GFP"', 'Name="DIC"', 'Name="actin"'))
    error = str(cli("deconvolve", path, status=2)["error"])
    assert "of channel 3 (actin)" in error and "--emission-nm 515,?" in error and "--modality" in error


@pytest.mark.filterwarnings("ignore::parfocal.ParfocalWarning")
@pytest.mark.parametrize(
    "settings", [{}, {"chunking": "exact", "memory": "600K", "iterations": 3}, {"same_smoothing": True}]
)
def test_transmitted_light_is_passed_on_and_changes_no_other_channel(tmp_path, saved, noisy, psf, settings):
    data = noisy((2, 8, 40, 40)).astype("u2")
    path = saved(ome(data, 'IlluminationType="Transmitted"', 'Name="GFP"'))
    settings = settings | {"device": "cpu"}
    result = parfocal.deconvolve(path, psf, **settings)
    assert np.array_equal(result[0, 0], data[0])
    assert np.allclose(result[0, 1], parfocal.deconvolve(path, psf, channels=2, **settings)[0, 0], rtol=1e-3, atol=0.1)
    parfocal.dask.deconvolve(path, tmp_path / "out.zarr", psf, **settings).compute(scheduler="synchronous")
    assert np.array_equal(parfocal.read(tmp_path / "out.zarr")[0, 0], data[0])
    assert not np.array_equal(parfocal.deconvolve(path, psf, channels=1, **settings)[0, 0], data[0]), (
        "unless it is chosen alone"
    )


def test_a_step_that_imagej_may_have_left_out_is_asked_for(cli, tmp_path, noisy, psf):
    calibration = {"imagej": True, "resolution": (10, 10)}
    tifffile.imwrite(tmp_path / "a.tif", noisy((6, 20, 20)), metadata={"axes": "ZYX", "unit": "micron"}, **calibration)
    tifffile.imwrite(tmp_path / "p.tif", psf, metadata={"axes": "ZYX", "unit": "micron", "spacing": 0.5}, **calibration)
    words = ("deconvolve", "a.tif", "--psf", "p.tif", "--iterations", 2, "--device", "cpu")
    assert "--voxel-size 1,," in str(cli(*words, status=2)["error"])
    assert any("resampled" in step for step in cli(*words, "--voxel-size", "1,,")["psfs"][0]["steps"])
