"""Runs Windows programs under Wine, with the stand-in installed as the driver."""

import shutil
import subprocess
from pathlib import PureWindowsPath

from .abi import ROOT
from .process import BUILD, run

BUILT = ROOT / "target/x86_64-pc-windows-gnu/release"
RUNTIMES = ROOT / ".tools/windows-runtimes"
NVRTC = ROOT / ".tools/nvrtc-windows/nvidia/cu13/bin/x86_64"


def windows(path):
    return str(PureWindowsPath("Z:", path))


class Wine:
    def __init__(self, prefix):
        self.prefix = prefix
        self.variables = {"WINEPREFIX": prefix, "WINEDEBUG": "-all", "DISPLAY": "", "LC_ALL": "C.UTF-8"}
        # Without the overrides it offers to download .NET and a browser.
        self.quietly("wine", "wineboot", "--init", WINEDLLOVERRIDES="mscoree,mshtml=")
        self.quietly("wine", "winecfg", "-v", "win10")
        self.quietly("wineserver", "--wait")
        for name in "bcryptprimitives.dll", "nvcuda.dll":
            shutil.copy(BUILD / "windows" / name, prefix / "drive_c/windows/system32")
        # Started here, Wine's services hold none of the pipes that a test waits on.
        self.quietly("wineserver", "--persistent")
        self.quietly("wine", "wineboot")

    def quietly(self, *command, **variables):
        settings = [f"{name}={value}" for name, value in (self.variables | variables).items()]
        silent = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
        subprocess.run(["env", *settings, *command], check=True, timeout=300, **silent)

    def close(self):
        self.quietly("wineserver", "--kill")

    def run(self, command, device="cuda", has_driver=True, **options):
        defaults = {"KEEL_DEVICE": device, "KEEL_NVRTC": windows(NVRTC), "KEEL_CACHE_DIR": ""}
        defaults |= {"WINEPATH": windows(BUILT), "WINEDLLOVERRIDES": "" if has_driver else "nvcuda="}
        return run(["wine", *command], "cpu", **(self.variables | defaults | options))
