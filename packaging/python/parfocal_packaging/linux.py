"""Makes the relocatable archive and the .deb from a build: python -m parfocal_packaging.linux BUILD FOLDER"""

import gzip
import os
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from parfocal_packaging import libraries, licences, reference
from parfocal_packaging.toolchain import Toolchain

# These must match the system's drivers. Every desktop has them.
_GRAPHICS = {"libGL.so.1", "libEGL.so.1", "libGLX.so.0", "libOpenGL.so.0", "libGLdispatch.so.0"}
_DEBIAN_DEPENDS = "libc6 (>= 2.28), libgl1, libegl1, libopengl0, xkb-data"
_LOADER = "libOpenCL.so.1"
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


def _add_libraries(tools: Toolchain, root: Path, programs: list[Path]) -> list[Path]:
    """Gives the originals."""
    lib = tools.prefix / "lib"
    copies = {root / "lib/plugins" / name: lib / "qt6/plugins" / name for name in _PLUGINS}
    copies[root / "lib" / libraries.CLFFT] = lib / libraries.CLFFT
    needed = libraries.closure(tools, [*programs, *copies.values()], _GRAPHICS | {_LOADER})
    copies |= {root / "lib" / name: original for name, original in needed.items()}
    # Under a name that is tried only where the system has no loader.
    copies[root / "lib/libOpenCL-parfocal.so.1"] = lib / _LOADER
    for copy, original in copies.items():
        libraries.copy_stripped(tools, original, copy)
    for binary in [*programs, *copies]:
        libraries.search_in(tools, binary, root / "lib")
    return list(copies.values())


def _add_reference(root: Path, version: str) -> None:
    every = list(reference.commands(root / "bin/parfocal"))
    for name in ("parfocal", "parfocal-gui"):
        _write(
            root / f"share/man/man1/{name}.1.gz", gzip.compress(reference.manual_page(every, version).encode(), mtime=0)
        )
    _write(root / "share/bash-completion/completions/parfocal", reference.bash_completion(every))
    _write(root / "share/zsh/vendor-completions/_parfocal", reference.zsh_completion(every))


def stage(tools: Toolchain, build: Path, root: Path) -> str:
    """Fills `root` with everything that both packages hold, and gives the version."""
    tools.run("cmake", "--install", build, "--component", "Unspecified", "--prefix", root, "--strip", capture=True)
    window = root / "libexec/parfocal-gui"
    _write(window.with_name("qt.conf"), "[Paths]\nPrefix = ..\nPlugins = lib/plugins\n")
    (root / "bin/parfocal-gui").rename(window)
    shutil.copy(_SOURCES / "parfocal-gui.sh", root / "bin/parfocal-gui")
    font = tools.prefix / "fonts/DejaVuSans.ttf"
    _write(root / "share/parfocal/fonts" / font.name, font.read_bytes())
    shutil.copy(_SOURCES / "fonts.conf", root / "share/parfocal")
    originals = _add_libraries(tools, root, [root / "bin/parfocal", window])
    licences.collect(tools.prefix, [*originals, font], root / "share/doc/Parfocal/licences")
    version = subprocess.check_output([root / "bin/parfocal", "--version"], text=True).split()[-1]
    _add_reference(root, version)
    return version


def make_archive(root: Path, version: str, folder: Path) -> Path:
    def as_nobody(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)

    archive = folder / f"parfocal-{version}-linux-{platform.machine()}.tar.gz"
    with tarfile.open(archive, "w:gz", compresslevel=6) as packed:
        packed.add(root, f"parfocal-{version}", filter=as_nobody)
    return archive


def make_deb(root: Path, version: str, folder: Path) -> Path:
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
        "Version": version,
        "Architecture": architecture,
        "Maintainer": os.environ.get("PARFOCAL_MAINTAINER", "The Parfocal project"),
        "Installed-Size": sum(file.lstat().st_size for file in tree.rglob("*")) // 1024,
        "Depends": _DEBIAN_DEPENDS,
        "Recommends": "ocl-icd-libopencl1 | libopencl1",
        "Section": "science",
        "Priority": "optional",
        "Description": "deconvolution of 3D microscope stacks\n A window and a command line, on OpenCL or the CPU.",
    }
    _write(tree / "DEBIAN/control", "".join(f"{name}: {value}\n" for name, value in fields.items()))
    package = folder / f"parfocal_{version}_{architecture}.deb"
    subprocess.run(
        ["dpkg-deb", "--root-owner-group", "-Zxz", "-z1", "--build", tree, package], check=True, stdout=sys.stderr
    )
    return package


def main(build: Path, folder: Path) -> None:
    os.umask(0o022)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "root")
        version = stage(Toolchain.of_build(build), build, root)
        print(make_archive(root, version, folder))
        print(make_deb(root, version, folder) if shutil.which("dpkg-deb") else "No .deb: dpkg-deb is not installed.")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
