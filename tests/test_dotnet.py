"""The .NET assembly, on real .NET. Each test is a method in dotnet/Keel.Tests/Tests.cs."""

import re
import shutil

import pytest
from support.abi import ROOT
from support.process import BUILD, run

DOTNET = shutil.which("dotnet", path=ROOT / ".tools/dotnet") or shutil.which("dotnet")
METHODS = re.findall(r"public static void (\w+)\(\)", (ROOT / "dotnet/Keel.Tests/Tests.cs").read_text())


def dotnet(assembly, target, *arguments):
    assert DOTNET, ".NET is not on the PATH"
    output = run(
        [DOTNET, BUILD / "dotnet" / assembly, *arguments], target, DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
    ).stdout
    print(output)
    return output


def test_the_example(target):
    assert dotnet("Thresholder.dll", target) == "contexts created: 1\n"


@pytest.mark.parametrize("method", METHODS)
def test_the_assembly(target, method):
    dotnet("Keel.Tests.dll", target, method)
