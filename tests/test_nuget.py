"""The packages from `make dist`, restored from a folder into a new project outside the checkout."""

import re
import zipfile

import pytest
from support import on
from support.abi import ROOT
from support.dotnet import dotnet, mono
from support.process import BUILD

CONFIG = f"""<configuration>
  <packageSources><clear /><add key="keel" value="{BUILD / "dist"}" /></packageSources>
</configuration>"""
PROJECT = """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>{framework}</TargetFramework><OutputType>Exe</OutputType><LangVersion>12</LangVersion>
    <UseAppHost>false</UseAppHost><NuGetAudit>false</NuGetAudit>{properties}
  </PropertyGroup>
  <ItemGroup>{items}</ItemGroup>
</Project>"""
MONO_API = "/usr/lib/mono/4.8-api"
WITH_MONO = f"""<FrameworkPathOverride>{MONO_API}</FrameworkPathOverride>
    <AutomaticallyUseReferenceAssemblyPackages>false</AutomaticallyUseReferenceAssemblyPackages>"""


def build(folder, framework, packages, program):
    items = "".join(f'<PackageReference Include="{name}" Version="*" />' for name in packages)
    items += f'<Reference Include="{MONO_API}/Facades/netstandard.dll" />' * (framework == "net48")
    project = PROJECT.format(framework=framework, items=items, properties=WITH_MONO * (framework == "net48"))
    for name, text in {"nuget.config": CONFIG, "App.csproj": project, "App.cs": program}.items():
        (folder / name).write_text(text)
    command = ["build", "-o", "out", "-v", "quiet", "--disable-build-servers"]
    dotnet(command, "cpu", cwd=folder, NUGET_PACKAGES=folder / "packages")


@on("cpu")
@pytest.mark.parametrize(("framework", "start", "file"), [("net8.0", dotnet, "App.dll"), ("net48", mono, "App.exe")])
def test_a_new_project_runs(target, tmp_path, framework, start, file):
    build(tmp_path, framework, ["Keel"], (ROOT / "examples/Thresholder.cs").read_text())
    assert start([tmp_path / "out" / file], target) == "contexts created: 1\n"


@on("cpu")
def test_the_manuals_code_runs(target, tmp_path):
    blocks = re.findall("```csharp\n(.*?)```", (ROOT / "docs/dotnet.md").read_text(), re.DOTALL)
    given = "int width = 64, height = 48; var pixels = new byte[width * height];\n"
    given += (
        "System.Array.Fill(pixels, (byte)200, 20 * width, 10 * width); var cancellation = default(CancellationToken);\n"
    )
    build(tmp_path, "net8.0", ["Keel"], "using System; using System.Threading; using Keel;\n" + given + "".join(blocks))
    assert dotnet([tmp_path / "out/App.dll"], target).split() == ["640", "2", "640", "640"]


@on("standin")
def test_the_nvrtc_package_is_all_that_a_pc_with_a_driver_needs(target, tmp_path):
    program = """new Keel.Gpu("cuda").Compile("__global__ void k(int *x) { *x = 1; }");
        System.Console.Write(System.IO.File.ReadAllText("/proc/self/maps"));"""
    build(tmp_path, "net8.0", ["Keel", "Keel.Nvrtc"], program)
    maps = dotnet([tmp_path / "out/App.dll"], target, KEEL_NVRTC="", KEEL_CACHE_DIR="off")
    assert f"{tmp_path}/out/runtimes/linux-x64/native/libnvrtc.so.13" in maps
    [package] = (BUILD / "dist").glob("Keel.Nvrtc.*.nupkg")
    assert b"NVIDIA" in zipfile.ZipFile(package).read("License.txt")
