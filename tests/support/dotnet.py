"""Runs .NET's SDK and programs, and Mono."""

import os
import re
import shutil

from .abi import ROOT
from .process import BUILD, run

DOTNET = shutil.which("dotnet", path=ROOT / ".tools/dotnet") or shutil.which("dotnet")
QUIET = {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": 1, "DOTNET_CLI_TELEMETRY_OPTOUT": 1, "DOTNET_NOLOGO": 1}


def dotnet(arguments, target, **options):
    assert DOTNET, ".NET is not on the PATH"
    output = run([DOTNET, *arguments], target, **QUIET, **options).stdout
    print(output)
    return output


def methods(is_modern):
    for file in sorted((ROOT / "dotnet/Keel.Tests").glob("*.cs")):
        text = file.read_text() if is_modern else re.sub(r"(?s)#if NET\n.*?#endif", "", file.read_text())
        for name in re.findall(r"public static (?:unsafe |async )?(?:void|Task) (\w+)\(\)", text):
            if file.stem not in ("Program", "Awaiting") and name != "SaveEveryOperation":
                yield f"{file.stem}.{name}"


def mono(arguments, target, **options):
    output = run(["mono", *arguments], target, **options).stdout
    print(output)
    return output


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
    """A new project on the packages of `make dist`."""
    items = "".join(f'<PackageReference Include="{name}" Version="*" />' for name in packages)
    items += f'<Reference Include="{MONO_API}/Facades/netstandard.dll" />' * (framework == "net48")
    project = PROJECT.format(framework=framework, items=items, properties=WITH_MONO * (framework == "net48"))
    for name, text in {"nuget.config": CONFIG, "App.csproj": project, "App.cs": program}.items():
        (folder / name).write_text(text)
    command = ["build", "-o", "out", "-v", "quiet", "--disable-build-servers"]
    dotnet(command, "cpu", cwd=folder, NUGET_PACKAGES=folder / "packages")


def new_home(folder):
    """The variables for a user who has the SDK, no feed and no packages yet."""
    (folder / "nuget.config").write_text("<configuration><packageSources><clear /></packageSources></configuration>")
    sdk = os.path.dirname(os.path.realpath(DOTNET))
    home = dict.fromkeys(["HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "DOTNET_CLI_HOME"], folder)
    no_servers = {"UseSharedCompilation": "false", "MSBUILDDISABLENODEREUSE": 1}
    return QUIET | home | no_servers | {"PATH": f"{sdk}:{os.environ['PATH']}", "DOTNET_ROOT": sdk}
