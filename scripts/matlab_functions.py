"""Prints docs/matlab-functions.md, from the methods of keel.Array's classes."""

import re
from pathlib import Path

TOOLBOX = Path(__file__).resolve().parents[1] / "matlab/toolbox/+keel"
TOPICS = {
    "Array": "Sizes, subscripts and transfers",
    "Elementwise": "Operators and element-wise functions",
    "Formulas": "Angles in degrees, roots and polynomials",
    "Reductions": "Reductions and running values",
    "Shapes": "Shapes",
    "Creation": "New arrays, as in `zeros(..., 'like', A)`",
    "Ordering": "Sorting, sets and counting",
    "Algebra": "Linear algebra",
    "Transforms": "Fourier transforms",
    "Signals": "Convolution and interpolation",
    "Stencils": "Gradients and moving windows",
    "Images": "Images",
    "Segmentation": "Regions, edges and matching",
    "Output": "Text and graphics, which gather their inputs",
}
HEAD = """# The functions of keel.Array

These take a [`keel.Array`](matlab.md#arrays) with the arguments that MathWorks documents. An option that Keel lacks
raises `keel:unsupported`. So does any other function, unless the host builds it from these.
`scripts/matlab_functions.py` makes this page from the code.

| Topic | Functions |
|---|---|"""


def public_methods(name: str) -> list[str]:
    text = (TOOLBOX / ("Array.m" if name == "Array" else f"+internal/{name}.m")).read_text()
    blocks = "".join(re.findall(r"^    methods\n(.*?)^    end", text, re.S | re.M))
    return sorted(set(re.findall(r"^        function (?:(?:\[[^]]*\]|\w+) = )?(\w+)", blocks, re.M)) - {"Array"})


if __name__ == "__main__":
    print(HEAD)
    for name, topic in TOPICS.items():
        print(f"| {topic} | {', '.join(f'`{method}`' for method in public_methods(name))} |")
