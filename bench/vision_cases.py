"""The steps of an inspection on 4K frames, on lifelike scenes and on worst cases, beside NPP and CuPy."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import cupy
import cupyx.scipy.ndimage
import cv2
import numpy as np
import skimage.data
from device_timing import Timer
from image_cases import HEIGHT, WIDTH
from npp import Npp, Route
from numpy.typing import NDArray
from report import duration, print_table
from scipy import ndimage
from skimage.morphology import local_minima, reconstruction
from support.abi import K
from support.client import Client
from support.ops import image
from support.scenes import as_camera_sees, blobs, bracket, gear, parts, spiral, taught

# Each has its own source and result, so that none is still in the L2 when its turn comes.
CALLS = 8


@dataclass
class Case:
    name: str
    source: NDArray[Any]
    # From the source's and the destination's handles.
    ours: Callable[[int, int], int]
    is_right: Callable[[NDArray[Any]], object]
    peers: dict[str, Route] = field(default_factory=dict)
    # A peer's result must have this share of its pixels within `tolerance` of Keel's.
    agreement: float = 1
    tolerance: float = 0


def calling(gpu: Client, name: str, *arguments: object) -> Callable[[int, int], int]:
    return lambda source, into: image(gpu, name, source, *arguments, into=into)


def near(expected: NDArray[Any], tolerance: float = 0) -> Callable[[NDArray[Any]], object]:
    return lambda found: np.allclose(found, expected, 0, tolerance)


def masks(size: tuple[int, int]) -> dict[str, NDArray[Any]]:
    lone = np.ones(size, bool)
    lone[0, 0] = False
    noise = np.random.default_rng(0).random(size) > 0.5
    return {"blobs": blobs(size, 12, 0.6), "50% noise": noise, "a spiral": spiral(size), "one zero": lone}


def photograph(size: tuple[int, int]) -> NDArray[Any]:
    tiled: NDArray[Any] = np.tile(skimage.data.camera(), (size[0] // 512 + 1, size[1] // 512 + 1))[: size[0], : size[1]]
    return np.asarray(as_camera_sees(tiled, 2))


def of_masks(gpu: Client, npp: Npp, size: tuple[int, int]) -> Iterator[Case]:
    distances = {
        "NPP": npp.distances,
        "CuPy": lambda x, y: cupyx.scipy.ndimage.distance_transform_edt(x, distances=y, float64_distances=False),
    }
    filling: dict[str, Route] = {"CuPy": lambda x, y: cupyx.scipy.ndimage.binary_fill_holes(x, output=y)}
    for scene, mask in masks(size).items():
        exact = near(ndimage.distance_transform_edt(mask), 1e-3)
        yield Case(
            f"Distance transform of {scene}", mask, calling(gpu, "distance_transform"), exact, distances, 0.999, 1e-2
        )
        # SciPy's own would take a step for each pixel of the spiral's length.
        outside = ndimage.label(np.pad(~mask, 1, constant_values=True))[0][1:-1, 1:-1] == 1
        yield Case(f"Fill holes of {scene}", mask, calling(gpu, "fill_holes", 4), near(~outside), filling)


def of_photographs(gpu: Client, npp: Npp, size: tuple[int, int]) -> Iterator[Case]:
    photo, noise = photograph(size), np.random.default_rng(0).integers(0, 256, size, "u1")
    coil = cv2.resize(spiral((size[0] // 4, size[1] // 4)) * np.uint8(30), size[::-1], interpolation=cv2.INTER_NEAREST)
    coil[:4, :4] = 255
    # NPP follows a weak edge for only a few pixels, so its result is not quite the same.
    for scene, frame, agreement in ("a photograph", photo, 0.9), ("noise", noise, 0.7), ("a weak spiral", coil, 0.5):
        edges, ours = cv2.Canny(frame, 60, 180) > 0, calling(gpu, "canny", 60, 180, K.GRADIENT_MANHATTAN)
        yield Case(f"Canny of {scene}", frame, ours, near(edges), {"NPP": npp.canny(60, 180)}, agreement)
    for side in 8, 32, 57, 128, 256:
        pattern = photo[90 : 90 + side, 170 : 170 + side].copy()
        scores = cv2.matchTemplate(photo, pattern, cv2.TM_CCOEFF_NORMED)
        ours = calling(gpu, "match_template", gpu.upload(pattern), 0)
        # Both peers sum in f32, which is coarse where a small window is nearly flat.
        yield Case(
            f"Normalised correlation with {side}²",
            photo,
            ours,
            near(scores, 5e-2),
            npp.correlations(pattern),
            0.99,
            5e-2,
        )


def is_at(poses: list[tuple[float, float, float]], found: NDArray[Any]) -> bool:
    errors = found[np.argsort(found[:, 0]), :3] - poses
    return bool((np.hypot(*errors.T[:2]) < 0.1).all() and (abs(np.angle(np.exp(1j * errors[:, 2]), True)) < 0.1).all())


def of_parts(gpu: Client, size: tuple[int, int]) -> Iterator[Case]:
    for side, shape, count in (256, bracket, 1), (256, gear, 1), (256, bracket, 5), (180, bracket, 1), (500, gear, 1):
        poses = [(size[1] * (at + 0.5) / count + 0.3, size[0] / 2 - 0.4, 2.1 - at) for at in range(count)]
        frame, ours = (
            as_camera_sees(parts(size, poses, side, shape)),
            calling(gpu, "locate", gpu.upload(taught(side, shape)), count, 0),
        )
        yield Case(f"Locate {count} {shape.__name__} of {side}²", frame, ours, partial(is_at, poses))


def of_floods(gpu: Client, size: tuple[int, int]) -> Iterator[Case]:
    coil, start = spiral(size) * np.uint8(200), np.zeros(size, "u1")
    start[0, 0] = 200
    photo = photograph(size)
    lowered = np.maximum(photo, 20) - 20
    rebuilt = near(reconstruction(lowered, photo))
    yield Case("Reconstruct a photograph", lowered, calling(gpu, "reconstruct", gpu.upload(photo), 8, 0), rebuilt)
    yield Case("Reconstruct a spiral", start, calling(gpu, "reconstruct", gpu.upload(coil), 4, 0), near(coil))

    mask = blobs(size, 12, 0.6)
    relief = -ndimage.distance_transform_edt(mask).astype("f4")
    markers = ndimage.label(local_minima(relief), np.ones((3, 3)))[0]

    def is_flooded(found: NDArray[Any]) -> bool:
        return bool(((found > 0) == mask).all() and (found == markers)[markers > 0].all())

    yield Case(
        "Watershed of blobs", relief, calling(gpu, "watershed", gpu.upload(markers), gpu.upload(mask), 8, 0), is_flooded
    )


def measure(timer: Timer, case: Case) -> list[str]:
    gpu = timer.gpu
    with gpu.releasing():
        sources = [gpu.upload(case.source) for _ in range(CALLS)]
        first = case.ours(sources[0], 0)
        results, found = [gpu.copy(first) for _ in sources], gpu.download(first)
        if not case.is_right(found):
            raise AssertionError(f"{case.name}: Keel's result is wrong")
        theirs = [(cupy.asarray(case.source), cupy.zeros(found.shape, found.dtype)) for _ in range(CALLS)]
        sides: list[Callable[[int], object]] = [lambda at: case.ours(sources[at], results[at])]
        for peer, route in case.peers.items():
            route(*theirs[0])
            # NPP writes 255 for true.
            given = theirs[0][1].get().view("u1") > 0 if found.dtype == bool else theirs[0][1].get()
            if (share := np.isclose(given, found, 0, case.tolerance).mean()) < case.agreement:
                raise AssertionError(f"{case.name}: {peer} agrees in only {share:.1%} of the pixels")
            sides.append(partial(lambda route, at: route(*theirs[at]), route))
        is_slow = max(timer.once(partial(side, 0), None) for side in sides) > 0.02
        ours, *peers = timer.seconds(sides, False, *((1, 3) if is_slow else (CALLS, 9)))
    cells = [f"{name} {duration(seconds)}" for name, seconds in zip(case.peers, peers, strict=True)]
    return [case.name, duration(ours), "; ".join(cells), f"{min(peers) / ours:.1f}×" if peers else ""]


def report(timer: Timer) -> None:
    gpu, size = timer.gpu, (HEIGHT, WIDTH)
    npp = Npp(timer.stream, size)
    groups = of_masks(gpu, npp, size), of_photographs(gpu, npp, size), of_parts(gpu, size), of_floods(gpu, size)
    print_table(
        ["Work", "Keel", "Peers", "Keel over the best"], [measure(timer, case) for cases in groups for case in cases]
    )
