"""Sizes and offsets. The expected numbers are those of ND4J's MemoryWorkspace tests."""

import ctypes as c
import io

import numpy as np
from numpy.testing import assert_array_equal
from support.abi import K, int64s, keel
from support.client import info, refused

MIB = 1 << 20


def take(gpu, *sizes):
    return [gpu.empty("u1", (size,)) for size in sizes]


def size_after_cycle(gpu, *sizes):
    with gpu.scope():
        take(gpu, *sizes)
    return gpu.statistics().capacity


def test_overallocation_applies_to_the_initial_size(gpu):
    gpu.workspace(initial_size=1024, overallocation=1.0, learning=K.LEARN_NOTHING)
    assert gpu.statistics().capacity == 2048


def test_overallocation_applies_to_a_learned_size(gpu):
    gpu.workspace(overallocation=1.0)
    assert size_after_cycle(gpu, 800) == 1600


def test_the_minimum_waits_for_learning(gpu):
    gpu.workspace(minimum_size=10 * MIB)
    with gpu.scope():
        take(gpu, 800)
        assert gpu.statistics().capacity == 0
    assert gpu.statistics().capacity == 10485760


def test_the_first_cycle_sets_the_size(gpu):
    gpu.workspace()
    assert size_after_cycle(gpu, 800, 800) == 1600
    with gpu.scope():
        take(gpu, 800)
        assert gpu.statistics().offset == 800
    assert (gpu.statistics().capacity, gpu.statistics().offset) == (1600, 0)


def test_allocations_while_it_is_off_teach_it_nothing(gpu):
    gpu.workspace()
    with gpu.scope():
        for on in 0, 1, 1:
            take(gpu, 800)
            keel.workspace_enable(gpu.handle, None, on)
    assert gpu.statistics().capacity == 1600


def test_failing_leaves_the_offset(gpu):
    gpu.workspace(initial_size=MIB, spill=K.SPILL_FAIL)
    with gpu.scope():
        take(gpu, 40)
        assert gpu.statistics().offset == 40
        with refused("out_of_memory", "workspace 'default' is full.*80000000 bytes.*larger size"):
            take(gpu, 80_000_000)
        assert gpu.statistics().offset == 40
        take(gpu, 40)
        assert gpu.statistics().offset == 80


def test_borrowing(gpu):
    for name in "AB":
        gpu.workspace(name, initial_size=MIB)
    with gpu.scope("A"):
        take(gpu, 20)
        with gpu.scope("B"):
            take(gpu, 20)
            with gpu.scope("A", function=keel.workspace_borrow):
                take(gpu, 20)
            assert (gpu.statistics("A").offset, gpu.statistics("B").offset, gpu.current_workspace()) == (48, 24, "B")


def test_reopening_does_not_rewind(gpu):
    gpu.workspace("A", initial_size=MIB)
    with gpu.scope("A"):
        take(gpu, 400)
        with gpu.scope("A"):
            take(gpu, 400)
        assert gpu.statistics("A").offset == 800
        take(gpu, 400)
        assert gpu.statistics("A").offset == 1200


def test_learning_over_cycles_then_reallocating(gpu):
    gpu.workspace(spill=K.SPILL_REALLOCATE, learning=K.LEARN_OVER_CYCLES, learning_cycles=3)
    assert [size_after_cycle(gpu, 400 * i) for i in range(1, 11)] == [0, 0, *range(1200, 4001, 400)]


def test_explicit_learning(gpu):
    gpu.workspace(spill=K.SPILL_REALLOCATE, learning=K.LEARN_OVER_CYCLES)
    assert [size_after_cycle(gpu, 400 * i) for i in range(1, 4)] == [0, 0, 0]
    keel.workspace_initialize(gpu.handle, None)
    assert gpu.statistics().capacity == 1200
    for i in [*range(4, 11), *range(10, 0, -1)]:
        size_after_cycle(gpu, 400 * i)
    keel.workspace_initialize(gpu.handle, None)
    assert gpu.statistics().capacity == 4000


def test_reading_a_stream_obeys_the_scope(gpu):
    np.save(stream := io.BytesIO(), values := np.arange(10, dtype="f4"))
    data = stream.getvalue()
    gpu.workspace(initial_size=MIB)
    with gpu.scope():
        inside = gpu.make(keel.array_read_npy, data, len(data), c.c_size_t())
        with refused("file", "truncated"):
            gpu.make(keel.array_read_npy, data, len(data) - 1, None)
        assert gpu.statistics().offset == 40
        assert_array_equal(gpu.download(inside), values)
    with gpu.scope(), gpu.scope(function=keel.scope_out):
        outside = gpu.make(keel.array_read_npy, data, len(data), None)
        assert gpu.statistics().offset == 0
    assert_array_equal(gpu.download(outside), values)


def test_resizing_keeps_contents_and_workspace(gpu):
    gpu.workspace(initial_size=10 * MIB)
    with gpu.scope():
        array = gpu.upload(np.float64([1, 2, 3, 4]))
        keel.array_resize(gpu.handle, array, 1, int64s([6]))
        assert info(array).flags & K.ATTACHED
        assert_array_equal(gpu.download(array), [1, 2, 3, 4, 0, 0])
    with refused("invalid_handle", "workspace 'default'"):
        info(array)


def test_sizes_round_up_and_stop_at_the_maximum(gpu):
    gpu.workspace(maximum_size=1001, spill=K.SPILL_REALLOCATE)
    assert [size_after_cycle(gpu, size) for size in (6, 5000, 5000)] == [8, 1000, 1000]
    assert (gpu.statistics().spilled_count, gpu.statistics().spilled_bytes, gpu.statistics().peak) == (3, 10008, 5000)


def test_the_defaults(gpu):
    assert [size_after_cycle(gpu), size_after_cycle(gpu, 10_000), size_after_cycle(gpu, 50_000)] == [0, 13312, 13312]
    assert gpu.statistics().cycles == 3
