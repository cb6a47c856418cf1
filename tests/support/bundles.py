"""Making kernel bundles, and running from them alone."""

import os

from .abi import ROOT, keel
from .process import COMMAND, run

NO_NVRTC = {"KEEL_NVRTC": "nowhere", "KEEL_CACHE_DIR": "off"}
STORED = ROOT / "tests/stored"


def precompile(*arguments, **options):
    return run([COMMAND, "precompile", *arguments], "cpu", **({"KEEL_BUNDLE": ""} | options))


def use_only(*bundles):
    keel.shutdown()
    for name, value in {"bundle": os.pathsep.join(map(str, bundles)), "nvrtc": "nowhere", "cache_dir": "off"}.items():
        keel.setting_set(name, value)
