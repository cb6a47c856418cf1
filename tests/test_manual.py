"""The README and the manual: every block of code runs, every link leads somewhere, and the chart is the table's."""

import os
import re
import shutil
import sys

import cv2
import numpy as np
import pytest
from PIL import Image
from skimage import data
from support import SCALE, full
from support.abi import ROOT, K
from support.dotnet import build, dotnet
from support.manual import PAGES, blocks, blocks_in
from support.octave import octave
from support.process import BUILD, NVCC, run

PROGRAMS = sorted((ROOT / "tests/manual").glob("*.c"))


@pytest.fixture
def folder(tmp_path):
    Image.fromarray(data.coins()).save(tmp_path / "coins.png")
    return tmp_path


def test_every_block_has_a_test():
    """Those of the tutorials are in test_tutorials.py."""
    found = {(name, block.language) for name in PAGES if "tutorial" not in name for block in blocks_in(name)}
    tested = {(program.stem, "c") for program in PROGRAMS} | {("README", kind) for kind in ("sh", "matlab", "csharp")}
    tested |= {("mex", "c"), ("matlab", "matlab"), ("dotnet", "csharp"), ("deployment", "sh")}
    assert {(name, language) for name, language in found if name != "contributing"} == tested


def test_the_table_of_matlab_functions_is_the_codes():
    made = run([sys.executable, ROOT / "scripts/matlab_functions.py"], "cpu").stdout
    assert made == PAGES["matlab-functions"].read_text()
    assert all(f"`{name}`" in made for name in ["plus", "max", "size", "fftn", "imwarp"])


def test_the_worked_examples_quote_the_sources():
    names = ["src/ops/search.cu", "src/ops/search.rs", "tests/ops/test_search.py", "src/device/mod.rs"]
    names += ["src/device/cpu/mod.rs", "matlab/toolbox/+keel/+internal/Shapes.m"]
    sources, quoted = "".join((ROOT / name).read_text() for name in names), blocks_in("contributing")
    assert quoted
    assert [block.text for block in quoted if block.text not in sources] == []


def test_each_folder_uses_only_those_below_it_in_the_architectures_table():
    layers = re.findall(r"^\| `(\w+)/`", PAGES["architecture"].read_text().split("\n## ")[0], re.M)
    assert {*layers, "bin"} == {folder.name for folder in (ROOT / "src").iterdir() if folder.is_dir()}
    for at, layer in enumerate(layers):
        text = "".join(file.read_text() for file in (ROOT / "src" / layer).rglob("*.rs"))
        assert set(re.findall(r"crate::(\w+|\{)", text)) <= set(layers[at:]), layer


def test_every_error_and_warning_has_its_cause_and_cure():
    rows = re.findall(r"^\| `(\w+)` \| [^|]+ \| [^|]+ \|", PAGES["errors"].read_text(), re.M)
    errors = [name.removeprefix("ERROR_").lower() for name in vars(K) if name.startswith("ERROR_")]
    listed = re.search(r"WARNING_IDS[^=]*= \[(.*?)\]", (ROOT / "src/base/settings/mod.rs").read_text(), re.S)[1]
    assert sorted(rows) == sorted(errors + re.findall(r"\w+", listed))


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.stem)
def test_the_c_runs(program, folder):
    for number, block in enumerate(blocks(program.stem, "c"), 1):
        assert f'#include "{number}.inc"' in program.read_text()
        (folder / f"{number}.inc").write_text(block)
    link = [f"-L{ROOT}/target/release", f"-Wl,-rpath,{ROOT}/target/release", "-lkeel"]
    run(["cc", "-Wall", "-Werror", "-I.", f"-I{ROOT}/include", program, *link, "-o", "program"], "cpu", cwd=folder)
    run([folder / "program"], "cpu", cwd=folder)


def test_the_matlab_and_mex_files_run(folder):
    [blur, scaled], [arrays, ported, kernels, frames] = blocks("mex", "c"), blocks("matlab", "matlab")
    for name, text in {"blur.c": blur, "scaled.c": scaled, "scale.cu": SCALE}.items():
        (folder / name).write_text(text)
    code = f"""{arrays} assert(abs(total / 2e6 - 1.2553) < 0.01);
        {ported} assert_equal(y, single(1:8), 16);
        keel.mex('blur.c'); keel.mex('scaled.c'); assert_equal(blur(ones(9, 'single')), ones(9, 'single'), 4);
        assert_equal(scaled(scaled(1:3)), [4, 8, 12]);
        X = keel.Array(1:3); {kernels} assert_equal(X, [2, 4, 6]);
        frame = 200 * ones(20, 'uint8'); {frames} assert(table(1:2), [400, 0])"""
    octave(code, "cpu", cwd=folder)


def test_the_unchanged_mex_file_builds_and_spares_other_arrays(tmp_path):
    [example] = blocks("README", "matlab")
    shutil.copy(ROOT / "examples/scale.cu", tmp_path)
    # Its kernel needs a GPU, where test_tutorials.py runs it.
    call = "assert_error(@() scale(single(1:3)), 'scale:cuda', 'CUDA'); assert(held(), 36);"
    code = f"""held = @() getfield(keel.memory(), 'UsedByKeel');
        A = keel.Array(1:3); {example.replace("y = scale(single(1:3));", call)}
        assert(held(), 24); assert_equal(A, 1:3)"""
    octave(code, "cpu", cwd=tmp_path, KEEL_NVCC=NVCC)


@full
def test_the_csharp_runs(folder):
    [first] = blocks("README", "csharp")
    program = f"""using System; using System.Linq; using System.Threading; using System.Threading.Tasks; using Keel;
        {{ {first} Console.WriteLine(coins.Count(coin => coin.Area > 1000) > 15); }}
        {{ int width = 64, height = 48; var pixels = new byte[width * height];
        var cancellation = default(CancellationToken);
        Array.Fill(pixels, (byte)200, 20 * width, 10 * width); {"".join(blocks("dotnet", "csharp"))} }}"""
    build(folder, "net8.0", ["Keel"], program)
    printed = dotnet([folder / "out/App.dll"], "cpu", cwd=folder)
    band = np.pad(np.full((10, 64), 200, "u1"), [(20, 18), (0, 0)])
    assert float(printed.split()[3]) == pytest.approx(
        np.mean((band - cv2.GaussianBlur(band, (5, 5), 0).astype(int)) ** 2)
    )
    assert printed.split() == ["True", "640", "2", printed.split()[3], "1", "of", "1", "blobs", "640", "640"]


@full
def test_the_readmes_commands_run():
    """It runs cargo, which would wait for the Windows build that goes on beside the other suite."""
    [demo, tests] = blocks("README", "sh")[0].splitlines()
    (BUILD / "demo.png").unlink(missing_ok=True)
    run(["sh", "-c", demo], "cpu", cwd=ROOT, MAKEFLAGS="")
    assert Image.open(BUILD / "demo.png").width > 100
    assert f"{tests.split('#')[0].strip()} test-full" in (ROOT / ".ci/run").read_text().splitlines()


def test_the_bundles_commands_run(tmp_path):
    shutil.copy(BUILD / "examples/scale", tmp_path)
    folder, [script] = ROOT / "target/release", blocks("deployment", "sh")
    found_there = {"PATH": f"{folder}:{os.environ['PATH']}", "LD_LIBRARY_PATH": folder}
    assert run(["bash", "-ec", script], "cpu", cwd=tmp_path, **found_there).stdout.count("4 4, 0 handles left") == 2
    assert (tmp_path / "scale.bundle").read_bytes().startswith(b"KEELBNDL")


def test_every_link_leads_somewhere():
    def anchors(page):
        titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
        return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}

    for page in PAGES.values():
        for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", re.sub(r"(?s)```.*?```", "", page.read_text())):
            goal = page.parent / path if path else page
            assert goal.exists(), f"{page.name}: {path}"
            assert not anchor or anchor in anchors(goal), f"{page.name}: {path}#{anchor}"
    for name in re.findall(r"`(test_\w+\.py)`", PAGES["promises"].read_text()):
        assert (ROOT / "tests" / name).exists()


@pytest.mark.parametrize("name", ["speed", "windows"])
def test_each_chart_is_drawn_from_its_table(name):
    assert run([sys.executable, ROOT / "bench/chart.py", name], "cpu").stdout == (ROOT / f"docs/{name}.svg").read_text()
