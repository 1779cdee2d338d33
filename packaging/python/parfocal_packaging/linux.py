"""Makes the relocatable archive and the .deb."""

import gzip
import os
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from parfocal_packaging import licences, reference
from parfocal_packaging.build import Build
from parfocal_packaging.elf import LOADER, Elf

# These must match the system's drivers. Every desktop has them.
_GRAPHICS = {"libGL.so.1", "libEGL.so.1", "libGLX.so.0", "libOpenGL.so.0", "libGLdispatch.so.0"}
_PLUGINS = (
    "platforms/libqxcb.so",
    "platforms/libqoffscreen.so",
    "xcbglintegrations/libqxcb-glx-integration.so",
    "platformthemes/libqxdgdesktopportal.so",
    "platforminputcontexts/libcomposeplatforminputcontextplugin.so",
    "platforminputcontexts/libibusplatforminputcontextplugin.so",
    "iconengines/libqsvgicon.so",
    "imageformats/libqsvg.so",
)
_SOURCES = Path("packaging/linux")


def _write(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def _add_libraries(elf: Elf, root: Path, programs: list[Path], plugins: Iterable[str]) -> list[Path]:
    """Gives the originals."""
    lib = elf.tools.prefix / "lib"
    copies = {root / "lib/plugins" / name: lib / "qt6/plugins" / name for name in plugins}
    needed = elf.closure([*programs, *copies.values()], _GRAPHICS | {LOADER})
    copies |= {root / "lib" / name: original for name, original in needed.items()}
    for copy, original in copies.items():
        elf.copy(original, copy)
    for binary in [*programs, *copies]:
        elf.search_in(binary, root / "lib")
    return [*copies.values(), elf.carry_loader(root / "lib")]


def _add_reference(root: Path, version: str) -> None:
    every = list(reference.commands(root / "bin/parfocal"))
    for name in ("parfocal", "parfocal-gui"):
        _write(
            root / f"share/man/man1/{name}.1.gz", gzip.compress(reference.manual_page(every, version).encode(), mtime=0)
        )
    _write(root / "share/bash-completion/completions/parfocal", reference.bash_completion(every))
    _write(root / "share/zsh/vendor-completions/_parfocal", reference.zsh_completion(every))


def _add_window(root: Path, font: Path) -> Path:
    """Puts a script in the program's place, which tells the libraries where their data are."""
    window = root / "libexec/parfocal-gui"
    _write(window.with_name("qt.conf"), "[Paths]\nPrefix = ..\nPlugins = lib/plugins\n")
    (root / "bin/parfocal-gui").rename(window)
    shutil.copy(_SOURCES / "parfocal-gui.sh", root / "bin/parfocal-gui")
    _write(root / "share/parfocal/fonts" / font.name, font.read_bytes())
    shutil.copy(_SOURCES / "fonts.conf", root / "share/parfocal")
    return window


def _stage(build: Build, root: Path) -> None:
    """Fills `root` with everything that both packages hold."""
    build.install(root)
    fonts = [build.tools.prefix / "fonts/DejaVuSans.ttf"] * build.has_window
    programs = [root / "bin/parfocal", *(_add_window(root, font) for font in fonts)]
    originals = _add_libraries(Elf(build.tools), root, programs, _PLUGINS * build.has_window)
    licences.collect(build.tools.prefix, [*originals, *fonts], root / "share/doc/Parfocal/licences")
    _add_reference(root, build.version)


def _make_archive(build: Build, root: Path, folder: Path) -> Path:
    def as_nobody(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)

    archive = folder / f"parfocal-{build.version}-linux-{build.processor}.tar.gz"
    with tarfile.open(archive, "w:gz", compresslevel=6) as packed:
        packed.add(root, f"parfocal-{build.version}", filter=as_nobody)
    return archive


def _make_deb(build: Build, root: Path, folder: Path) -> Path:
    """Moves `root` to /opt/parfocal, with links to its programs and its files for the desktop in /usr."""
    tree = root.with_name("deb")
    (tree / "opt").mkdir(parents=True)
    home = root.rename(tree / "opt/parfocal")
    (tree / "usr/bin").mkdir(parents=True)
    (tree / "usr/share/doc").mkdir(parents=True)
    for program in (home / "bin").iterdir():
        (tree / "usr/bin" / program.name).symlink_to(f"/opt/parfocal/bin/{program.name}")
    for part in (home / "share").iterdir():
        if part.name not in ("parfocal", "doc"):
            part.rename(tree / "usr/share" / part.name)
    (tree / "usr/share/doc/parfocal").symlink_to("/opt/parfocal/share/doc/Parfocal")
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    fields = {
        "Package": "parfocal",
        "Version": build.version,
        "Architecture": architecture,
        "Maintainer": os.environ.get("PARFOCAL_MAINTAINER", "The Parfocal project"),
        "Installed-Size": sum(file.lstat().st_size for file in tree.rglob("*")) // 1024,
        "Depends": "libc6 (>= 2.28)" + ", libgl1, libegl1, libopengl0, xkb-data" * build.has_window,
        "Recommends": "ocl-icd-libopencl1 | libopencl1",
        "Section": "science",
        "Priority": "optional",
        "Description": "deconvolution of 3D microscope stacks\n A window and a command line, on OpenCL or the CPU.",
    }
    _write(tree / "DEBIAN/control", "".join(f"{name}: {value}\n" for name, value in fields.items()))
    package = folder / f"parfocal_{build.version}_{architecture}.deb"
    subprocess.run(
        ["dpkg-deb", "--root-owner-group", "-Zxz", "-z1", "--build", tree, package], check=True, stdout=sys.stderr
    )
    return package


def make_packages(build: Build, scratch: Path, folder: Path) -> Iterator[Path]:
    root = scratch / "root"
    _stage(build, root)
    yield _make_archive(build, root, folder)
    if shutil.which("dpkg-deb"):
        yield _make_deb(build, root, folder)
    else:
        print("No .deb: dpkg-deb is not installed.", file=sys.stderr)
