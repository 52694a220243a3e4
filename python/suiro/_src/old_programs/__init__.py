"""Gives old programs back what Python and their other libraries have since dropped."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from suiro._src.importing import finder
from suiro._src.importing.hooks import child_amendments, spec_with_callback
from suiro._src.old_programs import python2

_ABSTRACT = (
    "Callable Container Generator Hashable ItemsView Iterable Iterator KeysView Mapping "
    "MutableMapping MutableSequence MutableSet Sequence Set Sized ValuesView"
)
_OWN = "suiro._src.old_programs.functions"

# For each module, where the names that it lost now are. "old=new" marks a change of name.
_LOST = {
    "collections": {"collections.abc": _ABSTRACT},
    "fractions": {"math": "gcd"},
    "inspect": {_OWN: "ArgSpec getargspec"},
    "time": {"time": "clock=perf_counter"},
    "numpy": {
        "builtins": "bool complex float int long=int object str unicode=str",
        "numpy": "Inf=inf Infinity=inf infty=inf NaN=nan NAN=nan alltrue=all sometrue=any "
        "complex_=complex128 float_=float64 bool8=bool_ int0=intp string_=bytes_ unicode_=str_ "
        "cumproduct=cumprod product=prod round_=round mat=asmatrix row_stack=vstack "
        "trapz=trapezoid",
        _OWN: "NINF PINF asfarray asscalar cast in1d math warnings",
    },
    "PIL.Image": {"PIL.Image": "ANTIALIAS=LANCZOS CUBIC=BICUBIC LINEAR=BILINEAR"},
    "scipy.misc": {
        "scipy.special": "comb factorial logsumexp",
        "suiro._src.old_programs.images": "bytescale fromimage imread imresize imrotate "
        "imsave toimage",
    },
    "scipy.ndimage": {"suiro._src.old_programs.images": "imread"},
    "scipy.integrate": {
        "scipy.integrate": "cumtrapz=cumulative_trapezoid simps=simpson trapz=trapezoid"
    },
    "sklearn.externals": {"": "joblib six"},
    # Importing TensorFlow imported these, so programs need not.
    "urllib": {"": "error=urllib.error parse=urllib.parse request=urllib.request"},
    "logging": {"": "handlers=logging.handlers"},
}

# Modules that are gone, with those that now hold their names.
_MOVED = {
    "scipy.misc": "",
    "scipy.sparse.linalg.eigen": "scipy.sparse.linalg",
    "scipy.sparse.linalg.eigen.arpack": "scipy.sparse.linalg",
    "sklearn.cross_validation": "sklearn.model_selection",
    "sklearn.datasets.samples_generator": "sklearn.datasets",
    "sklearn.externals.joblib": "joblib",
    "sklearn.externals.six": "six",
    "sklearn.grid_search": "sklearn.model_selection",
    "sklearn.learning_curve": "sklearn.model_selection",
}

# Modules whose surviving names need repair, with the function of _OWN that does it.
_REPAIRED = {
    "keras": "repair_keras",
    "sklearn.manifold": "accept_n_iter",
    "sklearn.preprocessing": "accept_sparse",
    "numpy": "relax_numpy",
    "suiro._engine": "accept_single_elements",
    "matplotlib.figure": "let_gca_project",
    "matplotlib": "accept_old_settings",
}


def replace_tensorflow() -> None:
    """Makes `import tensorflow` give suiro from now on, and restores what `suiro run` does."""
    finder.replace_tensorflow()
    install()


def install() -> None:
    """Applies the tables to the modules already imported, and to others as they are."""
    if _Finder in sys.meta_path:
        return
    python2.install()
    child_amendments.append(
        lambda data: import_module("suiro._src.old_programs.children").pass_on(data)
    )
    sys.meta_path.insert(0, _Finder)
    for name in (*_LOST, *_REPAIRED):
        if name in sys.modules:
            _restore(sys.modules[name])


class _Finder:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name == "suiro.core":  # Generated code imports this before it names our messages.
            import_module("suiro._src.proto").load()
        if name.endswith("_pb2") and not name.startswith(("google.protobuf.", "suiro.")):
            from suiro._src.old_programs import generated_messages

            return generated_messages.find_spec(name, path)
        if name in _MOVED:
            loader: Any = _Finder
            return ModuleSpec(name, loader, origin="suiro", is_package=True)
        return (
            spec_with_callback(name, path, _restore) if name in _LOST or name in _REPAIRED else None
        )

    @staticmethod
    def create_module(spec: ModuleSpec) -> None:
        return None

    @staticmethod
    def exec_module(module: ModuleType) -> None:
        if successor := _MOVED[module.__name__]:
            members = vars(import_module(successor))
            vars(module).update({k: v for k, v in members.items() if not k.startswith("__")})
        _restore(module)


def _restore(module: ModuleType) -> None:
    if module.__name__ in _REPAIRED:
        getattr(import_module(_OWN), _REPAIRED[module.__name__])(module)
    if module.__name__ not in _LOST:
        return
    usual = vars(module).get("__getattr__")

    def find(name: str) -> Any:
        for source, entries in _LOST[module.__name__].items():
            for old, _, new in (entry.partition("=") for entry in entries.split()):
                if old == name:
                    now = new or old
                    value = getattr(import_module(source), now) if source else import_module(now)
                    setattr(module, name, value)
                    return value
        if usual is None:
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        return usual(name)

    vars(module)["__getattr__"] = find
