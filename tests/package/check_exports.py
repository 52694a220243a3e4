"""Checks that libsuiro exports what its headers declare, and nothing else.

Usage: check_exports.py INCLUDE_FOLDER LIBRARY
"""

import json
import subprocess
import sys
from pathlib import Path

DEFINITIONS = {
    "VarDecl",
    "FunctionDecl",
    "CXXMethodDecl",
    "CXXConstructorDecl",
    "CXXDestructorDecl",
    "CXXConversionDecl",
}
OF_A_CLASS = ("typeinfo for ", "typeinfo name for ", "vtable for ")


def output_of(*command, text=""):
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def demangle(names):
    """Also joins the variants of each constructor and destructor."""
    return set(output_of("c++filt", text="\n".join(names)).splitlines())


def parse(include):
    """Yields Clang's tree for each `namespace suiro` in the headers."""
    headers = sorted(Path(include, "suiro").glob("*.h"))
    dump = output_of(
        *["clang++", "-std=c++20", "-fsyntax-only", f"-I{include}", "-xc++", "-"],
        *["-Xclang", "-ast-dump=json", "-Xclang", "-ast-dump-filter=suiro"],
        text="".join(f"#include <suiro/{header.name}>\n" for header in headers),
    )
    end = 0
    while (start := dump.find("{", end)) >= 0:
        tree, end = json.JSONDecoder().raw_decode(dump, start)
        yield tree


def is_defined_elsewhere(node):
    """Whether the headers leave this function or variable for the library to define."""
    has_body = any(child.get("kind") == "CompoundStmt" for child in node.get("inner", []))
    marks = ("init", "isImplicit", "explicitlyDefaulted", "explicitlyDeleted", "pure")
    return "mangledName" in node and not has_body and not any(map(node.get, marks))


class Declarations:
    def __init__(self):
        self.linked = set()
        self.inline = set()
        self.classes = set()
        self.polymorphic = {"suiro::Error"}

    def collect(self, node, scope=(), in_template=False):
        kind, children = node.get("kind", ""), node.get("inner", [])
        if kind in DEFINITIONS:
            if is_defined_elsewhere(node) and not in_template:
                self.linked.add(node["mangledName"])
            elif "mangledName" in node:
                self.inline.add(node["mangledName"])
            return
        if kind in ("NamespaceDecl", "CXXRecordDecl") and "name" in node:
            scope = (*scope, node["name"])
        if data := node.get("definitionData"):
            self.classes.add("::".join(scope))
            if data.get("isPolymorphic") and any(map(is_defined_elsewhere, children)):
                self.polymorphic.add("::".join(scope))
        for child in children:
            self.collect(child, scope, in_template or "Template" in kind)


def main(include, library):
    found = Declarations()
    for tree in parse(include):
        found.collect(tree)
    inline = demangle(found.inline)
    needed = demangle(found.linked) - inline
    assert "suiro::Session::close()" in needed, "the headers were not understood"
    needed |= {prefix + name for prefix in OF_A_CLASS for name in found.polymorphic}
    allowed = needed | inline | {prefix + name for prefix in OF_A_CLASS for name in found.classes}

    exported = demangle(output_of("nm", "-D", "--defined-only", "-j", library).split())
    faults = [f"not exported: {name}" for name in sorted(needed - exported)]
    faults += [f"not public: {name}" for name in sorted(exported - allowed)]
    if faults:
        sys.exit("\n".join(faults))
    print(f"{Path(library).name} exports {len(exported)} names, all that its headers declare")


if __name__ == "__main__":
    main(*sys.argv[1:])
