"""The variables that the system's compiler needs. As a program, it prints them for a POSIX shell."""

import functools
import os
import shlex
import subprocess
import sys
from pathlib import Path

_VISUAL_STUDIO = ("PATH", "INCLUDE", "LIB", "LIBPATH")


def _visual_studio() -> dict[str, str]:
    finder = Path(os.environ["PROGRAMFILES(X86)"], "Microsoft Visual Studio/Installer/vswhere.exe")
    query = "-latest -utf8 -products * -requires Microsoft.VisualStudio.Component.VC.Tools.x86.x64"
    command = [str(finder), *query.split(), "-property", "installationPath"]
    home = subprocess.check_output(command, encoding="utf-8").strip() if finder.exists() else ""
    if not home:
        sys.exit("Install Visual Studio 2022 or its Build Tools, with 'Desktop development with C++'.")
    script = Path(home, "VC/Auxiliary/Build/vcvars64.bat")
    listing = subprocess.check_output(f'cmd /u /s /c ""{script}" >nul && set"', encoding="utf-16-le")
    found = {name.upper(): value for name, _, value in (line.partition("=") for line in listing.splitlines())}
    return {name: found[name] for name in _VISUAL_STUDIO} | {"CC": "cl", "CXX": "cl"}


@functools.cache
def variables() -> dict[str, str]:
    if sys.platform == "win32":
        return _visual_studio()
    if sys.platform == "darwin":
        return {"SDKROOT": subprocess.check_output(["xcrun", "--show-sdk-path"], text=True).strip()}
    return {}


if __name__ == "__main__":
    # The shell converts the path itself.
    lines = (
        f"export {'WINDOWS_PATH' if name == 'PATH' else name}={shlex.quote(value)}"
        for name, value in variables().items()
    )
    sys.stdout.buffer.write("\n".join(lines).encode())
