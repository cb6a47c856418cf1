"""The ABI only grows: tests/stored/abi.txt has every function, layout, constant, setting and counter released."""

import pytest
from support import snapshot
from support.abi import HEADER


def test_nothing_released_has_changed_or_gone():
    assert snapshot.released() - snapshot.current() == set()


def test_additions_are_in_the_snapshot():
    assert snapshot.current() - snapshot.released() == set(), "in tests/, run python -m support.snapshot"


@pytest.mark.parametrize(
    ("old", "new", "is_break"),
    [
        ("keel_status keel_shutdown(void);", "", True),
        ("keel_close(keel_client client)", "keel_close(keel_client client, int32_t now)", True),
        ("keel_close(keel_client client)", "keel_close(keel_client which)", False),
        ("uint32_t keel_version(", "uint64_t keel_version(", True),
        ("#define KEEL_ERROR_BUSY 12", "#define KEEL_ERROR_BUSY 17", True),
        ("typedef int32_t keel_status;", "typedef int64_t keel_status;", True),
        ("    uint32_t capabilities;", "    uint32_t early;\n    uint32_t capabilities;", True),
        ("} keel_grid;", "    int64_t more;\n} keel_grid;", True),
        ("} keel_device_info;", "    int64_t more;\n} keel_device_info;", False),
    ],
)
def test_the_check_tells_a_break_from_an_addition(old, new, is_break):
    assert old in HEADER
    assert bool(snapshot.facts_in(HEADER) - snapshot.facts_in(HEADER.replace(old, new))) == is_break
