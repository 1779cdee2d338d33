"""The build backend. It fetches a compiler and the libraries, builds, and has scikit-build-core pack the outcome.

`pip wheel . -C from-build=build` packs what `./dev build` has made instead.
"""

import importlib.machinery
import platform
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from scikit_build_core import build as scikit_build
from scikit_build_core.build import (
    build_editable,
    build_sdist,
    get_requires_for_build_editable,
    get_requires_for_build_sdist,
)

from parfocal_packaging import libraries, licences, toolchain

__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_editable",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_wheel",
]

Settings = dict[str, Any] | None


def get_requires_for_build_wheel(config_settings: Settings = None) -> list[str]:
    return [] if "from-build" in (config_settings or {}) else toolchain.requirements()


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: Settings = None) -> str:
    return scikit_build.prepare_metadata_for_build_wheel(metadata_directory, {"wheel.cmake": "false"})


def build_wheel(wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None) -> str:
    settings = dict(config_settings or {})
    with tempfile.TemporaryDirectory() as scratch:
        if "from-build" in settings:
            build = Path(settings.pop("from-build")).absolute()
            tools = toolchain.Toolchain.of_build(build)
        else:
            build, tools = Path(scratch, "build"), toolchain.Toolchain.fetch()
            options = ["-DPARFOCAL_TESTS=OFF", "-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_UNITY_BUILD_BATCH_SIZE=12"]
            tools.run("cmake", "--preset", "headless", "-B", build, *options)
            tools.run("cmake", "--build", build, "--target", "parfocal_python")
        package = _stage(tools, build, Path(scratch, "stage"))
        settings |= {"wheel.cmake": "false", "wheel.platlib": "true", "wheel.packages": str(package)}
        if sys.platform == "linux":
            # ICU, which HDF5 brings, needs the C++ runtime of GCC 12.
            python = f"cp{sys.version_info.major}{sys.version_info.minor}"
            settings["wheel.tags"] = f"{python}-{python}-manylinux_2_35_{platform.machine()}"
        return scikit_build.build_wheel(wheel_directory, settings)


def _stage(tools: toolchain.Toolchain, build: Path, stage: Path) -> Path:
    package = stage / "parfocal"
    shutil.copytree("app/python/parfocal", package, ignore=shutil.ignore_patterns("__pycache__"))
    scripts = set(package.iterdir())
    tools.run("cmake", "--install", build, "--component", "python", "--prefix", stage, "--strip")
    if not any((package / f"_core{suffix}").exists() for suffix in importlib.machinery.EXTENSION_SUFFIXES):
        raise RuntimeError(f"{build} was built for another Python than {sys.executable}. Use CPython 3.10 or later.")
    carried = libraries.carry(tools, sorted(set(package.iterdir()) - scripts), package / "libraries")
    licences.collect(tools.prefix, carried, package / "libraries" / "licences")
    return package
