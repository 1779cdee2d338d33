"""The manual's links, and the flags that it shows."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
sys.path.append(str(ROOT / "packaging/python"))
reference = pytest.importorskip("parfocal_packaging.reference")


@pytest.fixture(scope="module")
def commands():
    return list(reference.commands(Path(os.environ["PARFOCAL_PROGRAM"])))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_index_lists_every_page():
    listed = re.findall(r"\]\((.*?)\)", (ROOT / "docs/README.md").read_text())
    assert {*listed, "README.md"} == {page.name for page in ROOT.glob("docs/*.md")}


def test_commands_that_are_shown_have_those_flags(commands):
    lines = [
        line for page in PAGES for line in re.findall(r"^(?:build/bin/)?parfocal (.*)", page.read_text(), re.MULTILINE)
    ]
    assert len(lines) > 15
    for line in lines:
        command = next(one for one in reversed(commands) if line.startswith(" ".join(one.words)))
        assert command.words and set(re.findall(r"--[\w-]+", re.sub(r'".*?"', "", line))) <= set(command.flags), line


def test_bash_completes_commands_and_their_flags(commands):
    def complete(*words):
        call = 'COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _parfocal; echo ${COMPREPLY[@]}'
        script = reference.bash_completion(commands) + call
        return subprocess.check_output(["bash", "-c", script, "bash", "parfocal", *words], text=True).split()

    assert complete("de") == ["deconvolve", "devices"]
    assert complete("filter", "co") == ["convolve", "correlate"]
    assert complete("filter", "blur", "in.tif", "--si") == ["--sigma"]
    assert complete("deconvolve", "") == []
