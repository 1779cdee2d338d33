"""Collects the licences of what is shipped, from the records of the conda environment."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path

# Compiled in, so no file tells of them.
_BUILT_IN = {"cli11", "eigen", "nanobind", "nlohmann_json", "opencl-headers"}
# It has the texts of libfreetype6.
_BESIDE = {"libfreetype6": "freetype"}


def collect(prefix: Path, files: Iterable[Path], folder: Path) -> None:
    """Makes a folder of texts for each package that one of `files` belongs to, and a list of them all."""
    wanted = {file.resolve().relative_to(prefix.resolve()).as_posix() for file in files}
    folder.mkdir(parents=True)
    lines = []
    records = (json.loads(path.read_text(encoding="utf-8")) for path in sorted((prefix / "conda-meta").glob("*.json")))
    packages = {package["name"]: package for package in records}
    for package in packages.values():
        if package["name"] not in _BUILT_IN and wanted.isdisjoint(package["files"]):
            continue
        lines.append(f"{package['name']} {package['version']}: {package.get('license', 'see its folder')}\n")
        holder = packages.get(_BESIDE.get(package["name"], ""), package)
        installed = {(prefix / file).parent for file in package["files"] if file.startswith("share/licenses/")}
        for texts in filter(
            Path.is_dir, {Path(holder.get("extracted_package_dir") or "", "info", "licenses"), *installed}
        ):
            shutil.copytree(texts, folder / package["name"], dirs_exist_ok=True)
    (folder / "README.txt").write_text(
        "Parfocal includes these packages from conda-forge.\n\n" + "".join(lines), encoding="utf-8"
    )
