"""Long runs grow neither the device's memory nor the host's.

ENDURANCE_FRAMES and ENDURANCE_RELOADS set their lengths. A release gets a million and 10,000.
"""

import collections
import os

import numpy as np
from support import fresh, in_process, linux, on
from support.abi import counter, keel
from support.client import Client
from support.octave import FOLDERS, octave
from support.ops import components, image
from support.pipelines import Recording
from support.process import BUILD, heap_in_use, resident_bytes
from support.scenes import blobs

pytestmark = [in_process("reads this process's memory"), linux("reads /proc")]
FRAMES, RELOADS = int(os.environ.get("ENDURANCE_FRAMES", 3000)), int(os.environ.get("ENDURANCE_RELOADS", 100))
# In all, and not for each frame. The driver and the interpreter keep a little as they go.
SLACK = {"heap": 64 << 10, "resident": 2 << 20}


@on("cuda", "standin")
@fresh(GLIBC_TUNABLES="glibc.malloc.tcache_count=0")
def test_an_inspection_with_an_fft(target):
    golden = blobs((128, 128)).astype("u1") * 200
    golden[50:70, 50:70] = 0
    frames = [np.roll(golden, shift, (0, 1)) for shift in [(1, 2), (-3, 0), (2, -2)]]
    for frame in frames:
        frame[57:61, 57:61] = 255
    with Client() as gpu:
        reference, recording = gpu.upload(golden), Recording(gpu)
        frame = recording.input("u1", golden.shape)
        upright = image(gpu, "align", frame, image(gpu, "phase_correlate", frame, reference), 0, 0, 0, 0)
        defects = image(gpu, "threshold", upright, keel.arg_int(230))
        pipeline = recording.end({"out": components(gpu, defects, max_blobs=4).blobs})
        under_way = collections.deque()

        def reading(count):
            for number in range(count):
                under_way.append(pipeline.submit(frames[number % 3]))
                while len(under_way) > (2 if number + 1 < count else 0):
                    with under_way.popleft() as ticket:
                        assert ticket.blob_count() == 1 or target == "standin"
            device = {"device": -gpu.free_bytes(), "allocations": counter("driver_allocations")}
            return device | {"heap": heap_in_use(), "resident": resident_bytes()}

        before, after = reading(2000), reading(FRAMES)
    growth = {name: after[name] - before[name] for name in before}
    print(f"{FRAMES} frames grew {growth}")
    assert {name: grown for name, grown in growth.items() if grown > SLACK.get(name, 0)} == {}


@on("cuda")
def test_reloads_of_a_mex_file_for_mexcuda(target):
    code = f"""keel.counter('clients'); readings = zeros(2);
        for run = 1:2
            for turn = 1:[100, {RELOADS}](run)
                [last, free] = resetting(single([1, turn])); clear resetting;
                assert(last == 2 * turn && ~is_mapped('resetting'));
            end
            kib = regexp(fileread('/proc/self/status'), 'VmRSS:\\s*(\\d+)', 'tokens'){{1}};
            readings(run, :) = [-free, 1024 * str2double(kib)];
        end
        printf('%d %d\\n', diff(readings))"""
    device, resident = map(int, octave(code, target, [*FOLDERS, BUILD / "cuda_mex"]).split())
    print(f"{RELOADS} reloads grew the device's memory by {device}, and the host's by {resident}")
    assert (device, resident < SLACK["resident"]) == (0, True)
