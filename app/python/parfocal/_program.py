"""Deconvolves from file to file by running the command line, which knows batches and can resume a run."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from parfocal import _jobs
from parfocal._settings import flags, warn
from parfocal.errors import FileError, ResourceError, UsageError

Files = _jobs.FilePath | Sequence[_jobs.FilePath]

_PROGRESS_LINE = re.compile(r"\[[#-]+\] +(\d+)% +(.*)")
_ERRORS = {2: UsageError, 3: FileError}


def deconvolve_files(
    images: Files,
    output: _jobs.FilePath | None = None,
    psf: Files | None = None,
    *,
    mask: _jobs.FilePath | None = None,
    microscope: _jobs.FilePath | None = None,
    preset: _jobs.FilePath | None = None,
    format: str | None = None,
    comparison: _jobs.FilePath | None = None,
    scratch: _jobs.FilePath | None = None,
    overwrite: bool = False,
    resume: bool = False,
    dry_run: bool = False,
    progress: _jobs.Progress = None,
    **settings: object,
) -> dict[str, Any]:
    """Does what `parfocal deconvolve` does, for images of any size, and returns what it prints with `--json`.

    Every series of each file is restored. A batch goes on past an image that fails, and raises that error at its end.

    Args:
        images: A file, several files, or folders of them.
        output: The result's name or, for a batch, its folder. Without it, each result lies beside its image.
        psf: A file, or one for each channel. Without it, a model from the optics.
        preset: The flag `--settings`.
        progress: Is called about every two seconds with the share of the present image that is done, and the stage.
        **settings: As for `deconvolve`. Each of the other arguments is the flag of the same name.
    """
    if output is not None and not _jobs.is_file(images) and not Path(output).suffix:
        # The slash makes it a folder even for a list of one.
        output = os.path.join(output, "")
    files = {"output": output, "mask": mask, "microscope": microscope, "settings": preset}
    files |= {"format": format, "comparison": comparison, "scratch": scratch}
    switches = {"overwrite": overwrite, "resume": resume, "dry-run": dry_run}
    arguments = [
        *(f"--{name}={text}" for name, text in flags(settings).items()),
        *(f"--{name}={one}" for name, value in files.items() for one in _names(value, name)),
        *(f"--psf={name}" for name in _names(psf, "psf")),
        *(f"--{name}" for name, wanted in switches.items() if wanted),
    ]
    report = _run(["deconvolve", "--json", *arguments, "--", *_names(images, "images")], progress)
    results = report.get("results", [report])
    for result in results:
        warn(result.get("warnings", []))
    if errors := [result["error"] for result in results if "error" in result]:
        count = [f"{len(errors)} of {len(results)} images failed."] if len(results) > 1 else []
        message = "\n".join(count + [error["message"] for error in errors])
        raise _ERRORS.get(errors[0]["status"], ResourceError)(message)
    return report


def _names(files: Any, role: str) -> list[str]:
    listed = [] if files is None else [files] if _jobs.is_file(files) else list(files)
    if not all(map(_jobs.is_file, listed)):
        raise UsageError(f"`{role}` must name files. Save an array with parfocal.write, or use parfocal.deconvolve.")
    return [os.fspath(name) for name in listed]


def _run(arguments: list[str], progress: _jobs.Progress) -> dict[str, Any]:
    # The report goes to a file, since a second pipe could fill up while the first is being read.
    with tempfile.TemporaryFile() as report:
        with subprocess.Popen(
            [_jobs.PROGRAM, *arguments], stdout=report, stderr=subprocess.PIPE, encoding="utf-8", errors="replace"
        ) as process:
            try:
                for line in process.stderr or ():
                    if progress is not None and (match := _PROGRESS_LINE.match(line)):
                        progress(int(match[1]) / 100, match[2])
            except BaseException:
                process.terminate()
                process.communicate()
                raise
        if report.tell() == 0:
            raise ResourceError(
                f"Parfocal ended with status {process.returncode} and no report. A driver may have crashed, or the "
                'memory may have run out. Try device="cpu", or a smaller host_memory.'
            )
        report.seek(0)
        return dict(json.load(report))
