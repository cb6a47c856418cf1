"""A seeded storm of calls from several threads, on handles of every kind and state.

MISUSE_STEPS sets how many calls each thread makes, and MISUSE_SEED the first seed.
"""

import ctypes as c
import os
import random
import threading
import time
from collections import Counter
from functools import partial
from types import SimpleNamespace

import numpy as np
from numpy.testing import assert_array_equal
from support import SCALE, also_isolated, fresh, on
from support.abi import K, KeelError, counter, described, int64s, keel, library, returned, struct, types
from support.bundles import STORED
from support.client import Client, cover, host
from support.tour import examples

pytestmark = also_isolated
STEPS, SEED, THREADS = int(os.environ.get("MISUSE_STEPS", 20_000)), int(os.environ.get("MISUSE_SEED", 0)), 4
RECENT = 6
OPENING = threading.Lock()
# Keel knows a plug-in by an address that it never reads.
PLUGINS = [8, 16]
SMALL = np.zeros(16, "f4")
SAMPLE = "__global__ void sample(cudaTextureObject_t texture) {}"
PTX = b".version 7.0\n.target sm_52\n.address_size 64\n.visible .entry k() { ret; }\n"


class Storm:
    """One thread's calls. Handles are shared, so any may be released or closed by another thread in mid-call."""

    def __init__(self, seed, handles, left_out, examples):
        self.left_out, self.examples = left_out, examples
        self.random, self.handles, self.outcomes = random.Random(seed), handles, Counter()
        self.values = np.zeros(64)

    def pick(self, kind):
        luck = self.random.random()
        if luck < 0.04:
            kind = self.random.choice(list(self.handles))
        known = self.handles[kind]
        handle = self.random.choice((known if luck > 0.97 else known[-RECENT:]) or [0])
        return handle ^ 1 << self.random.randrange(64) if 0.04 <= luck < 0.06 else handle

    def make(self, kind, function, *arguments):
        self.handles[kind].append(returned(function, *arguments))

    def actions(self):
        pick, make, frame, shape = self.pick, self.make, host(self.values), int64s([64])

        def client():
            return pick("client")

        def array():
            return pick("array")

        def name():
            return self.random.choice(["a", "b"])

        def launch():
            arguments = (types["keel_arg"] * 3)(keel.arg_array(array()), keel.arg_int(1), keel.arg_int(0))
            keel.launch(client(), pick("kernel"), cover(64), arguments, 3)

        def record(count_blobs=False):
            owner, found = client(), types["keel_components"]()
            recording = returned(keel.record_begin, owner)
            try:
                source = returned(keel.record_input, recording, K.F64, 1, shape, 0)
                keel.record_output(recording, "out", returned(keel.copy, owner, source, 0), 0)
                keel.record_output(recording, "kept", array(), 0)
                if count_blobs:
                    mask = returned(keel.array_reshape, owner, source, 2, int64s([8, 8]), 0)
                    keel.image_components(owner, mask, struct("components_options", max_blobs=4), None, found)
                    keel.record_output(recording, "blobs", found.blobs, 0)
                make("pipeline", keel.record_end, recording, struct("pipeline_options", when_busy=K.BUSY_DROP))
            except KeelError:
                keel.release(recording)
                raise

        def submit():
            given = keel.arg_host(frame) if self.random.random() < 0.5 else keel.arg_array(array())
            make("ticket", keel.pipeline_submit_async, client(), pick("pipeline"), c.byref(given), 1, 0)

        def apply():
            operands = (types["keel_arg"] * 2)(keel.arg_array(array()), keel.arg_array(array()))
            make("expression", keel.expression_apply, client(), "add", operands, 2)

        def unwind():
            owner = client()
            mark = returned(keel.mark, owner)
            make("array", keel.array_zeros, owner, K.F64, 1, shape, 0)
            keel.release_to_mark(owner, mark)

        def close_all():
            """For about as long as the linger, so that the next open races its end."""
            with OPENING:
                for handle in self.handles["client"][-200:]:
                    library.keel_close(handle)
                time.sleep(self.random.uniform(0, 0.005))

        def open_client():
            with OPENING:
                make("client", keel.open, struct("open_options", flags=K.QUEUE_WARNINGS))

        def sample():
            grid, texture = cover(1), keel.arg_texture(pick("texture"))
            keel.launch(client(), returned(keel.kernel_compile, client(), SAMPLE, None, None), grid, texture, 1)

        def number():
            operands = (types["keel_operand"] * 1)((b"i", keel.arg_index(0), 0))
            keel.map(client(), "i", operands, 1, 0, None, array(), None)

        def call_toolbox():
            value, output = types["keel_toolbox_value"](K.TOOLBOX_HANDLE, array()), types["keel_toolbox_value"]()
            toolbox = pick("toolbox")
            keel.toolbox_call(toolbox, "hold", value, 1, output, 1)
            self.handles["expression"].append(output.handle)
            keel.toolbox_call(toolbox, "uminus", output, 1, value, 1)

        def operate():
            """Any declared operation. Its other arrays are stale, and most operations refuse the shape of these."""
            example, owner = self.random.choice(self.examples), SimpleNamespace(handle=client())
            owner.make = partial(Client.make, owner)
            example.given(**{parameter: array() for parameter in example.named("View", "Target")}).run(owner)

        def read_text():
            keel.kernel_find_symbol(PTX, len(PTX), None, c.c_char_p())
            keel.kernel_find_prototype(STORED / "every_type.cu", "every_type", c.c_char_p())
            keel.nvcc_path(c.c_char_p()), keel.last_error_in(K.LANGUAGE_MATLAB)

        def plugin():
            return self.random.choice(PLUGINS)

        def free():
            keel.plugin_release(plugin(), 0, self.random.randrange(2), pick("memory"), c.c_int32())

        def adopt():
            keel.plugin_adopt(plugin(), struct("plugin_object", kind=1, handle=pick("memory"), destructor=1))

        def plugin_copy():
            keel.plugin_copy(plugin(), 0, self.values.ctypes.data, SMALL.ctypes.data, SMALL.nbytes, None, c.c_int32())

        kinds = [
            "texture",
            "toolbox",
            "expression",
            "array",
            "array",
            "kernel",
            "scope",
            "scope",
            "ticket",
            "ticket",
            "mapping",
            "access",
            "pipeline",
        ]
        weighted = {
            "open": (1, open_client),
            "close": (0.3, lambda: keel.close(client())),
            "close all": (0.05, close_all),
            "shutdown": (0.2, keel.shutdown),
            "release": (12, lambda: keel.release(pick(self.random.choice(kinds)))),
            "retain": (1, lambda: make("array", keel.retain, client(), array())),
            "keep": (1, lambda: keel.keep(array())),
            "unwind": (1, unwind),
            "upload": (4, lambda: make("array", keel.upload, client(), frame)),
            "download": (3, lambda: keel.download(client(), array(), frame)),
            "view": (1, lambda: make("array", keel.array_slice, client(), array(), 0, 0, 64, 1)),
            "copy": (2, lambda: make("array", keel.copy, client(), array(), self.random.choice([0, array()]))),
            "apply": (1, apply),
            "evaluate": (1, lambda: make("array", keel.expression_evaluate, client(), pick("expression"), 0, 0)),
            "fill": (1, lambda: keel.fill(client(), array(), keel.arg_int(0))),
            "resize": (1, lambda: keel.array_resize(client(), array(), 1, shape)),
            "freeze": (0.2, lambda: keel.array_freeze(array())),
            "detach": (1, lambda: make("array", keel.array_detach, client(), array())),
            "map": (0.5, lambda: make("mapping", keel.array_map, client(), array(), K.WRITE, host(self.values))),
            "access": (0.5, lambda: make("access", keel.access_begin, client(), array(), K.READ, None, c.c_void_p())),
            "pin": (0.3, lambda: make("pinned", keel.pinned_allocate, client(), 512, c.c_void_p())),
            "compile": (0.5, lambda: make("kernel", keel.kernel_compile, client(), SCALE, None, None)),
            "launch": (3, launch),
            "event": (0.5, lambda: make("event", keel.event_record, client())),
            "elapsed": (0.5, lambda: keel.event_elapsed(pick("event"), pick("event"), c.c_double())),
            "synchronize": (1, lambda: keel.synchronize(client())),
            "trim": (0.3, lambda: keel.trim(client())),
            "report": (0.1, lambda: keel.memory_report(c.c_char_p())),
            "open scope": (1, lambda: make("scope", keel.workspace_open, client(), name())),
            "enter scope": (1, lambda: keel.scope_enter(pick("scope"))),
            "destroy workspace": (0.5, lambda: keel.workspace_destroy(client(), name())),
            "record": (1, record),
            "submit": (3, submit),
            "wait": (1, lambda: keel.ticket_wait(pick("ticket"), K.STAGE_DONE, 5)),
            "watch": (0.5, lambda: keel.ticket_os_handle(pick("ticket"), K.STAGE_DONE, c.c_int64())),
            "read": (1, lambda: keel.ticket_read(pick("ticket"), "out", frame)),
            "output": (1, lambda: make("array", keel.ticket_array, client(), pick("ticket"), "out")),
            "statistics": (0.3, lambda: described(keel.pipeline_describe, "pipeline_info", pick("pipeline"))),
            "reduce": (
                0.5,
                lambda: keel.expression_reduce(client(), pick("expression"), K.REDUCE_SUM, None, 0, c.c_uint64()),
            ),
            "number": (0.5, number),
            "operate": (2, operate),
            "texture": (
                0.5,
                lambda: make(
                    "texture", keel.texture_create, client(), returned(keel.upload, client(), host(SMALL)), None
                ),
            ),
            "sample": (0.5, sample),
            "unwind scope": (0.5, lambda: keel.scope_unwind(pick("scope"))),
            "retire workspace": (0.3, lambda: keel.workspace_retire(client(), name())),
            "record blobs": (1, lambda: record(count_blobs=True)),
            "count blobs": (1, lambda: keel.ticket_blob_count(pick("ticket"), "blobs", c.c_int64())),
            "open toolbox": (0.5, lambda: make("toolbox", keel.toolbox_open, client(), 0)),
            "call toolbox": (2, call_toolbox),
            "read text": (0.1, read_text),
            "plugin open": (0.3, lambda: keel.plugin_open(plugin(), c.c_uint32())),
            "plugin close": (0.1, lambda: keel.plugin_close(plugin())),
            "plugin client": (0.1, lambda: make("client", keel.plugin_client, plugin(), 0)),
            "plugin allocate": (0.3, lambda: make("memory", keel.plugin_allocate, plugin(), 0, 512)),
            "plugin free": (0.3, free),
            "plugin adopt": (0.2, adopt),
            "plugin reset": (0.2, lambda: keel.plugin_reset(plugin(), 0, struct("plugin_object"))),
            "plugin memory": (0.1, lambda: keel.plugin_memory_info(plugin(), 0, c.c_uint64(), None)),
            "plugin copy": (0.1, plugin_copy),
        }
        return {name: action for name, action in weighted.items() if not name.startswith(self.left_out)}

    def run(self):
        actions = self.actions()
        for name in self.random.choices(list(actions), [weight for weight, _ in actions.values()], k=STEPS):
            try:
                actions[name][1]()
                self.outcomes[name] += 1
            except KeelError as refusal:
                self.outcomes[str(refusal) if str(refusal).startswith(("internal", "driver")) else "refused"] += 1


@on("cpu", "cuda", "standin")
@fresh(KEEL_LINGER_MS=1, KEEL_LOG="off", KEEL_NVCC="true")
def test_nothing_crashes_hangs_or_leaks(target, is_isolated):
    kinds = "client array expression kernel scope ticket mapping access pipeline pinned event texture toolbox memory"
    handles = {kind: [] for kind in kinds.split()}
    with Client() as gpu:
        listed = examples(gpu)
    # An isolated device lends no array, and plug-ins do not run on one.
    left_out = ("access", "plugin") * is_isolated
    storms = [Storm(SEED + number, handles, left_out, listed) for number in range(THREADS)]
    threads = [threading.Thread(target=storm.run) for storm in storms]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    for plugin in PLUGINS:
        library.keel_plugin_close(plugin)
    for client in handles["client"]:
        library.keel_close(client)

    outcomes = sum((storm.outcomes for storm in storms), Counter())
    assert outcomes.total() == STEPS * THREADS
    # Each call has worked at some time, and none has failed in Keel or in the driver.
    assert set(outcomes) | {"shutdown"} == {*storms[0].actions(), "refused"}
    assert counter("contexts_created") > 1
    keel.shutdown()
    left = ["clients", "handles", "device_bytes", "pinned_bytes", "staging_bytes", "contexts_live", "threads"]
    assert {name: counter(name) for name in left} == dict.fromkeys(left, 0)
    with Client() as gpu:
        assert_array_equal(gpu.download(gpu.upload(np.arange(5))), np.arange(5))
