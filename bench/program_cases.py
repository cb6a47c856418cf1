"""The gpuArray code of programs.m beside the same work in CuPy. CuPy has its own layout, so its axes are reversed."""

import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cupy
import numpy as np
from report import duration, print_table

Array = Any
Times = dict[str, tuple[float, float]]
INNER = slice(1, -1)


def laplacian_of(t: Array) -> Array:
    c, low, high = INNER, slice(None, -2), slice(2, None)
    return t[c, c, low] + t[c, c, high] + t[c, low, c] + t[c, high, c] + t[low, c, c] + t[high, c, c] - 6 * t[c, c, c]


def heat_steps(t: Array) -> Array:
    t = t.copy()
    for _ in range(10):
        t[INNER, INNER, INNER] += 0.1 * laplacian_of(t)
    return t


def heat(t: Array) -> Array:
    t, history = t.copy(), cupy.zeros(15, t.dtype)
    t[0] = 100
    for step in range(15):
        laplacian = laplacian_of(t)
        t[INNER, INNER, INNER] += 0.1 * laplacian
        t[-1] = t[-2]
        history[step] = abs(laplacian).max()
        if history[step] < 1e-3:
            break
    return cupy.concatenate([t.mean(2).mean(1), history]).get()


def richardson_lucy(data: Array, psf: Array) -> Array:
    fft = cupy.fft
    otf = fft.fftn(fft.ifftshift(psf / psf.sum()))
    estimate = cupy.ones_like(data) * data.mean()
    for _ in range(8):
        model = fft.ifftn(fft.fftn(estimate) * otf).real
        ratio = data / cupy.maximum(model, np.finfo("f4").eps)
        estimate = estimate * fft.ifftn(fft.fftn(ratio) * otf.conj()).real
        estimate[estimate < 0] = 0
    return estimate.max(0).get()


def monte_carlo(u: Array, v: Array) -> Array:
    spot, strike, barrier, rate, vol, dt = 100, 100, 130, 0.03, 0.25, 1 / u.shape[1]
    z = cupy.sqrt(-2 * cupy.log(u)) * cupy.cos(2 * np.pi * v)
    z = cupy.concatenate([z, -z])
    s = spot * cupy.exp(cupy.cumsum((rate - vol**2 / 2) * dt + vol * dt**0.5 * z, 1))
    asian = np.exp(-rate) * cupy.maximum(s.mean(1) - strike, 0)
    knock_out = np.exp(-rate) * cupy.maximum(s[:, -1] - strike, 0) * (s < barrier).all(1)
    at_risk = cupy.sort(spot - s[:, -1])[int(np.ceil(0.95 * len(s))) - 1]
    error = asian.std(ddof=1) / len(s) ** 0.5
    return cupy.stack([asian.mean(), error, knock_out.mean(), at_risk, cupy.median(s[:, -1])]).get()


def inputs() -> dict[str, Array]:
    random = cupy.random.RandomState(1)
    z, y, x = cupy.ogrid[-32:32, -128:128, -128:128]
    return {
        "a": random.rand(1 << 26, dtype="f4"),
        "b": random.rand(1 << 26, dtype="f4"),
        "volume": random.rand(256, 256, 256, dtype="f4"),
        "stack": 2 + random.rand(64, 256, 256, dtype="f4"),
        "psf": cupy.exp(-(x**2 + y**2) / 4 - z**2 / 3).astype("f4"),
        "u": random.rand(100_000, 252),
        "v": random.rand(100_000, 252),
    }


def median_time(action: Callable[[], Array]) -> tuple[float, Array]:
    times = []
    for _ in range(12):
        cupy.cuda.runtime.deviceSynchronize()
        start = time.perf_counter()
        result = action()
        cupy.cuda.runtime.deviceSynchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times[3:]), cupy.asnumpy(result)


def compare(run_in_octave: Callable[[str], Times]) -> None:
    given = inputs()
    a, b = given["a"], given["b"]
    c, d = (values[: 4001**2].astype("f8").reshape(4001, -1) for values in (a, b))
    peers: dict[str, tuple[str, Callable[[], Array]]] = {
        "chain": ("`sqrt(A.*A + 2*A + 1)`, 64 Mi singles", lambda: cupy.sqrt(a * a + 2 * a + 1)),
        "odd_chain": ("The same, 4001×4001 doubles", lambda: cupy.sqrt(c * c + 2 * c + 1)),
        "squares": ("`sum((A(:) - B(:)).^2)`, 64 Mi singles", lambda: ((a - b) ** 2).sum()),
        "odd_squares": ("The same, 4001×4001 doubles", lambda: ((c - d) ** 2).sum()),
        "heat_steps": ("Ten heat steps by slices, 512×512×256", lambda: heat_steps(a.reshape(256, 512, 512))),
        "heat": ("Heat diffusion, 15 steps of 256³ singles", lambda: heat(given["volume"])),
        "large_heat": ("The same, 512×512×256", lambda: heat(a.reshape(256, 512, 512))),
        "richardson_lucy": (
            "Richardson-Lucy, 8 turns on 256×256×64 singles",
            lambda: richardson_lucy(given["stack"], given["psf"]),
        ),
        "large_richardson_lucy": (
            "The same, 512×512×256",
            lambda: richardson_lucy(a.reshape(256, 512, 512), b.reshape(256, 512, 512)),
        ),
        "monte_carlo": ("Monte Carlo, 200,000 paths of 252 doubles", lambda: monte_carlo(given["u"], given["v"])),
    }
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, values in given.items():
            np.save(Path(folder, name), values.get().T)
        times = run_in_octave(f"programs('{folder}')")
        for name, (title, peer) in peers.items():
            (ours, host), (theirs, expected) = times[name], median_time(peer)
            # The host adds singles one by one, which loses more.
            for file, tolerance in [(name, 1e-4)] + [(f"{name}_host", 2e-2)] * bool(host):
                found = np.load(Path(folder, f"{file}.npy")).ravel("F")
                assert abs(found - expected.ravel()).max() <= tolerance * abs(expected).max(), file
            context = [duration(host) * bool(host), duration(times[f"{name}_empty"][0])]
            rows.append([title, duration(ours), duration(theirs), f"{theirs / ours:.2f}×", *context])
    print_table(["Job", "Keel", "CuPy", "Keel is", "Octave on the host", "Empty MEX call"], rows)
    print_table(
        ["Mandelbrot, 4096×4096, 500 turns", "`arrayfun`", "A kernel written by hand", "Ratio"],
        [
            [title, *map(duration, times[name]), f"{times[name][0] / times[name][1]:.2f}"]
            for name, title in [("mandelbrot", "With complex numbers and `abs`"), ("real_mandelbrot", "With reals")]
        ],
    )
    small, large = (duration(times[f"assignment_{1 << bits}"][0]) for bits in (10, 26))
    print(f"`A(i, 1) = i` takes {small} on 1 Ki elements, and {large} on 64 Mi.")
