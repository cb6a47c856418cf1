import os

import pytest


def on(*targets):
    """Chooses among cpu, cuda and standin."""
    return pytest.mark.parametrize("target", targets)


def thoroughly(*values):
    """Values of a parameter that only `make test-thorough` tries."""
    return [pytest.param(value, marks=thorough) for value in values]


fresh, in_process, isolated, linux = pytest.mark.fresh, pytest.mark.in_process, pytest.mark.isolated, pytest.mark.linux
also_isolated, full, thorough = pytest.mark.also_isolated, pytest.mark.full, pytest.mark.thorough
thoroughly_isolated = also_isolated(marks=thorough)
counts_compiles = pytest.mark.counts_compiles

FORCED_PTX = int(os.environ.get("KEEL_FORCE_PTX", 0))
needs_cubins = pytest.mark.skipif(FORCED_PTX > 0, reason="needs code for this GPU, which KEEL_FORCE_PTX rules out")

SCALE = """__global__ void scale(double *x, double factor, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] *= factor;
}"""

# Takes `cycles` to store its value, so that anything not ordered after it sees the old one.
SLOW_FILL = """__global__ void slow_fill(int *x, int value, long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;) {}
    x[blockIdx.x * blockDim.x + threadIdx.x] = value;
}"""
