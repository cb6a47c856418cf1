"""Keel's own kernels on cards that are not at hand: they compile for the oldest, fit it, and spare a GeForce's f64."""

import json
import re
import subprocess

import pytest
from support import fresh, full, on, thorough
from support.abi import ROOT, keel
from support.bundles import precompile
from support.client import Client
from support.octave import octave
from support.process import NVRTC_OLDEST
from support.tour import examples, results_of_every_kernel

NVDISASM = ROOT / ".tools/nvdisasm/nvidia/cu13/bin/nvdisasm"
GTX_1060 = {"STANDIN_ARCHITECTURE": 61, "STANDIN_VERSION": 12000, "KEEL_NVRTC": NVRTC_OLDEST}


def kernels_in(listed):
    return {json.loads(line)["name"].split("<")[0] for line in listed.read_text().splitlines()}


def files_in(listed):
    sources = [json.loads(line)["source"]["text"] for line in listed.read_text().splitlines()]
    return set(re.findall(r'#line 1 "[./]*(\w+\.cu)"', "".join(sources)))


@full
@on("standin")
@fresh(**GTX_1060 | {"STANDIN_ARCHITECTURE": 52})
def test_every_built_in_kernel_compiles_for_the_oldest_gpus_and_fits_them(target, tmp_path):
    keel.setting_set("kernel_list", listed := tmp_path / "used.list")
    with Client() as gpu:
        assert gpu.device.max_shared_bytes == 48 << 10
        results_of_every_kernel(gpu)
    sources = "".join(
        file.read_text() for file in (ROOT / "src/ops").rglob("*.*") if file.suffix in {".cu", ".cuh", ".rs"}
    )
    assert kernels_in(listed) == set(re.findall(r"__global__ void (?:__launch_bounds__\(.*?\)\s+)?(\w+)", sources))
    assert files_in(listed) >= {file.name for file in (ROOT / "src/ops").rglob("*.cu")}
    # Only the reductions have other code for sm_61.
    reductions = [line for line in listed.read_text().splitlines(True) if "reduce" in json.loads(line)["name"]]
    assert reductions
    listed.write_text("".join(reductions))
    assert "for sm_61," in precompile(listed, "-a61", "-o", tmp_path / "bundle").stdout


@thorough
@on("standin")
@pytest.mark.parametrize("gpu_architecture", [52, 61])
def test_the_toolboxs_functions_compile_for_the_oldest_gpus(target, gpu_architecture):
    octave("every_function(false)", target, **GTX_1060 | {"STANDIN_ARCHITECTURE": gpu_architecture})


@full
def test_a_users_kernel_may_call_what_the_oldest_nvrtc_only_declares(tmp_path):
    (tmp_path / "k.cu").write_text(
        """#include <cmath>
        __global__ void k(float *x, double *y, int *n) {
            static_assert(sizeof pow(*x, *n) == 4 && sizeof pow(*y, *n) == 8 && sizeof pow(*n, 2) == 8);
            *x = pow(*x, 2) + std::pow(*y, *n) + pow(*x, *x) + pow(*x, *y);
            *n = __dp4a(*n, *n, 1) + __dp4a(1u * *n, 2u, 3u);
        }"""
    )
    assert (
        "1 kernel" in precompile(tmp_path / "k.cu", "-a61", "-o", tmp_path / "bundle", KEEL_NVRTC=NVRTC_OLDEST).stdout
    )


# The most f64 instructions that an operation's kernels may have. A thread does many pixels in unrolled code, so
# arithmetic for each pixel would pass these. Any operation that is not named may have none.
ONCE_FOR_A_TILE, ONCE_FOR_A_THREAD = 16, 10
F64_LIMITS = dict.fromkeys(["resize", "flip", "rotate90", "warp_affine"], ONCE_FOR_A_TILE)
F64_LIMITS |= dict.fromkeys(["threshold", "threshold_adaptive", "flat_field"], ONCE_FOR_A_THREAD)
# A block's set-up, and the exact way for a value on a bin's edge.
F64_LIMITS |= {"histogram": 100}
# docs/images.md says where these need it.
NEED_F64 = {"warp_perspective", "otsu_level", "threshold_otsu"}
# These work out poses, points and measures in f64, for a tile or a table's row and not for a pixel.
NEED_F64 |= {"align", "place", "unwrap_polar", "locate", "find_peaks", "phase_correlate", "match_template", "project"}
NEED_F64 |= {"measure_regions", "select_regions", "crop_boxes"}
NEED_F64 |= {f"edges_{way}_{path}" for way in ("along", "across") for path in ("line", "arc")}


def count_f64_instructions(entry, folder):
    """Of the cubin in a cache entry."""
    (folder / "cubin").write_bytes(entry[entry.index(b"\x7fELF") :])
    listing = subprocess.check_output([NVDISASM, "-c", folder / "cubin"], text=True)
    return len(re.findall(r"\bD(?:ADD|MUL|FMA|SETP|MNMX)\b|\.F64\b|MUFU\.R\w+64H", listing))


@thorough
@on("standin")
@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
@fresh(STANDIN_ARCHITECTURE=86)
def test_image_operations_do_no_f64_for_each_pixel_on_a_geforce(target, dtype, tmp_path):
    keel.setting_set("cache_dir", cache := tmp_path / "cache")
    counts, seen = {}, set()
    with Client() as gpu:
        # The other operations have no f64 in their source, and one type stands for all.
        names = {*F64_LIMITS, "remap", "letterbox"}
        for example in examples(gpu, dtype):
            name = example.name.removeprefix("image_")
            if name == example.name or name in NEED_F64 or (dtype != "u1" and name not in names):
                continue
            example.given(**({"gain": 2} if name == "flat_field" else {})).run(gpu)
            made = set(cache.glob("*.kernel")) - seen
            seen |= made
            found = [count_f64_instructions(file.read_bytes(), tmp_path) for file in made]
            counts[name] = max([*found, counts.get(name, 0)])
    print(counts)
    assert {name: count for name, count in counts.items() if count > F64_LIMITS.get(name, 0)} == {}
    assert counts["histogram"] > 0, "the pattern finds nothing"
