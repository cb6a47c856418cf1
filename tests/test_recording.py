"""What can be recorded, and that a replay gives what the same calls give."""

import ctypes as c
import os
import time

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import SCALE, also_isolated, fresh, linux, on
from support.abi import K, counter, keel, returned
from support.client import Client, argument, cover, exact, random_values, refused
from support.images import noise
from support.ops import components, evaluate, image, reduce
from support.pipelines import Recording

pytestmark = also_isolated
SIZE = (70, 300)


def test_a_replay_gives_what_the_same_calls_give(gpu):
    dark, scale = gpu.upload(noise("u1", SIZE) // 8), gpu.compile(SCALE)

    def steps(frame):
        smooth = image(gpu, "gaussian", evaluate(gpu, "x - dark", "u1", x=frame, dark=dark), 5, 5, 0, 0)
        found = components(gpu, image(gpu, "open", image(gpu, "threshold_otsu", smooth), None, 3, 3), max_blobs=500)
        canvas = gpu.zeros("u1", (80, 310))
        gpu.copy(gpu.view(smooth, np.s_[::-1]), gpu.view(canvas, np.s_[5:75], np.s_[3:303]))
        means = reduce(gpu, gpu.copy(smooth), "mean", (0,))
        gpu.launch(scale, cover(300), means, 0.5, 300)
        return {"count": found.count, "labels": found.labels, "blobs": found.blobs, "canvas": canvas, "means": means}

    frames = [noise("u1", SIZE, 1, seed) for seed in range(6)]
    expected = [{name: gpu.download(array) for name, array in steps(gpu.upload(frame)).items()} for frame in frames]
    recording = Recording(gpu)
    pipeline = recording.end(steps(recording.input("u1", SIZE)), slots=3)
    keel.release(dark)
    keel.release(scale)
    for first in 0, 3:
        for ticket, outputs in zip(
            [pipeline.submit(frame) for frame in frames[first:][:3]], expected[first:], strict=False
        ):
            with ticket:
                for name, values in outputs.items():
                    assert_array_equal(ticket.output(name), values, name, strict=True)


def test_recording_runs_nothing_and_temporaries_take_turns(gpu):
    before, recording = counter("driver_allocations"), Recording(gpu)
    value = recording.input("u1", (1 << 20,))
    for _ in range(12):
        value = evaluate(gpu, "x + 1", "u1", x=value)
    assert counter("driver_allocations") == before
    pipeline = recording.end({"out": value}, slots=3)
    about, allocations = pipeline.describe(), counter("driver_allocations")
    assert (about.temporary_bytes, about.device_bytes) == (2 << 20, 8 << 20)
    assert "a pipeline of 3 slots" in returned(keel.memory_report, kind=c.c_char_p).decode()
    assert_array_equal(pipeline.run(np.full(1 << 20, 5, "u1")), 17)
    assert counter("driver_allocations") == allocations


def test_numbers_change_with_each_submit(gpu):
    scale = gpu.compile(SCALE)
    shift = gpu.compile("__global__ void shift(double *x, const double *by) { x[threadIdx.x] += *by; }")
    recording = Recording(gpu)
    frame, level, gain = recording.input("u1", (4, 8)), recording.input("i4"), recording.input("f8")
    kept = image(gpu, "threshold", frame, argument(level), mode=K.THRESHOLD_TO_ZERO)
    result = evaluate(gpu, "x + gain", "f8", x=kept, gain=gain)
    gpu.launch(scale, cover(32), result, gain, 32)
    gpu.launch(shift, exact(1, 32), result, gain)
    pipeline, values = recording.end({"out": result}, slots=2), noise("u1", (4, 8))

    compiled = counter("compilations")
    for pairs in [(100, 2.0), (100, 2.0)], [(7, 2.0), (100, -0.5)], [(100, 2), (200, 3)]:
        for ticket, (at, by) in zip([pipeline.submit(values, *pair) for pair in pairs], pairs, strict=True):
            with ticket:
                assert_array_equal(ticket.output(), (values * (values > at) + float(by)) * by + by)
    assert counter("compilations") == compiled
    with refused("invalid_argument", r"inputs\[2\]: a kernel takes it by value"):
        pipeline.submit(values, 1, np.array(2.0))
    with refused("invalid_argument", r"inputs\[1\]: 0.5 is not a whole number"):
        pipeline.submit(values, 0.5, 1)


def test_a_number_that_a_frame_changes_is_fresh_for_the_next(gpu):
    recording = Recording(gpu)
    number = recording.input("i4")
    evaluate(gpu, "x * 2", 0, number, x=number)
    pipeline = recording.end({"out": gpu.copy(number)}, slots=1)
    assert [pipeline.run(21) for _ in range(3)] == [42] * 3


def test_only_an_input_may_be_passed_by_value(gpu):
    scale, values, plain = gpu.compile(SCALE), gpu.zeros("f8", (4,)), gpu.zeros("f8", ())
    with refused("invalid_argument", "argument 2.*needs a value"):
        gpu.launch(scale, cover(4), values, plain, 4)
    recording = Recording(gpu)
    for wrong in plain, gpu.zeros("f8", ()), recording.input("f4"):
        with refused("invalid_argument", "argument 2.*needs a value"):
            gpu.launch(scale, cover(4), values, wrong, 4)


def test_arrays_from_before_are_shared_by_all_frames_and_ordered_with_other_work(gpu):
    gain, total = gpu.upload(np.array(2)), gpu.zeros("i8", (1000,))
    recording = Recording(gpu)
    evaluate(gpu, "total + x * gain", 0, total, total=total, x=recording.input("i8", (1000,)), gain=gain)
    pipeline, ones = recording.end({"out": total}), np.ones(1000, "i8")
    tickets = [pipeline.submit(ones) for _ in range(2)]
    gpu.fill(gain, 10)
    tickets.append(pipeline.submit(ones))
    with gpu.mapped(gain, K.WRITE) as mirror:
        mirror[...] = 100
        with refused("busy", "recorded with.*mapped"):
            pipeline.submit(ones)
    tickets.append(pipeline.submit(ones))
    assert_array_equal(gpu.download(total), 114)
    assert [ticket.output()[-1] for ticket in tickets] == [2, 4, 14, 114]


def test_an_array_that_moves_is_followed(gpu):
    table = gpu.upload(np.arange(5))
    recording = Recording(gpu)
    pipeline = recording.end({"out": table}, slots=1)
    assert_array_equal(pipeline.run(), np.arange(5))
    with Client("cpu") as other:
        if gpu.id != "cpu":
            keel.array_relocate(other.handle, table)
            with refused("invalid_argument", "recorded with: the array is on cpu"):
                pipeline.run()
        gpu.zeros("i8", (5,))
        keel.array_relocate(gpu.handle, table)
    assert_array_equal(pipeline.run(), np.arange(5))


def test_a_constant_is_set_between_frames(gpu):
    read = gpu.compile("__constant__ int value; __global__ void read(int *out) { *out = value; }")
    recording = Recording(gpu)
    gpu.launch(read, exact(1, 1), out := gpu.empty("i4", (1,)))
    pipeline, tickets = recording.end({"out": out}), []
    for value in 3, 4, 5:
        gpu.set_constant(read, "value", np.int32([value]))
        tickets.append(pipeline.submit())
    assert [ticket.output()[0] for ticket in tickets] == [3, 4, 5]


def test_outputs_may_be_views_inputs_or_empty(gpu):
    recording = Recording(gpu)
    frame = recording.input("i2", (6, 9), "F")
    outputs = {"same": frame, "part": gpu.view(frame, np.s_[4:0:-1], np.s_[::2]), "turned": gpu.permute(frame, (1, 0))}
    pipeline, values = recording.end(outputs | {"none": gpu.empty("f4", (0, 3))}), random_values("i2", (6, 9))
    with pipeline.submit(values) as ticket:
        assert_array_equal(ticket.output("same"), values)
        assert_array_equal(ticket.output("part"), values[4:0:-1, ::2])
        assert_array_equal(ticket.output("turned"), values.T)
        assert ticket.output("none").shape == (0, 3)
        with refused("invalid_argument", "no output 'other'; it has: same, part"):
            ticket.output("other")


def test_a_call_that_cannot_be_recorded_is_refused_with_the_reason(gpu, tmp_path):
    values, scale = np.ones(4), gpu.compile("__constant__ int k;\n" + SCALE.replace("factor;", "factor + k;"))
    existing, earlier = gpu.upload(values), Recording(gpu)
    other = earlier.end({"out": existing})
    recording = Recording(gpu)
    frame = recording.input("f8", (4,))
    transfers = counter("uploads"), counter("downloads")
    for pattern, action in {
        "a download cannot.*keel_record_output": lambda: gpu.download(frame),
        "a download cannot": lambda: gpu.save(existing, tmp_path / "a.npy"),
        "an upload cannot.*declare an input": lambda: gpu.upload(values),
        "an upload cannot": lambda: gpu.upload_into(values, existing),
        "a wait for the device cannot": gpu.synchronize,
        "an event cannot": lambda: gpu.make(keel.event_record),
        "a host array's copies cannot": lambda: gpu.launch(scale, cover(4), values, 2, 4),
        "a mapping cannot": lambda: gpu.mapped(existing).__enter__(),
        "setting a constant cannot": lambda: gpu.set_constant(scale, "k", np.int32([1])),
        "another library's work cannot": lambda: gpu.make(keel.access_begin, frame, K.READ, None, c.c_void_p()),
        "work on its stream cannot": lambda: gpu.make(keel.client_stream),
        "moving an array": lambda: gpu.make(keel.array_detach, existing),
        "a submit cannot": other.submit,
    }.items():
        with refused("unsupported", f"(recording a pipeline, and {pattern}|{gpu.id} works in another process)"):
            action()
    assert (counter("uploads"), counter("downloads")) == transfers
    with refused("busy", "recording already"):
        Recording(gpu)
    assert_array_equal(recording.end({"out": gpu.copy(frame)}).run(values), values)


def test_a_recorded_array_has_no_memory_and_a_workspaces_cannot_be_kept(gpu):
    with gpu.scope("frame"), Client(gpu.id) as other:
        passing, recording = gpu.zeros("f4", (3,)), Recording(gpu)
        made = gpu.copy(recording.input("f4", (3,)))
        with refused("invalid_argument", "source: the array is freed at the end of its workspace's cycle.*detach"):
            gpu.copy(passing)
        with refused("invalid_argument", "made in a recording"):
            other.download(made)
        pipeline = recording.end({"out": made})
    assert_array_equal(pipeline.run(np.float32([1, 2, 3])), [1, 2, 3])
    for use in (
        gpu.download,
        lambda array: gpu.mapped(array).__enter__(),
        lambda array: Recording(gpu).output("a", array),
    ):
        with refused("invalid_argument", "made in a recording"):
            use(made)


@pytest.mark.parametrize("way", ["release", "mark"])
def test_an_abandoned_recording_gives_the_client_back(gpu, way):
    array = gpu.zeros("i4", (3,))
    with gpu.releasing():
        recording = Recording(gpu)
        gpu.fill(array, 7)
        if way == "release":
            keel.release(recording.handle)
    assert_array_equal(gpu.download(array), 0)
    with refused("invalid_handle", "recording: this is a recording that was released"):
        recording.end()


def test_after_a_failed_end_the_recording_goes_on(gpu):
    recording = Recording(gpu)
    frame = recording.input("u1", (1 << 20,))
    with refused("invalid_argument", "nothing was recorded"):
        recording.end()
    recording.output("out", gpu.view(frame, np.s_[:10]))
    with refused("invalid_argument", "an output 'out' already"):
        recording.output("out", frame)
    for pattern, options in ("slots is 65", {"slots": 65}), ("when_busy is 3", {"when_busy": 3}):
        with refused("invalid_argument", pattern):
            recording.end(**options)
    held = counter("device_bytes")
    keel.setting_set("memory_limit", str(held + (3 << 20)))
    try:
        with refused("out_of_memory", "KEEL_MEMORY_LIMIT"):
            recording.end(slots=4)
        assert counter("device_bytes") == held
        assert_array_equal(recording.end(slots=2).run(np.ones(1 << 20, "u1")), 1)
    finally:
        keel.setting_set("memory_limit", None)


@on("cpu")
@linux
@fresh(KEEL_CACHE_DIR="off")
def test_a_recordings_kernels_compile_side_by_side(target, tmp_path):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two cores")
    compiler, gate = tmp_path / "held-g++", tmp_path / "gate"
    wait = f'for _ in $(seq 200); do [ -e "{gate}" ] && exec g++ "$@"; sleep 0.1; done; exit 1'
    compiler.write_text(f'#!/bin/sh\ntouch "{tmp_path}/started.$$"\n{wait}\n')
    compiler.chmod(0o755)
    keel.setting_set("cxx", compiler)
    with Client() as gpu:
        recording = Recording(gpu)
        flipped = image(gpu, "flip", recording.input("u1", (1, 3)), K.FLIP_HORIZONTAL)
        largest = image(gpu, "dilate", flipped, None, 3, 1)
        deadline = time.monotonic() + 10
        while len(list(tmp_path.glob("started.*"))) < 2:
            assert time.monotonic() < deadline
            time.sleep(0.05)
        gate.touch()
        assert recording.end({"out": largest}).run(np.uint8([[1, 2, 3]])).tolist() == [[3, 3, 2]]
