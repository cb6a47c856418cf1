"""Windows' display driver, which WSL uses too, as tests/standin/wddm.c has it."""

import time

import numpy as np
import pytest
from support import SCALE, fresh, isolated, on
from support.abi import K, counter, keel
from support.client import Client, assert_same, exact, random_values, refused
from support.pipelines import Recording, is_raised
from support.process import COMMAND, run

pytestmark = on("standin")
MIB = 1 << 20


def wddm(**more):
    return fresh(STANDIN_WDDM=1, **more)


def copier(gpu, count):
    recording = Recording(gpu)
    return recording.end({"out": gpu.copy(gpu.copy(recording.input("u1", (count,))))})


def is_done_soon(ticket):
    deadline = time.perf_counter() + 10
    while not ticket.poll() and time.perf_counter() < deadline:
        pass
    return ticket.poll()


def frames_make_progress(gpu):
    """However they are waited for, and with more of them than there are slots."""
    frames = [random_values("u1", (3 * MIB,), seed) for seed in range(3)]
    pipeline = copier(gpu, 3 * MIB)
    waits = [
        is_done_soon,
        lambda ticket: is_raised(ticket.os_handle(), 10),
        lambda ticket: not ticket.wait(timeout_ms=9000),
    ]
    for is_finished in waits:
        tickets = [pipeline.submit(frame) for frame in frames]
        for ticket, frame in zip(tickets, frames, strict=True):
            with ticket:
                assert is_finished(ticket)
                assert_same(ticket.output(), frame)


def transfers_arrive(gpu):
    for count in 100, MIB // 4, 40 * MIB:
        values = random_values("u1", (count,))
        for view in values, values[::2]:
            assert_same(gpu.download(gpu.upload(view)), view)
            gpu.download(gpu.upload(view), into := np.zeros(2 * len(view), "u1")[::2])
            assert_same(into, view)
    with gpu.mapped(array := gpu.upload(values), K.WRITE) as mirror:
        mirror[:5] = 7
    assert_same(gpu.download(array), np.r_[[7] * 5, values[5:]])


@pytest.mark.parametrize("pools", [1, 0])
@pytest.mark.parametrize("pin_limit", [256 * MIB, MIB, 0])
@wddm()
def test_frames_and_transfers_go_through_whatever_can_be_pinned(target, driver, monkeypatch, pools, pin_limit):
    monkeypatch.setenv("STANDIN_POOLS", str(pools)), monkeypatch.setenv("STANDIN_PIN_LIMIT", str(pin_limit))
    with Client() as gpu, Client() as other:
        frames_make_progress(gpu), transfers_arrive(gpu)
        # One client's stream waits for another's, which nothing else has flushed.
        filled = gpu.zeros("i4", (9,))
        gpu.fill(filled, 4)
        assert_same(other.download(other.make(keel.retain, filled)), 4)
    keel.shutdown()
    assert driver.ledger() == {}


@isolated
@pytest.mark.parametrize("pin_limit", [256 * MIB, 0])
@wddm()
def test_they_go_through_a_worker_too(target, monkeypatch, pin_limit):
    monkeypatch.setenv("STANDIN_PIN_LIMIT", str(pin_limit))
    with Client() as gpu:
        frames_make_progress(gpu), transfers_arrive(gpu)


@wddm(STANDIN_PIN_LIMIT=MIB)
def test_memory_that_was_asked_for_as_pinned_is_pinned_or_refused(gpu):
    for ask in lambda: gpu.pinned(2 * MIB), lambda: gpu.register(np.zeros(2 * MIB, "u1")):
        with refused("out_of_memory", "cannot pin 2.0 MiB more.*use ordinary memory"):
            ask()
    assert counter("pinned_bytes") == 0
    for _ in range(5):
        handle, _ = gpu.pinned(MIB)
        keel.release(handle)


@wddm()
def test_the_watchdogs_timeout_comes_with_its_own_advice(target):
    assert "under WDDM, with a watchdog" in run([COMMAND, "info"], target, status=1).stdout
    for device in "isolated:cuda", "cuda":
        with Client(device) as gpu, refused("kernel_fault", "watchdog.*split the work.*TdrDelay"):
            gpu.launch(gpu.compile(SCALE), exact(10**6, 1), gpu.zeros("f8", (1,)), 2, 1)
            gpu.synchronize()


@pytest.mark.parametrize("code", [226, 700, 702, 710, 714, 719, 721, 810, 911])
@fresh(KEEL_LOG="off")
def test_each_error_that_ends_a_context_is_a_fault(target, driver, code):
    with Client() as gpu, refused("kernel_fault", f"CUDA error {code}.*restarting the process"):
        driver.library.standin_fault(code)
        gpu.synchronize()


@pytest.mark.parametrize("pools", [1, 0])
@wddm()
def test_an_over_full_card_is_warned_of_once_and_a_busy_one_is_not(target, monkeypatch, pools):
    monkeypatch.setenv("STANDIN_POOLS", str(pools))
    with Client() as gpu:
        for size in 700, 500, 800:
            keel.release(gpu.empty("u1", (size * MIB,))), gpu.synchronize()
        gpu.empty("u1", (900 * MIB,))
        assert gpu.warnings() == []
        for _ in range(3):
            gpu.empty("u1", (200 * MIB,))
        [warning] = gpu.warnings("memory_spill")
        assert "cuda:0 is full: it has 1.0 GiB, of which Keel's arrays hold 1.1 GiB" in warning


@fresh(STANDIN_POOLS=0)
def test_without_pools_a_frame_loop_frees_nothing_and_what_is_kept_has_a_bound(gpu, driver):
    def frame(size):
        with gpu.releasing():
            gpu.fill(gpu.copy(gpu.zeros("u1", (size,))), 1)

    frame(MIB)
    driver.fail("cuMemFree", 1), [frame(MIB - turn) for turn in range(50)]
    assert (driver.fail("", 0), driver.ledger()["allocations"]) == (1, 2)

    for size in range(20, 60, 3):
        frame(size * MIB)
    assert gpu.free_bytes() > 700 * MIB
    keel.trim(gpu.handle)
    assert "allocations" not in driver.ledger()
