"""Every operation's examples, from its declaration, and what else it takes to run every built-in kernel."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from .abi import K, keel, types
from .client import Array, argument
from .declared import DECLARED
from .images import noise
from .ops import apply, components, evaluate, image, operate, reduce, reduced

SIZE = (40, 60)
TILT = np.array([[1, 0.1, 2], [0, 0.9, 1], [0.001, 0, 1]])
# What an example may name, beside numbers and the header's constants.
LISTS = {"NULL": None, "line": np.full(5, 0.2), "tilt": TILT, "shear": TILT[:2]}
LISTS |= {"disc": cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (15, 15))}
LISTS |= {"large_disc": cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (31, 31))}
LISTS |= {"cross": cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))}

LISTS |= {"widths": np.array([3, 2, 0, 70], "i8"), "poles": np.array([1, -0.5])}
LISTS |= {"camera": np.array([[50, 0, 30], [0, 50, 20], [0, 0, 1.0]])}
LISTS |= {"by_area": (K.REGION_AREA,), "area_limit": (20,)}


def sample_arrays(dtype):
    scene = cv2.GaussianBlur(noise("u1", SIZE), (0, 0), 1.5).astype(dtype)
    return {
        "gray": noise(dtype, SIZE),
        "colour": noise(dtype, SIZE, 3),
        "packed": noise("u1", (3600,)),
        "coordinates": noise("f4", SIZE) * 40,
        "table": noise(dtype, (256,)),
        "rising": np.sort(noise(dtype, (256,), seed=1)),
        "positions": np.random.default_rng(0).permutation(256),
        "patch": noise("f4", (3, 4)),
        "points": noise("f4", (2, 50)) * 45,
        "matrices": (noise("f4", (2, 5, 5)) + 5 * np.eye(5)).astype("f4"),
        "tall": noise("f4", (2, 9, 3)),
        "statuses": np.zeros(2, "i4"),
        "generator": np.array([7, 0], "u8"),
        "other_gray": noise(dtype, SIZE, seed=1),
        "deep": noise("u2", SIZE) >> 4,
        "mask": (noise("u1", SIZE) > 150).astype("u1"),
        "labels": np.kron(noise("u1", (8, 12)) % 32 * (noise("u1", (8, 12), seed=1) > 99), np.ones((5, 5), "i4")),
        "pattern": noise("u1", (5, 7)) // 64,
        "scene": scene,
        "part": scene[2:38, 10:46].copy(),
        "pose": np.array([3, 2, 0.1]),
        "boxes": np.floor(noise("f4", (12, 4)) * 30) + np.float64(1),
        "scores": noise("f4", (12,)),
    }


@dataclass(frozen=True)
class Example:
    name: str
    # Both by the parameter's name.
    arguments: dict
    kinds: dict
    options: dict
    # Of several results, the one that this gives.
    result: str | None

    def named(self, *kinds):
        return [name for name, kind in self.kinds.items() if kind in kinds]

    @property
    def inputs(self):
        return self.named("View", "Option<View>")

    @property
    def has_result(self):
        return not self.named("Target")

    def given(self, **values):
        """The same with other arguments or options."""
        arguments = {name: values.pop(name, value) for name, value in self.arguments.items()}
        return replace(self, arguments=arguments, options=self.options | values)

    def run(self, gpu, into=0):
        if not self.result:
            return operate(gpu, self.name, *self.arguments.values(), into=into, **self.options)
        results = operate(gpu, self.name, *self.arguments.values(), into={self.result: into}, **self.options)
        for other in results.keys() - {self.result}:
            keel.release(results[other])
        return results[self.result]


def examples(gpu, dtype="u1"):
    arrays = sample_arrays(dtype)
    shared = LISTS | {name: gpu.upload(values) for name, values in arrays.items()}

    def value_of(text, kind=None):
        if text in shared:
            return gpu.upload(arrays[text]) if kind == "Target" else shared[text]
        number = getattr(K, text[5:]) if text.startswith("KEEL_") else float(text) if "." in text else int(text)
        return argument(number) if kind in ("Scalar", "Value") else number

    def parse(name, kinds, texts, result):
        arguments = {parameter: value_of(text, kinds[parameter]) for parameter, text in zip(kinds, texts, strict=False)}
        options = {key: value_of(text) for key, text in (option.split("=") for option in texts[len(kinds) :])}
        return Example(name.removeprefix("keel_"), arguments, kinds, options, result)

    return [
        parse(name, dict(row["parameters"]), texts, result)
        for name, row in DECLARED.items()
        for texts in row["examples"]
        for result, _ in (types[row["results"]]._fields_ if row["results"] else [(None, None)])
    ]


def run_all(gpu, listed):
    gray = next(example for example in listed if example.name == "image_median").arguments["source"]
    found = components(gpu, evaluate(gpu, "x > t", bool, x=gray, t=128))
    return [*(example.run(gpu) for example in listed), *map(Array, [found.count, found.labels, found.blobs])]


def run_on_large_arrays(gpu):
    """The ways that small arrays do not take."""
    numbers, deep = gpu.upload(np.arange(300_000, dtype="f4") % 7), gpu.upload(noise("u2", (512, 512)))
    results = [reduce(gpu, numbers, name) for name in ("mean", "deviation", "max_position", "count")]
    results += [reduce(gpu, gpu.reshape(numbers, (75_000, 4)), "sum", (1,)), operate(gpu, "find", numbers, 9)]
    results += [image(gpu, "otsu_level", deep), gpu.copy(deep, gpu.empty("u2", (512, 512), "F"))]
    results += [evaluate(gpu, "a - b + k", "f4", a=deep, b=gpu.permute(deep, [1, 0]), k=2)]
    results += [
        operate(gpu, "sort", numbers, 0),
        reduce(gpu, numbers, "median"),
        operate(gpu, "unique", numbers)["count"],
    ]
    results += [operate(gpu, "accumulate", gpu.reshape(numbers, (1000, 300)), K.REDUCE_SUM, 0)]
    results += [image(gpu, "distance_transform", gpu.upload(noise("u1", (2, 13_000))))]
    results += [operate(gpu, "correlate_axis", deep, np.full(count, 1 / count), count, 0) for count in (5, 67)]
    results += [reduced(gpu, apply(gpu, "multiply", numbers, numbers), "sum")]
    return [*results, gpu.copy(gpu.view(deep, *np.s_[::2, ::3]))]


def results_of_every_kernel(gpu):
    return [gpu.download(result) for result in [*run_all(gpu, examples(gpu)), *run_on_large_arrays(gpu)]]
