"""Runs suiro's GPU tests and then its GPU benchmark, or just one of them.

Usage: python3.12 suiro-gpu.pyz [test [PYTEST_ARGUMENT...] | bench [BENCHMARK_ARGUMENT...]]

It needs neither pip nor a network, and unpacks into a temporary folder. The benchmark also times
JAX and PyTorch if this Python has them, and writes its results to the current folder.
"""

import subprocess
import sys
import sysconfig
import tempfile
import venv
from importlib.util import find_spec
from pathlib import Path
from zipfile import ZipFile


def install(root: Path) -> Path:
    """Makes an environment of the bundle's wheels, and returns its interpreter."""
    (ours,) = root.glob("wheels/suiro-*.whl")
    wanted = ours.name.split("-")[2]
    if wanted != f"cp{sys.version_info.major}{sys.version_info.minor}":
        sys.exit(f"This bundle needs Python {wanted[2]}.{wanted[3:]}.")
    home = root / "environment"
    venv.create(home, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(home)}))
    for wheel in root.glob("wheels/*.whl"):
        with ZipFile(wheel) as archive:
            archive.extractall(packages)
    # NVIDIA's libraries may have come as Python packages.
    if (nvidia := find_spec("nvidia")) and nvidia.submodule_search_locations:
        (packages / "nvidia").symlink_to(next(iter(nvidia.submodule_search_locations)))
    return home / "bin/python"


def test(root: Path, python: Path, arguments: list[str]) -> int:
    script = root / "tests/gpu/run"
    script.chmod(0o755)
    # SciPy alone is nearly as large as the bundle may be.
    needs_scipy = "--deselect=tests/python/test_recorded.py::test_case[contrib.scipy_optimizer"
    return subprocess.call([script, python, needs_scipy, *arguments], cwd=root)


def bench(root: Path, python: Path, arguments: list[str]) -> int:
    peers = [f"--{peer}={sys.executable}" for peer in ("jax", "torch") if find_spec(peer)]
    return subprocess.call([python, root / "bench/gpu.py", "--out=.", *peers, *arguments])


def main(arguments: list[str]) -> int:
    parts = [part for part in (test, bench) if arguments[:1] in ([], [part.__name__])]
    if not parts:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory(prefix="suiro-gpu-") as folder:
        root = Path(folder)
        with ZipFile(sys.argv[0]) as bundle:
            bundle.extractall(root)
        python = install(root)
        statuses = [part(root, python, arguments[1:]) for part in parts]
    return 1 if any(statuses) else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
