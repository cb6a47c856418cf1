"""The image operations over window sizes, and over types, layouts and shapes, beside their memory floors."""

import functools
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
from device_timing import INPUTS, Call, Timer
from image_cases import Pixels
from report import print_table
from support.client import DTYPES, Client, info, shape_of
from support.images import noise
from sweep_cases import FORMS, OPERATIONS, SHOWN_SIDES, SIDES, WINDOWS, Form, Work

# The side of each part of a result that is checked.
PATCH = 40


@functools.cache
def frame(dtype: str, channels: int, size: tuple[int, int]) -> Pixels:
    """Noise on slopes, so that large windows do not all give one value."""
    slopes = cv2.resize(noise("f4", (40, 40), channels), size[::-1])
    values = slopes / 2 + noise("f4", size, channels) / 2.001
    return np.asarray(values if dtype == "f4" else values * np.iinfo(dtype).max, dtype)


def empty(gpu: Client, form: Form) -> int:
    shape = [side + 2 * form.inset for side in form.size] + [form.channels] * (form.channels > 1)
    parts = [slice(form.inset, form.inset + side) for side in form.size]
    return int(gpu.view(gpu.zeros(form.dtype, shape, form.order), *parts))


def compile_all(jobs: Iterable[tuple[Work, Form]]) -> None:
    def run(job: tuple[Work, Form]) -> None:
        with Client("cuda") as gpu:
            job[0].keel(gpu, empty(gpu, job[1]), 0)

    with ThreadPoolExecutor() as pool:
        list(pool.map(run, jobs))


def check(gpu: Client, work: Work, values: Pixels, result: int) -> None:
    def compare(found: Pixels, expected: Pixels) -> None:
        scale = max(float(np.abs(expected).max()), 1) / 65536 if found.dtype.kind == "f" else 1
        np.testing.assert_allclose(found, expected, rtol=0, atol=work.levels * scale)

    if work.reach is None:
        found = gpu.download(result).ravel()
        step = 37 if found.size > 1 << 16 else 1
        return compare(found[::step], work.expected(values).ravel()[::step])
    for place in 0, 0.5, 1:
        starts = [round(place * (side - PATCH)) for side in values.shape[:2]]
        crop = tuple(slice(max(start - work.reach, 0), start + PATCH + work.reach) for start in starts)
        inner = tuple(slice(min(start, work.reach), min(start, work.reach) + PATCH) for start in starts)
        found = gpu.download(gpu.view(result, *[slice(start, start + PATCH) for start in starts]))
        compare(found, work.expected(values[crop].copy())[inner])
    return None


class Frames:
    """Enough copies of one frame that none stays in the L2."""

    def __init__(self, timer: Timer, form: Form, values: Pixels | None = None) -> None:
        self.timer, self.gpu = timer, timer.gpu
        self.values = frame(form.dtype, form.channels, form.size) if values is None else values
        first = self.gpu.upload(self.values)
        self.sources = [self.gpu.copy(first, empty(self.gpu, form)) for _ in range(INPUTS)]

    def measure(self, work: Work) -> tuple[float, int]:
        """The time of a call, and the bytes that it must read and write."""
        with self.gpu.releasing():
            results = [work.keel(self.gpu, source, 0) for source in self.sources]
            self.gpu.fill(results[-1], 77)
            side: Call = lambda index: work.keel(self.gpu, self.sources[index], results[index])  # noqa: E731
            [seconds] = self.timer.seconds([side], calls=2 * INPUTS, rounds=5)
            check(self.gpu, work, self.values, results[-1])
            written = int(np.prod(shape_of(results[0]))) * DTYPES[info(results[0]).dtype].itemsize
            return seconds, self.values.nbytes + written


def windows(timer: Timer) -> None:
    works = {name: [make(side) for side in SIDES if side <= last] for name, (make, _, last) in WINDOWS.items()}
    compile_all((work, Form(WINDOWS[name][1])) for name, listed in works.items() for work in listed)
    columns = []
    for name, listed in works.items():
        with timer.gpu.releasing():
            frames = Frames(timer, Form(WINDOWS[name][1]))
            columns.append({side: frames.measure(work)[0] for side, work in zip(SIDES, listed, strict=False)})

    def worst_step(times: dict[int, float]) -> str:
        ratio, side = max((times[side] / times[side - 2], side) for side in times if side - 2 in times)
        return f"{ratio:.2f}× at {side}"

    rows = [
        [str(side), *[f"{times[side] * 1e6:.0f}" if side in times else "" for times in columns]] for side in SHOWN_SIDES
    ]
    print_table(["Side", *WINDOWS], [*rows, ["Worst step", *map(worst_step, columns)]])


def forms(timer: Timer, copy_rate: float) -> None:
    compile_all((work, form) for work in OPERATIONS.values() for form in FORMS.values())
    columns = []
    for form in FORMS.values():
        with timer.gpu.releasing():
            frames = Frames(timer, form)
            figures = [frames.measure(work) for work in OPERATIONS.values()]
            columns.append([seconds * copy_rate / moved for seconds, moved in figures])
    rows = zip(OPERATIONS, *columns, strict=True)
    print_table(
        ["Time ÷ floor", *FORMS, "Worst ÷ u8"],
        [[name, *[f"{ratio:.1f}" for ratio in ratios], f"{max(ratios) / ratios[0]:.2f}"] for name, *ratios in rows],
    )
