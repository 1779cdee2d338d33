"""The reference page, the manual page and the shells' completions, from the program's own help.

`python -m parfocal_packaging.reference PROGRAM` prints docs/reference.md.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

_HELP_COLUMN = 30
_DECLARATION = re.compile(
    r"(?:(?P<short>-\w), )?(?P<name>[\w-]+)(?: (?!REQUIRED)(?P<value>[A-Z,]+))?"
    r"(?::\{(?P<choices>.*)\}|:\w+ in \[(?P<least>\S+) - (?P<most>\S+)\])?"
    r"(?: \[(?P<default>.*)\])?(?P<repeated> \.\.\.)?(?P<required> REQUIRED)?"
)
_INTRODUCTION = """# Reference

`./dev reference` makes this page from the program's own declarations, so do not edit it.
[Command line](command-line.md) has examples, the exit statuses and the warnings.

Every command takes `--help`, and `--json` to print one JSON object on standard output.
`parfocal --version` prints the version.
"""
_OF_EVERY_COMMAND = ("--help", "--json", "--version")


@dataclass(frozen=True)
class Option:
    """A flag, or a positional argument."""

    name: str
    group: str
    usage: str
    default: str
    required: bool
    help: str

    @staticmethod
    def parse(group: str, entry: str) -> "Option":
        first, _, rest = entry.partition("\n")
        # A long declaration has its line to itself, and ends in a space.
        split = len(first) if first.endswith(" ") else _HELP_COLUMN
        declared = _DECLARATION.fullmatch(" ".join(first[:split].split()))
        if not declared:
            raise ValueError(f"The help has an option of an unknown form: {first.strip()}")
        name, value, text = declared["name"], declared["value"], " ".join(f"{first[split:]} {rest}".split())
        text = text.removesuffix(".") + "."
        if declared["choices"]:
            text += f" Takes one of {declared['choices'].replace(',', ', ')}."
        if declared["least"]:
            text += f" Takes a number from {float(declared['least']):.12g} to {float(declared['most']):.12g}."
        if value == "UINT":
            text += " Takes a whole number of 0 or more."
        if name.startswith("-"):
            usage = ", ".join(filter(None, (declared["short"], name)))
            if value:
                usage += " " + ("VALUE" if value in ("TEXT", "FLOAT", "UINT") else value)
            usage = usage.replace("--output FILE", "--output OUT")
        else:
            usage = name.upper() + ("..." if declared["repeated"] else "")
        return Option(name, group, usage, declared["default"] or "", bool(declared["required"]), text)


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

    @property
    def summary(self) -> str:
        return " ".join(self.help.partition("\n\n")[0].split())

    @property
    def options(self) -> list[Option]:
        """Without those that every command has."""
        found = [
            Option.parse(group, entry)
            for group, body in re.findall(r"^([A-Z][A-Z, ]+):\n((?: .*\n)+)", self.help, re.MULTILINE)
            if group != "SUBCOMMANDS"
            for entry in re.findall(rf".+(?:\n {{{_HELP_COLUMN}}}.*)*", body)
        ]
        return [option for option in found if option.name not in _OF_EVERY_COMMAND]


def commands(program: Path, *words: str) -> Iterator[Command]:
    """Each before its own subcommands."""
    text = subprocess.check_output([program, *words, "--help"], encoding="utf-8")
    command = Command(words, text.replace(str(program), "parfocal"))
    yield command
    for child in command.children:
        yield from commands(program, *words, child)


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_<>\[\]|~&$]", r"\\\g<0>", text)


def _table(head: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (head, ["---"] * len(head), *rows))


def _link(command: Command) -> str:
    return f"[`{' '.join(command.words)}`](#{'-'.join(command.words)})"


def _usage(command: Command) -> str:
    named = [one.usage for one in command.options if not one.name.startswith("-")]
    needed = [re.sub(r", \S+", "", one.usage) for one in command.options if one.name.startswith("-") and one.required]
    return " ".join(["parfocal", *command.words, *(["NAME"] if command.children else []), *named, *needed, "[options]"])


def _option_tables(options: list[Option]) -> list[str]:
    groups: dict[str, list[list[str]]] = {}
    for one in options:
        title = "Option" if one.group in ("POSITIONALS", "OPTIONS") else one.group.capitalize().replace("psf", "PSF")
        default = "Required" if one.required else f"`{one.default}`" if one.default else ""
        groups.setdefault(title, []).append([f"`{one.usage}`", default, _escaped(one.help)])
    return [_table([title, "Default", "Meaning"], rows) for title, rows in groups.items()]


def reference_page(every: list[Command]) -> str:
    """What a family of commands shares stands with the family, and a flag of the first command only there."""
    first, *_ = every = [command for command in every if command.words]
    leaves = [command for command in every if not command.children]
    parts = [_INTRODUCTION, _table(["Command", "Purpose"], [[_link(one), _escaped(one.summary)] for one in leaves])]
    shared: list[Option] = []
    for command in every:
        heading = f"{'#' * (len(command.words) + 1)} {' '.join(command.words)}\n"
        # In this order, since Qt spoils the head of a table that follows a block of code.
        parts += [heading, f"```text\n{_usage(command)}\n```\n", f"{_escaped(command.summary)}.\n"]
        if command.children:
            family = [one.options for one in leaves if one.words[:-1] == command.words]
            common = [option for option in family[0] if all(option in others for others in family)]
            options = shared = common if len(common) > 1 else []
            parts.append("Each of these commands takes the following, beside its own options.\n" if shared else "")
        else:
            options = [one for one in command.options if len(command.words) == 1 or one not in shared]
        known = [one for one in options if command is not first and one in first.options]
        parts += _option_tables([one for one in options if one not in known])
        if known:
            parts.append(f"As for {_link(first)}: {', '.join(f'`{one.name}`' for one in known)}.\n")
    return "\n".join(filter(None, parts))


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


def main() -> None:
    parser = argparse.ArgumentParser(description="Prints docs/reference.md.")
    parser.add_argument("program", type=Path, help="the built parfocal")
    # As bytes, so that neither the locale nor Windows' line endings change it.
    sys.stdout.buffer.write(reference_page(list(commands(parser.parse_args().program.absolute()))).encode())


if __name__ == "__main__":
    main()
