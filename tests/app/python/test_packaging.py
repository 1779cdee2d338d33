"""What a package must carry."""

import subprocess
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[3] / "packaging/python"))
from parfocal_packaging.elf import Elf
from parfocal_packaging.toolchain import Toolchain

import parfocal

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="patchelf is for Linux")


def test_a_library_that_the_environment_lacks_stops_the_packaging(tmp_path):
    elf = Elf(Toolchain(Path(sys.prefix)))
    module = tmp_path / "module.so"
    elf.copy(Path(parfocal._core.__file__), module)
    carried = elf.closure([module], ["libz.so.1"])
    assert "libtiff.so.6" in carried and not {"libz.so.1", "libc.so.6"} & carried.keys()

    subprocess.run(["patchelf", "--add-needed", "libabsent.so.1", module], check=True)
    with pytest.raises(RuntimeError, match=r"module\.so needs libabsent\.so\.1"):
        elf.closure([module], [])
