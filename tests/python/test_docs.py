"""The commands and code in the README and the docs work, and print what the pages say."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pages
import pytest
from pages import PAGES, ROOT, blocks_of

BUILD = ROOT / os.environ.get("BUILD", "build")
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def run(command, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        command, cwd=folder, env={**os.environ, "PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def cpp_program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cpp")
    (folder / "pages.cc").write_text(pages.cpp_program(PAGES))
    flags = ["-std=c++20", f"-I{ROOT}/include", f"-L{BUILD}", f"-Wl,-rpath,{BUILD}"]
    run([os.environ.get("CXX", "c++"), "pages.cc", *flags, "-lsuiro", "-o", "pages"], folder)
    return folder / "pages"


@each_page
def test_code_runs(page, tmp_path, request):
    blocks = [block for block in blocks_of(page) if block.is_run]
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    if any(block.language in ("python", "sh") for block in blocks):
        run([sys.executable, "-m", "suiro", "run", pages.__file__, page], tmp_path)
    if cpp := [block for block in blocks if block.language == "cpp"]:
        output = run([request.getfixturevalue("cpp_program"), str(PAGES.index(page))], tmp_path)
        for block in cpp:
            pages.check_promises(block, output)
    # A picture that the page shows is made by the page, with the same words in it.
    for shown in re.findall(r"\]\((pictures/[^)]*\.svg)\)", page.read_text()):
        made = tmp_path / Path(shown).name
        if made.exists() and os.environ.get("SUIRO_TEST_REDRAW"):
            (page.parent / shown).write_bytes(made.read_bytes())
        if made.exists():
            assert words_in(made) == words_in(page.parent / shown), "set SUIRO_TEST_REDRAW=1"


def words_in(svg):
    return sorted(re.findall(r">([^<>]+)</text>", svg.read_text()))


@each_page
def test_code_that_is_not_run_is_well_formed(page):
    targets = set(re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE))
    for block in blocks_of(page):
        assert block.marks.keys() <= {"fragment", "needs", "file", "status"}, block.place
        if block.language == "python":
            compile(block.text, block.place, "exec")
        if block.language == "sh" and not block.is_run:
            for command, _ in block.commands():
                run(["bash", "-n", "-c", command], ROOT)
                named = re.findall(r"^make ([a-z][\w-]*)", command, re.MULTILINE)
                assert set(named) <= targets, block.place


def test_a_wrong_claim_fails(tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "ROOT", tmp_path)
    page = tmp_path / "page.md"
    for wrong in ["python\nprint(1 + 1)  # 3", "sh\n$ echo 2\n3", "sh\nfalse\ntrue"]:
        page.write_text(f"```{wrong}\n```\n")
        with pytest.raises(AssertionError, match=r"page\.md:2"):
            pages.run_page(page)
