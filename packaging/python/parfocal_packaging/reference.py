"""The manual page and the shells' completions, from the program's own help."""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]  # After "parfocal".
    help: str

    @property
    def children(self) -> list[str]:
        return re.findall(r"^  ([a-z][\w-]*)", self.help.partition("SUBCOMMANDS:")[2], re.MULTILINE)

    @property
    def flags(self) -> list[str]:
        return re.findall(r"^(?:  -\w,     | {10})(--[\w-]+)", self.help, re.MULTILINE)


def commands(program: Path, *words: str) -> Iterator[Command]:
    """Each before its own subcommands."""
    command = Command(
        words, subprocess.check_output([program, *words, "--help"], text=True).replace(str(program), "parfocal")
    )
    yield command
    for child in command.children:
        yield from commands(program, *words, child)


def manual_page(every: list[Command], version: str) -> str:
    page = f'.TH PARFOCAL 1 "" "Parfocal {version}"\n.SH NAME\nparfocal \\- deconvolve 3D microscope stacks\n'
    for command in every:
        text = re.sub(r"\n{3,}", "\n\n", command.help).strip().replace("\\", "\\e").replace("-", "\\-")
        lines = "\n".join("\\&" + line.rstrip() for line in text.splitlines())
        page += f".SH {' '.join(command.words).upper() or 'DESCRIPTION'}\n.nf\n{lines}\n.fi\n"
    return page + ".SH SEE ALSO\nThe window is\n.BR parfocal\\-gui ,\nand its Help menu has the manual.\n"


def _cases(every: list[Command], line: str) -> str:
    """A line for each command with its words, its subcommands and its flags, the longest first."""
    parts = [((*command.words, ""), command.children, command.flags) for command in reversed(every)]
    return "".join(line.format(*map(" ".join, part)) for part in parts)


def bash_completion(every: list[Command]) -> str:
    cases = _cases(every, "        '{}'*) words='{}' flags='{}' ;;\n")
    return f"""_parfocal() {{
    local now=${{COMP_WORDS[COMP_CWORD]}} words flags
    case "${{COMP_WORDS[*]:1:COMP_CWORD-1}} " in
{cases}    esac
    [[ $now == -* ]] && words=$flags
    COMPREPLY=($(compgen -W "$words" -- "$now"))
}}
complete -o default -F _parfocal parfocal
"""


def zsh_completion(every: list[Command]) -> str:
    cases = _cases(every, "    '{}'*) names=({}) flags=({}) ;;\n")
    return f"""#compdef parfocal
local -a names flags
case "${{words[2,CURRENT-1]}} " in
{cases}esac
if [[ $PREFIX == -* ]]; then compadd -a flags; elif (($#names)); then compadd -a names; else _files; fi
"""
