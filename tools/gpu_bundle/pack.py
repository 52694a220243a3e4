"""Packs the GPU tests, the benchmark, WHEEL and what it needs as one Python zip application.

Usage: pack.py WHEEL OUT

It runs on the Python that WHEEL is for, so that pip fetches that one's wheels.
"""

import shutil
import subprocess
import sys
import tempfile
import zipapp
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parent.parent
FILES = [
    "LICENSE",
    "pyproject.toml",
    "bench/*.py",
    "docs/performance.md",
    "tests/gpu/run",
    "tests/gpu/*.py",
]
MOST_MIB = 40


def main(wheel: Path, out: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        stage = Path(folder)
        shutil.copy(HERE / "start.py", stage / "__main__.py")
        skipped = shutil.ignore_patterns("__pycache__")
        shutil.copytree(SOURCE / "tests/python", stage / "tests/python", ignore=skipped)
        for pattern in FILES:
            for file in SOURCE.glob(pattern):
                copy = stage / file.relative_to(SOURCE)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, copy)
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--only-binary=:all:"]
        subprocess.run([*download, "--dest", stage / "wheels", wheel, "pytest"], check=True)
        out.parent.mkdir(parents=True, exist_ok=True)
        zipapp.create_archive(stage, out, compressed=True)
    mib = out.stat().st_size / 2**20
    print(f"{out}: {mib:.1f} MiB")
    if mib >= MOST_MIB:
        sys.exit(f"The bundle must be under {MOST_MIB} MiB.")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
