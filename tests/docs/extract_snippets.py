"""Usage: extract_snippets.py SOURCE_DIR OUTPUT_DIR PAGE...

Makes sure that the build compiles every cpp, c and fortran block of the manual. A block is one of these:
- an excerpt of a source file, which is compiled already;
- a whole program, which is built and run;
- a C++ fragment. A page's fragments are compiled in order, in nested scopes of one function that is given `device`.
  A hidden line `<!-- given: DECLARATIONS -->` supplies whatever else they use;
- pseudo-code, marked by `<!-- not compiled -->` on the line before.
"""

import re
import sys
from pathlib import Path

PIECE = re.compile(
    r"^<!-- given:(?P<given>.*?)-->|^ *(?P<exempt><!-- not compiled -->\s+)?```(?P<language>\w*)\n(?P<code>.*?)^ *```",
    re.DOTALL | re.MULTILINE,
)
PROGRAM = re.compile(r"^(int main\(|program )", re.MULTILINE)
INCLUDE = re.compile(r"^#include.*$", re.MULTILINE)
SUFFIXES = {"cpp": "cpp", "c": "c", "fortran": "f90"}
# The target that a source needs if it matches.
NEEDS = {
    r"\bcuda[A-Z_]|\bcu(blas|solver|sparse)": "CUDA::cudart_static",
    r"MPI_|mpi\.h": "plumbline::mpi",
    r"use plumbline": "plumbline::fortran",
    r"Eigen::": "Eigen3::Eigen",
}


def squeezed(text):
    return " ".join(text.split())


def all_sources(root):
    folders = ("include", "src", "bindings", "examples", "tests", "bench")
    paths = [path for folder in folders for path in (root / folder).rglob("*")]
    suffixes = {".c", ".h", ".cpp", ".hpp", ".cu", ".cuh", ".f90"}
    return [squeezed(path.read_text()) for path in paths if path.suffix in suffixes]


def joined(fragments):
    body = "{\n".join(fragments)
    includes = [
        "#include <plumbline/plumbline.hpp>",
        "#include <iostream>",
        "#include <vector>",
        *INCLUDE.findall(body),
    ]
    if re.search(r"\bcuda[A-Z]", body):
        includes.append("#include <cuda_runtime.h>")
    opening = [*includes, "namespace pl = plumbline;", "void fragments(pl::Device device) {"]
    return "\n".join([*opening, INCLUDE.sub("", body), "}" * len(fragments), ""])


def snippets_of(page, sources):
    """Yields the kind, file name and text of each source to build."""
    text = page.read_text()
    name = f"{page.parent.name}-{page.stem}" if page.parent.name == "docs" else page.stem
    fragments = []
    for piece in PIECE.finditer(text):
        code = piece["given"] or piece["code"]
        language = "cpp" if piece["given"] else piece["language"]
        if piece["exempt"] or language not in SUFFIXES:
            continue
        line = text.count("\n", 0, piece.start()) + 1
        if PROGRAM.search(code):
            yield "program", f"{name}-{line}.{SUFFIXES[language]}", code
        elif piece["given"] or not any(squeezed(code) in source for source in sources):
            if language != "cpp":
                sys.exit(f"{page}:{line}: this block is neither a whole program nor an excerpt of a source file")
            fragments.append(f'#line {line + 1} "{page}"\n{code}\n')
    if fragments:
        yield "fragments", f"{name}.cpp", joined(fragments)


def main(root, output, *pages):
    sources = all_sources(root)
    calls = []
    for page in pages:
        for kind, name, code in snippets_of(page, sources):
            path = output / name
            if not path.exists() or path.read_text() != code:  # an untouched file is not rebuilt
                path.write_text(code)
            needs = [target for pattern, target in NEEDS.items() if re.search(pattern, code)]
            calls.append(f"add_snippet({' '.join([kind, name, *needs])})\n")
    (output / "snippets.cmake").write_text("".join(calls))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
