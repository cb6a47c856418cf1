"""One suite for every device, in process and isolated.

A test that needs a GPU is skipped without one, unless --require-gpu is given.
"""

import ctypes
import functools
import os
import sys

import pytest

# Each test process would otherwise start a spinning thread for each core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
pytest.register_assert_rewrite("support")

from support.abi import IS_WINDOWS, ROOT, counter, keel, returned  # noqa: E402
from support.client import Client  # noqa: E402
from support.driver import Driver  # noqa: E402
from support.process import ISOLATED, device_for, run  # noqa: E402

collect_ignore = [] if IS_WINDOWS else ["windows"]

IS_FRESH_PROCESS = "KEEL_TEST_FRESH" in os.environ
LEAK_COUNTERS = ["clients", "handles", "device_bytes", "pinned_bytes"]


def pytest_addoption(parser):
    parser.addoption("--require-gpu", action="store_true", help="fail without a GPU")
    parser.addoption("--only-gpu", action="store_true", help="leave out what runs on cpu or the stand-in")
    parser.addoption("--isolate-all", action="store_true", help="run every test that can on the isolated device too")
    parser.addoption("--shard", default="0/1", help="I/N runs every Nth test, from number I")


@functools.cache
def has_gpu():
    return returned(keel.device_count, kind=ctypes.c_int32) > 1 and not Driver().is_standin


def pytest_sessionstart(session):
    if session.config.getoption("--require-gpu") and not has_gpu():
        pytest.exit("there is no GPU, and this is the GPU suite", returncode=1)


def target_of(item):
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    return parameters.get("target")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--only-gpu"):
        items[:] = [item for item in items if target_of(item) == "cuda"]
    first, step = map(int, config.getoption("--shard").split("/"))
    items[:] = items[first::step]


def pytest_runtest_setup(item):
    if target_of(item) == "cuda" and not IS_FRESH_PROCESS and not has_gpu():
        pytest.skip("needs a GPU")
    if IS_WINDOWS and (mark := item.get_closest_marker("linux")):
        pytest.skip(mark.args[0])


def pytest_generate_tests(metafunc):
    """Tests run on cpu and cuda unless they say otherwise with @on, and on the isolated device if they ask to."""
    if "target" not in metafunc.fixturenames:
        return
    marker = metafunc.definition.get_closest_marker
    if not any("target" in mark.args[0] for mark in metafunc.definition.iter_markers("parametrize")):
        metafunc.parametrize("target", ["cpu", "cuda"])
    if "driver" in metafunc.fixturenames or marker("in_process") or marker("counts_compiles"):
        return
    options = marker("also_isolated").kwargs if marker("also_isolated") else {}
    direct, isolated = pytest.param(False, id="direct"), pytest.param(True, id="isolated", **options)
    if marker("isolated"):
        metafunc.parametrize("is_isolated", [isolated], indirect=True)
    elif marker("also_isolated") or metafunc.config.getoption("--isolate-all"):
        metafunc.parametrize("is_isolated", [direct, isolated], indirect=True)


@pytest.fixture(autouse=True)
def is_isolated(request, monkeypatch):
    chosen = getattr(request, "param", False)
    monkeypatch.setenv(ISOLATED, "isolated:" * chosen)
    return chosen


def is_delegated(item):
    needs_own_process = item.get_closest_marker("fresh") or (
        target_of(item) == "standin" and "gpu" in item.fixturenames
    )
    return needs_own_process and not IS_FRESH_PROCESS


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    if not is_delegated(pyfuncitem):
        return None
    mark = pyfuncitem.get_closest_marker("fresh")
    variables = (mark.kwargs if mark else {}) | {"KEEL_TEST_FRESH": 1, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1}
    command = [sys.executable, "-m", "pytest", pyfuncitem.nodeid]
    command += ["--isolate-all"] * pyfuncitem.config.getoption("--isolate-all")
    # Some compile every built-in kernel, which takes two minutes on an idle core.
    output = run(command, target_of(pyfuncitem) or "cpu", cwd=ROOT, timeout=600, **variables).stdout
    assert "1 passed" in output
    return True


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """One for the whole run, unless KEEL_TEST_CACHE names one that lasts. Workers have folders side by side."""
    own = tmp_path_factory.getbasetemp()
    if not IS_FRESH_PROCESS:
        for_this_run = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "cache"
        os.environ["KEEL_CACHE_DIR"] = os.environ.get("KEEL_TEST_CACHE", str(for_this_run))


@pytest.fixture(autouse=True)
def no_cache_for_counting(request, monkeypatch):
    if request.node.get_closest_marker("counts_compiles"):
        monkeypatch.setenv("KEEL_CACHE_DIR", "off")


@pytest.fixture
def gpu(request, target, is_isolated):
    """A client on the target. The test fails if closing it does not bring the counters back."""
    if is_delegated(request.node):
        yield None
        return
    before = {name: counter(name) for name in LEAK_COUNTERS}
    with Client(device_for(target)) as client:
        yield client
    assert {name: counter(name) for name in LEAK_COUNTERS} == before


@pytest.fixture
def driver(request):
    return None if is_delegated(request.node) else Driver()
