"""What workspaces promise, beyond their arithmetic."""

import ctypes as c
import json
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import SCALE, SLOW_FILL, also_isolated, fresh, on, thoroughly_isolated
from support.abi import K, counter, int64s, keel, returned
from support.client import Array, Client, cover, exact, info, random_values, refused
from support.process import BUILD, run

pytestmark = also_isolated
everywhere = on("cpu", "cuda", "standin")
placements = pytest.mark.parametrize("placement", [K.PLACE_DEVICE, K.PLACE_MIRRORED, K.PLACE_HOST])
MIB = 1 << 20


def expired(name="default"):
    return refused("invalid_handle", f"workspace '{name}'.*cycle has finished.*keel_array_detach")


def address_of(gpu, array):
    if not gpu.device.capabilities & K.CAN_TAKE_RAW_POINTERS:
        address = np.zeros(1, "u8")
        tell = gpu.compile("__global__ void tell(const void *array, size_t *address) { *address = (size_t)array; }")
        try:
            gpu.launch(tell, cover(1), array, address)
        finally:
            keel.release(tell)
        return int(address[0])
    pointer = c.c_void_p()
    keel.access_end(
        returned(keel.access_begin, gpu.handle, array, K.READ, returned(keel.client_stream, gpu.handle), pointer)
    )
    return pointer.value


def test_an_expired_array_is_refused_everywhere_and_needs_no_release(gpu, tmp_path):
    kernel, handles = gpu.compile(SCALE), counter("handles")
    with Client(gpu.id) as other:
        for _ in range(3):
            with gpu.scope("frame"):
                array = gpu.upload(np.ones(4))
                stale = [array, gpu.view(array, np.s_[:]), Array(other.make(keel.retain, array))]
            assert counter("handles") == handles
            with gpu.scope("frame"):
                live = [gpu.zeros("f8", (4,)) for _ in range(3)][0]
                for array in stale:
                    for use in [
                        info,
                        gpu.download,
                        other.copy,
                        keel.array_freeze,
                        lambda array: gpu.copy(gpu.zeros("f8", (4,)), array),
                        lambda array: gpu.launch(kernel, cover(4), array, 2, 4),
                        lambda array: gpu.make(keel.retain, array),
                        lambda array: gpu.make(keel.array_detach, array),
                        lambda array: gpu.save(array, tmp_path / "a.npy"),
                        lambda array: address_of(gpu, array),
                    ]:
                        with expired("frame"):
                            use(array)
                    keel.release(array)
                assert not gpu.download(live).any()


@placements
@pytest.mark.parametrize("seed", range(3))
def test_random_programs_keep_live_arrays_apart_aligned_and_right(gpu, placement, seed):
    generator = np.random.default_rng(10 * seed + placement)
    slots, alignment = [0, 1, 3][seed], int(generator.choice([8, 256, 2048]))
    gpu.workspace(ring_slots=slots, alignment=alignment, placement=placement, spill=K.SPILL_REALLOCATE)
    made = []
    for cycle in range(25):
        with gpu.scope():
            for _ in range(generator.integers(4)):
                count = int(generator.integers(40 * cycle + 1))
                values = random_values(generator.choice(["u1", "f4", "c16"]), (count,), len(made))
                made.append((cycle, gpu.upload(values), values))
            ranges = []
            for born, array, values in made[-15:]:
                if cycle - born >= max(slots, 1):
                    with expired():
                        info(array)
                elif values.size:
                    assert_array_equal(gpu.download(array), values)
                    ranges.append((start := address_of(gpu, array), start + values.nbytes))
                    assert start % max(alignment, values.itemsize) == 0
            ranges.sort()
            assert all(first[1] <= second[0] for first, second in zip(ranges, ranges[1:], strict=False))


@everywhere
@placements
def test_recycled_memory_is_really_zeroed_on_both_sides(gpu, placement):
    gpu.workspace(initial_size=MIB, placement=placement)
    for _ in range(3):
        with gpu.scope():
            array = gpu.zeros("i4", (1000,))
            assert not gpu.download(array).any()
            with gpu.mapped(array, K.WRITE) as values:
                assert not values.any()
                values[:] = 5
            assert_array_equal(gpu.download(gpu.copy(array)), 5)


@pytest.mark.parametrize(("placement", "device", "pinned"), [(K.PLACE_MIRRORED, MIB, MIB), (K.PLACE_HOST, 0, MIB)])
def test_pinned_placements_serve_kernels_and_maps_from_their_arena(gpu, placement, device, pinned):
    kernel = gpu.compile(SCALE)
    gpu.workspace(initial_size=MIB, placement=placement)
    for frame in range(3):
        with gpu.scope():
            array = gpu.empty("f8", (500,))
            with gpu.mapped(array, K.WRITE) as values:
                values[:] = frame
            gpu.launch(kernel, cover(500), array, 3, 500)
            with gpu.mapped(array) as values:
                assert_array_equal(values, 3 * frame)
                assert (counter("device_bytes"), counter("pinned_bytes")) == (device, pinned)


def test_a_ring_holds_what_is_too_large_and_is_rebuilt_once_its_slots_expire(gpu):
    gpu.workspace(initial_size=800, ring_slots=3, spill=K.SPILL_REALLOCATE, learning=K.LEARN_NOTHING)
    arrays, story = [], []
    for cycle, size in enumerate([800, 4000, 80, 80, 4000, 4000, 4000, 4000]):
        with gpu.scope():
            arrays.append(gpu.upload(np.full(size, cycle, "u1")))
            for earlier in range(max(cycle - 2, 0), cycle + 1):
                assert_array_equal(gpu.download(arrays[earlier]), earlier)
            if cycle >= 3:
                with expired():
                    info(arrays[cycle - 3])
            about = gpu.statistics()
            assert about.reserved_bytes == counter("device_bytes")
            story.append((about.capacity, about.held_count, about.reserved_bytes))
    assert story == [
        (800, 0, 2400),
        (800, 1, 6400),
        (800, 2, 6480),
        (800, 3, 6560),
        (4000, 3, 12160),
        (4000, 3, 12080),
        (4000, 3, 12000),
        (4000, 3, 12000),
    ]


@everywhere
@pytest.mark.parametrize("slots", [0, 2])
def test_a_rewind_waits_for_other_clients_queued_work(gpu, slots):
    gpu.workspace(initial_size=MIB, ring_slots=slots)
    with Client(gpu.id) as consumer, Client(gpu.id) as writer:
        slow, delay, copies = consumer.compile(SLOW_FILL), consumer.zeros("i4", (1,)), []
        for frame in range(8):
            with gpu.scope():
                array = gpu.empty("i4", (100,))
                (writer if frame % 2 else gpu).fill(array, frame)
                consumer.launch(slow, exact(1, 1), delay, 0, 3_000_000)
                copies.append(consumer.copy(array))
        writer.synchronize(), gpu.synchronize()
        assert [consumer.download(copy)[0] for copy in copies] == list(range(8))


@on("cuda")
def test_closing_a_scope_does_not_wait_for_the_device(gpu):
    slow = gpu.compile(SLOW_FILL)
    for name, placement in enumerate([K.PLACE_DEVICE, K.PLACE_MIRRORED, K.PLACE_HOST]):
        gpu.workspace(str(name), initial_size=8, placement=placement, spill=K.SPILL_REALLOCATE)
        with gpu.scope(str(name)):
            gpu.launch(slow, exact(1, 1), gpu.empty("i4", (MIB,)), 1, 600_000_000)
            start = time.perf_counter()
        closed = time.perf_counter()
        gpu.synchronize()
        assert closed - start < (time.perf_counter() - start) / 4


def test_memory_that_the_host_still_has_mapped_is_not_recycled(gpu):
    gpu.workspace(initial_size=MIB, placement=K.PLACE_MIRRORED)
    scope = returned(keel.workspace_open, gpu.handle, None)
    with gpu.mapped(gpu.upload(np.full(9, 1.0))) as kept:
        keel.scope_close(scope)
        with gpu.scope(), gpu.mapped(gpu.upload(np.full(9, 2.0))) as values:
            assert_array_equal([kept, values], [[1] * 9, [2] * 9])
    with gpu.scope():
        assert counter("device_bytes") == MIB


def test_detach_leverage_and_migrate(gpu):
    ordinary = gpu.upload(values := np.arange(5.0))
    with gpu.scope("outer"):
        with gpu.scope("middle"):
            with gpu.scope("inner"):
                migrated = gpu.make(keel.array_migrate, ordinary)
                detached = gpu.make(keel.array_detach, migrated)
                to_parent = gpu.make(keel.array_leverage, migrated, None)
                to_outer = gpu.make(keel.array_leverage, migrated, "outer")
                with refused("invalid_argument", "no workspace 'outre'; it has: outer, middle, inner"):
                    gpu.make(keel.array_leverage, migrated, "outre")
            with expired("inner"):
                info(migrated)
            with refused("invalid_argument", "'inner' is not open"):
                gpu.make(keel.array_leverage, to_parent, "inner")
            assert_array_equal(gpu.download(to_parent), values)
        with expired("middle"):
            info(to_parent)
        with_no_parent = gpu.make(keel.array_leverage, to_outer, None)
    for array in detached, with_no_parent:
        assert_array_equal(gpu.download(array), values)


def test_resizing_keeps_each_element_at_its_index(gpu):
    values = np.asfortranarray(random_values("i2", (3, 4)))
    array = gpu.upload(values)
    with gpu.scope():
        keel.array_resize(gpu.handle, array, 2, int64s([5, 2]))
    assert_array_equal(gpu.download(array), np.pad(values[:, :2], [(0, 2), (0, 0)]))
    assert info(array).flags == K.DENSE_COLUMN_MAJOR
    with refused("invalid_argument", "new rank is 1"):
        keel.array_resize(gpu.handle, array, 1, int64s([4]))


def test_closing_out_of_order_changes_nothing(gpu):
    with gpu.scope("A") as outer, gpu.scope("B"):
        array = gpu.zeros("u1", (4,))
        for close in keel.scope_close, keel.release:
            with refused("invalid_argument", "innermost first.*workspace 'A'.*workspace 'B'"):
                close(outer)
        for action in keel.workspace_trim, keel.workspace_destroy, keel.workspace_initialize:
            with refused("busy", "workspace 'A': it is open"):
                action(gpu.handle, "A")
        assert (gpu.current_workspace(), info(array).count) == ("B", 4)
    with refused("invalid_handle", "scope has been closed"):
        keel.scope_close(outer)
    with refused("invalid_argument", "'A' is not open"):
        returned(keel.workspace_borrow, gpu.handle, "A")


def test_a_mark_and_a_close_unwind_open_scopes(gpu):
    mark = returned(keel.mark, gpu.handle)
    for name in "ABA":
        returned(keel.workspace_open, gpu.handle, name), gpu.zeros("u1", (4,))
    keel.release_to_mark(gpu.handle, mark)
    assert (gpu.current_workspace(), gpu.statistics("A").cycles, gpu.statistics("B").cycles) == (None, 1, 1)
    with Client(gpu.id) as other:
        returned(keel.workspace_open, other.handle, None)
        retained = gpu.make(keel.retain, other.zeros("u1", (4,)))
    with refused("invalid_handle"):
        info(retained)


def test_a_scope_belongs_to_its_thread_until_another_enters_it(gpu):
    def is_attached():
        return bool(info(gpu.empty("u1", (4,))).flags & K.ATTACHED)

    with ThreadPoolExecutor(1) as elsewhere, gpu.scope("mine") as scope:
        assert (is_attached(), elsewhere.submit(is_attached).result()) == (True, False)
        with refused("busy", "another thread has workspace 'mine' open.*a client of its own"):
            elsewhere.submit(returned, keel.workspace_open, gpu.handle, "theirs").result()
        elsewhere.submit(keel.scope_enter, scope).result()
        assert (is_attached(), elsewhere.submit(is_attached).result()) == (False, True)


def test_contradictory_options_are_refused(gpu):
    for options, pattern in [
        ({"minimum_size": 900, "maximum_size": 800}, "minimum size, 900, is over the maximum"),
        ({"initial_size": 900, "maximum_size": 800}, "initial size, 900"),
        ({"alignment": 4}, "power of two from 8"),
        ({"alignment": 24}, "power of two from 8"),
        ({"overallocation": -0.5}, "overallocation"),
        ({"overallocation": float("nan")}, "overallocation"),
        ({"learning": K.LEARN_NOTHING}, "give it an initial size"),
        ({"learning_cycles": 3}, "KEEL_LEARN_OVER_CYCLES"),
        ({"debug": K.DEBUG_SPILL_EVERYTHING, "spill": K.SPILL_FAIL}, "choose one"),
        ({"spill": 3}, "spill is 3"),
        ({"ring_slots": 2**32 - 1}, "slots"),
        ({"initial_size": 2**64 - 1}, "a size is over"),
    ]:
        with refused("invalid_argument", f"workspace 'bad'.*{pattern}"):
            gpu.workspace("bad", **options)
    with refused("out_of_memory", "workspace 'bad'"):
        gpu.workspace("bad", initial_size=2**47)
    gpu.workspace("bad", initial_size=8)
    gpu.workspace("bad", initial_size=8)
    with refused("invalid_argument", "exists with other options"):
        gpu.workspace("bad", initial_size=16)


def test_left_off_for_ten_allocations_it_warns(gpu):
    with gpu.scope("idle"):
        keel.workspace_enable(gpu.handle, "idle", 0)
        warned = [(gpu.empty("u1", (8,)), gpu.warnings("workspace_off"))[1] for _ in range(12)]
    assert [len(warnings) for warnings in warned] == [0] * 9 + [1, 0, 0]
    assert "'idle'" in warned[9][0]
    assert (gpu.statistics("idle").spilled_count, counter("device_bytes")) == (12, 0)


def test_the_debug_modes(gpu, capfd):
    gpu.workspace("logged", initial_size=MIB, debug=K.DEBUG_LOG)
    gpu.workspace("spilled", initial_size=MIB, debug=K.DEBUG_SPILL_EVERYTHING)
    before = counter("driver_allocations")
    for name in ["logged", "spilled"] * 2:
        with gpu.scope(name):
            gpu.empty("f4", (3,)), gpu.empty("u1", (2, 2))
    assert counter("driver_allocations") == before + 4
    log = capfd.readouterr().err
    assert "'logged', cycle 2: u8[2x2], 4 bytes, at offset 16" in log
    assert log.count("\n") == 4


@everywhere
@pytest.mark.parametrize("action", ["trim", "destroy"])
def test_trimming_and_destroying_return_the_memory_at_once(gpu, action):
    gpu.workspace(ring_slots=2)
    for _ in range(2):
        with gpu.scope():
            array = gpu.empty("u1", (100 * MIB,))
    free = gpu.free_bytes()
    getattr(keel, f"workspace_{action}")(gpu.handle, None)
    assert (counter("device_bytes"), gpu.free_bytes() >= free + 290 * MIB) == (0, True)
    with refused("invalid_handle"):
        info(array)
    with gpu.scope():
        gpu.empty("u1", (1024,))
    assert gpu.statistics().capacity == (1024 if action == "trim" else 1536)


def test_a_scope_closes_even_when_regrowth_fails(gpu, monkeypatch, capfd):
    gpu.workspace(initial_size=1000, overallocation=1.0, spill=K.SPILL_REALLOCATE)
    monkeypatch.setenv("KEEL_MEMORY_LIMIT", "1MiB")
    with gpu.scope():
        gpu.empty("u1", (600_000,))
    assert "workspace 'default' cannot grow" in capfd.readouterr().err
    assert (gpu.statistics().capacity, gpu.current_workspace(), counter("device_bytes")) == (2000, None, 2000)
    monkeypatch.delenv("KEEL_MEMORY_LIMIT")
    with gpu.scope():
        gpu.empty("u1", (600_000,))
    assert gpu.statistics().capacity == 1_200_000


@on("cuda", "standin")
@placements
@fresh
def test_a_workspace_goes_on_after_a_reset(gpu, driver, placement):
    gpu.workspace(initial_size=MIB, ring_slots=2, placement=placement)
    last = None
    for frame in range(3):
        with gpu.scope():
            array = gpu.copy(gpu.upload(np.full(100, frame)))
            with gpu.mapped(array) as values:
                assert_array_equal(values, frame)
            if last:
                assert_array_equal(gpu.download(last), frame - 1)
        last = array
        driver.reset()


@thoroughly_isolated
def test_100000_frames_allocate_nothing_and_stay_flat(target):
    growth = json.loads(run([BUILD / "tests/frame_loop", 100_000], target).stdout)
    print(growth)
    assert growth.pop("host_kib") < 256
    assert growth.pop("frames") == 100_000
    assert growth == {"allocations": 0, "device_bytes": 0, "pinned_bytes": 0, "handles": 0, "free_bytes": 0}


def test_a_slow_consumer_of_a_ring_sees_no_frame_corrupted(target):
    outcome = json.loads(run([BUILD / "tests/ring", 10_000], target).stdout)
    print(outcome)
    assert (outcome["right"], outcome["wrong"]) == (10_000, 0)
    assert 10 < outcome["held"] < 200


def test_eight_threads_with_a_client_each_give_the_serial_results(gpu):
    def frames(seed):
        with Client(gpu.id) as client:
            kernel, sums = client.compile(SCALE), []
            client.workspace(spill=K.SPILL_REALLOCATE)
            for frame in range(60):
                with client.scope():
                    array = client.upload(random_values("f8", (count := 500 + 97 * frame,), seed))
                    client.launch(kernel, cover(count), copy := client.copy(array), frame, count)
                    sums.append(client.download(copy).sum() + client.download(array).sum())
            return sums

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(frames, range(8))) == [frames(seed) for seed in range(8)]


def test_unwinding_closes_the_scopes_inside_and_no_others(gpu):
    outer, middle, inner = (returned(keel.workspace_open, gpu.handle, name) for name in "abc")
    keel.scope_unwind(middle)
    assert gpu.current_workspace() == "a"
    for scope in middle, inner:
        with refused("invalid_handle", "has been closed"):
            keel.scope_enter(scope)
    keel.scope_close(outer)
    assert [gpu.statistics(name).cycles for name in "abc"] == [1, 1, 1]


def test_a_retired_workspace_goes_when_it_closes_unless_it_is_made_again(gpu):
    with gpu.scope("kept"), gpu.scope("gone"):
        for name in "kept", "gone":
            keel.workspace_retire(gpu.handle, name)
        keel.workspace_create(gpu.handle, "kept", None)
        assert_array_equal(gpu.download(gpu.upload(np.arange(3))), np.arange(3))
    with refused("invalid_argument", "no workspace 'gone'; it has: kept"):
        gpu.statistics("gone")
    keel.workspace_retire(gpu.handle, "kept")
    with refused("invalid_argument", "it has: none"):
        gpu.statistics("kept")
