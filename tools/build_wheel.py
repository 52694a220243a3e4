"""Packs the extension that BUILD has compiled, with the libraries that it needs, as a wheel in OUT.

Usage: build_wheel.py BUILD OUT

It replaces suiro's other wheels there, and needs the `dev` extra.
"""

import importlib.metadata
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
# Every manylinux system has these.
BASE_SYSTEM = re.compile(r"lib(c|m|z|dl|rt|pthread|gcc_s|stdc\+\+)\.so")


def run(*command: str | Path) -> str:
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def linked_libraries(package: Path) -> dict[str, Path]:
    listing = run("ldd", *package.glob("_engine*.so"))
    return {name: Path(path) for name, path in re.findall(r"(\S+) => (\S+)", listing)}


def add_licences(package: Path) -> None:
    """Those of the libraries that the wheel carries, and of Eigen's and nanobind's templates."""
    folder = package / "_licenses"
    folder.mkdir()
    for file in importlib.metadata.files("nanobind") or []:
        if file.name == "LICENSE" and ".dist-info" in str(file):
            (folder / "nanobind").write_text(file.read_text())
    if shutil.which("dpkg-query") is None:
        print("Add the licences of Eigen and of suiro.libs before you distribute this wheel.")
        return
    patterns = [f"*/{name}" for name in linked_libraries(package) if not BASE_SYSTEM.match(name)]
    # It fails if one is not Debian's, but lists the others.
    search = subprocess.run(["dpkg-query", "-S", *patterns], stdout=subprocess.PIPE, text=True)
    for owner in ["libeigen3-dev", *re.findall(r"^[^:]+", search.stdout, re.MULTILINE)]:
        try:
            shutil.copy(f"/usr/share/doc/{owner}/copyright", folder / owner)
        except FileNotFoundError:
            print(f"Add the licence of {owner} before you distribute this wheel.")


def defined_symbols(*libraries: Path) -> set[str]:
    listing = run("nm", "--dynamic", "--defined-only", *libraries)
    # Those of type A name versions.
    return set(re.findall(r"^\w+ [^A] ([^@\s]+)", listing, re.MULTILINE))


def make_symbols_private(root: Path) -> None:
    """Renames what the carried libraries define.

    auditwheel renames only their files. A library that is loaded with RTLD_GLOBAL, such as
    TensorFlow's, would still get our calls, in its own versions of protobuf and RE2.
    """
    carried = list((root / "suiro.libs").iterdir())
    linked = linked_libraries(root / "suiro")
    base = [path for name, path in linked.items() if BASE_SYSTEM.match(name)]
    names = defined_symbols(*carried) - defined_symbols(*base)
    with tempfile.NamedTemporaryFile("w") as table:
        # A mangled name with this suffix can still be demangled.
        table.writelines(f"{name} {name}.suiro\n" for name in sorted(names))
        table.flush()
        for library in [*carried, *(root / "suiro").glob("*.so")]:
            run("patchelf", "--rename-dynamic-symbols", table.name, library)


def build_wheel(build: Path, stage: Path) -> Path:
    project = stage / "project"
    package = project / "python/suiro"
    skipped = shutil.ignore_patterns("__pycache__", "*.so")
    shutil.copytree(SOURCE / "python/suiro", package, ignore=skipped)
    for name in ["pyproject.toml", "LICENSE", "README.md"]:
        shutil.copy(SOURCE / name, project)
    run("cmake", "--install", build, "--component", "python", "--strip", "--prefix", package.parent)
    add_licences(package)

    os.environ.update(SKBUILD_WHEEL_CMAKE="false", SKBUILD_WHEEL_PLATLIB="true")
    run("pip", "wheel", "--no-deps", "--wheel-dir", stage / "plain", project)
    # An MPI library works only with its own launcher, so the plugin takes the machine's.
    repair = ["auditwheel", "repair", "--exclude", "libmpi*", "--wheel-dir"]
    run(*repair, stage / "repaired", *stage.glob("plain/*.whl"))
    run("wheel", "unpack", "--dest", stage / "unpacked", *stage.glob("repaired/*.whl"))
    (root,) = (stage / "unpacked").iterdir()
    make_symbols_private(root)
    run("wheel", "pack", "--dest-dir", stage, root)
    return next(stage.glob("*.whl"))


def main(build: Path, out: Path) -> None:
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as stage:
        wheel = build_wheel(build, Path(stage))
        out.mkdir(parents=True, exist_ok=True)
        for older in out.glob("suiro-*.whl"):
            older.unlink()
        print(f"{out / wheel.name}: {wheel.stat().st_size / 1e6:.1f} MB")
        shutil.move(wheel, out)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
