"""Collects the licences of what is shipped, from the records of the conda environment."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path

# Compiled in, so no file tells of them.
_BUILT_IN = {"cli11", "eigen", "nanobind", "nlohmann_json", "opencl-headers"}


def collect(prefix: Path, files: Iterable[Path], folder: Path) -> None:
    """Makes a folder of texts for each package that one of `files` belongs to, and a list of them all."""
    wanted = {file.resolve().relative_to(prefix.resolve()).as_posix() for file in files}
    folder.mkdir(parents=True)
    lines = []
    for path in sorted((prefix / "conda-meta").glob("*.json")):
        package = json.loads(path.read_text(encoding="utf-8"))
        if package["name"] not in _BUILT_IN and wanted.isdisjoint(package["files"]):
            continue
        lines.append(f"{package['name']} {package['version']}: {package.get('license', 'see its folder')}\n")
        texts = Path(package.get("extracted_package_dir") or "", "info", "licenses")
        if texts.is_dir():
            shutil.copytree(texts, folder / package["name"])
    (folder / "README.txt").write_text(
        "Parfocal includes these packages from conda-forge.\n\n" + "".join(lines), encoding="utf-8"
    )
