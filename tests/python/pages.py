"""The code in the README and the docs. `suiro run pages.py PAGE` runs one page's Python and shell.

docs/testing.md gives the conventions.
"""

import contextlib
import io
import re
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
LANGUAGES = {"py": "python", "c++": "cpp", "bash": "sh", "shell": "sh", "console": "sh"}
# These install, build or need a cluster, which other steps of .ci/run cover.
SET_UP = re.compile(r"(^|[\s/])(make|cmake|pip|git|apt|apt-get|brew|sudo|docker|mpi\w+)(\s|$)")


@dataclass
class Block:
    page: Path
    line: int
    language: str
    marks: dict
    text: str

    @property
    def place(self):
        return f"{self.page.relative_to(ROOT)}:{self.line}"

    @property
    def is_run(self):
        sets_up = self.language == "sh" and any(SET_UP.search(c) for c, _ in self.commands())
        return not (self.marks.keys() & {"fragment", "needs", "file"} or sets_up)

    def commands(self):
        """Each command, with the output shown for it or None."""
        if not self.text.startswith("$ "):
            return [(self.text, None)]
        return re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", self.text, re.MULTILINE)

    def promised_lines(self):
        """What the comments after its print statements say, but for those that are sentences."""
        found = re.findall(r"^\s*(?:print\(|std::cout <<).*  (?:#|//) (.*)$", self.text, re.M)
        return [comment for comment in found if not re.fullmatch(r"[A-Z].*[^.]\.", comment)]


def blocks_of(page):
    text, blocks = page.read_text(), []
    for match in re.finditer(r"^( *)```(\S*)(.*)\n((?s:.*?))^ *```$", text, re.MULTILINE):
        marks = dict(mark.partition("=")[::2] for mark in match[3].split())
        line = text.count("\n", 0, match.start(4)) + 1
        language = LANGUAGES.get(match[2], match[2])
        blocks.append(Block(page, line, language, marks, textwrap.dedent(match[4])))
    return blocks


def matches(shown, output):
    """Whether `output` is what is shown, where "..." stands for anything, whatever the spacing."""
    parts = (r"\s+".join(map(re.escape, part.split())) for part in shown.split("..."))
    return re.fullmatch(".*".join(parts), output.strip(), re.DOTALL) is not None


def check_promises(block, output):
    lines = iter(output.splitlines())
    for promise in block.promised_lines():
        is_kept = any(matches(promise, line) for line in lines)
        assert is_kept, f"{block.place}: expected {promise!r}, but it printed:\n{output}"


def run_python(block, names):
    code = compile("\n" * (block.line - 1) + block.text, block.page, "exec")
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(code, names)
    check_promises(block, output.getvalue())


def run_shell(block):
    for command, shown in block.commands():
        done = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        statuses = {0, int(block.marks.get("status", 0))}
        is_right = done.returncode in statuses and (not shown or matches(shown, done.stdout))
        assert is_right, f"{block.place}: {command}\ngave {done.returncode}:\n{done.stdout}"


def run_page(page):
    import suiro

    names = {"__name__": "__main__", "tf": suiro}
    for block in blocks_of(page):
        if "file" in block.marks:
            path = Path(block.marks["file"])
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(block.text)
        elif block.is_run and block.language == "python":
            run_python(block, names)
        elif block.is_run and block.language == "sh":
            run_shell(block)


def cpp_program(pages):
    """One file for all the pages. Its argument is the number of the page to run."""
    includes, parts, cases = {"#include <iostream>", "#include <suiro/suiro.h>"}, [], []
    for number, page in enumerate(pages):
        programs, statements = [], []
        for block in blocks_of(page):
            if block.language != "cpp" or not block.is_run:
                continue
            includes.update(re.findall(r"^#include .*", block.text, re.MULTILINE))
            code = re.sub(r"^#include .*", "", block.text, flags=re.MULTILINE)
            code = f'#line {block.line} "{page}"\n{code}'
            if "int main()" in code:
                name = f"program_{number}_{block.line}"
                # Only the real main may leave out its return statement.
                parts.append(f"namespace {name} {{\n{code.rpartition('}')[0]}return 0;\n}}\n}}")
                programs.append(f"suiro::reset_default_graph();\nif ({name}::main()) return 1;\n")
            else:
                statements.append(code)
        body = "".join(statements)
        cases.append(f"if (page == {number}) {{\n{{\nusing namespace suiro;\n{body}}}\n")
        cases += [*programs, "}\n"]
    main = (
        f"int main(int, char** words) {{\nconst int page = std::stoi(words[1]);\n{''.join(cases)}}}"
    )
    return "\n".join([*sorted(includes), *parts, main, ""])


if __name__ == "__main__":
    run_page(Path(sys.argv.pop()))
