"""Programs that were written against release 0.1.0 run unchanged on this one.

stored/programs1.tar.xz has that release's headers, toolbox and examples, with its .NET assemblies as it compiled them.
"""

import re
import shutil
import tarfile

import cv2
import pytest
from PIL import Image
from skimage import data
from support import full, on
from support.abi import LIBRARY, ROOT
from support.bundles import STORED
from support.dotnet import dotnet
from support.images import inspected_by_opencv
from support.octave import octave
from support.process import BUILD, run

LINK = [f"-L{LIBRARY.parent}", f"-Wl,-rpath,{LIBRARY.parent}", "-lkeel"]
COMPARISON = """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup>
  <Target Name="Compare" DependsOnTargets="CollectApiCompatInputs">
    <Microsoft.DotNet.ApiCompat.Task.ValidateAssembliesTask LeftAssemblies="$(Earlier)" RightAssemblies="$(Later)"
      EnableRuleCannotChangeParameterName="true" RoslynAssembliesPath="$(RoslynAssembliesPath)" />
  </Target>
</Project>"""


@pytest.fixture
def released(tmp_path):
    with tarfile.open(STORED / "programs1.tar.xz") as files:
        files.extractall(tmp_path, filter="data")
    Image.fromarray(data.coins()).save(tmp_path / "coins.png")
    return tmp_path


def count_of_blobs():
    return cv2.connectedComponents(inspected_by_opencv(data.coins())[1])[0] - 1


def test_its_c_programs(target, released):
    for name in "scale", "inspect":
        run(["cc", "-Iinclude", f"examples/{name}.c", *LINK, "-o", name], target, cwd=released)
    assert run(["./scale"], target, cwd=released).stdout == "4 4, 0 handles left\n"
    lines = run(["./inspect", "coins.png", "out.png"], target, cwd=released).stdout.splitlines()
    assert len(lines) - 2 == count_of_blobs()


@full
@on("cpu")
@pytest.mark.parametrize("toolbox", ["its own", "this one"])
def test_its_mex_file_and_scripts(target, released, toolbox):
    mex = ["mkoctfile", "--mex", "-Iinclude", "-Imatlab", *LINK]
    run([*mex, "examples/free_memory.c"], target, cwd=released)
    if toolbox == "its own":
        sources = (released / "matlab/gateway").glob("*.c")
        run([*mex, "-R2018a", *sources, "-o", "matlab/toolbox/keel_gateway.mex"], target, cwd=released)
    folders = [(released if toolbox == "its own" else ROOT) / "matlab", released / "examples"]
    code = "scale_demo; evalc('found = measure_objects(''coins.png'');'); disp(numel(found)); disp(free_memory() > 0)"
    assert octave(code, target, folders, cwd=released).split() == ["ok", "24", "1"]


@pytest.mark.parametrize("assembly", ["its own", "this one"])
def test_its_compiled_dotnet_programs(target, released, assembly):
    for name in ["libkeel.so", *["Keel.dll"] * (assembly == "this one")]:
        shutil.copy(BUILD / "dotnet" / name, released / "dotnet")
    assert dotnet(["dotnet/Thresholder.dll"], target, cwd=released) == "contexts created: 1\n"
    printed = dotnet(["dotnet/Cameras.dll", "coins.png", "coins.png"], target, cwd=released)
    assert re.findall(r"(\d+) blobs", printed) == [str(count_of_blobs())] * 2


@full
def test_the_assembly_has_all_that_it_had(released):
    (released / "Compare.csproj").write_text(COMPARISON)

    def compare(earlier, later, **options):
        arguments = ["msbuild", "-t:Compare", "-nodeReuse:false", f"-p:Earlier={earlier}", f"-p:Later={later}"]
        return dotnet(arguments, "cpu", cwd=released, **options)

    first, this = released / "dotnet/Keel.dll", BUILD / "dotnet/Keel.dll"
    compare(first, this)
    assert "DeviceExpression" in compare(this, first, status=1)


def test_its_saved_objects(target):
    code = f"""load('{STORED / "objects1.mat"}'); assert_equal(keel.Array.loadobj(array), int16(magic(3)));
        assert_equal(feval(keel.Kernel.loadobj(kernel), 1:3), [5, 10, 15])"""
    octave(code, target)
