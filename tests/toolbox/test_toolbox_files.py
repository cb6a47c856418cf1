"""Files as people save and name them, and a working folder that changes."""

import codecs
import re
import shutil

import pytest
from support import in_process, on
from support.abi import ROOT
from support.octave import FOLDERS, octave

pytestmark = in_process("the toolbox reads and names these files, whatever the device")

SOURCE = """// \u4e0a: a byte of that character is a line feed in UTF-16.
#include "gain.h"
extern "C" __global__ void scale(float *x, // in and out
                                 int n) { x[threadIdx.x] *= GAIN; }
"""
PTX = """// \u4e0a
.version 7.0
.target sm_52
.address_size 64
// .entry comment
.visible .entry scale(.param .u64 x, .param .u32 n) { ret; }
"""
SAVED = {
    "marked": lambda text: codecs.BOM_UTF8 + text.encode(),
    "little": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "big": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "returns": lambda text: text.replace("\n", "\r").encode(),
    "latin": lambda text: text.replace("\u4e0a", "\xb5").encode("latin-1"),
}


@on("cpu", "cuda", "standin")
def test_a_kernels_files_may_be_saved_in_any_usual_way(target, tmp_path):
    code = ""
    for name, saved in SAVED.items():
        (tmp_path / name).mkdir()
        for file, text in {"k.cu": SOURCE, "k.ptx": PTX, "gain.h": "// three\n#define GAIN 3\n"}.items():
            (tmp_path / name / file).write_bytes(saved(text))
        code += f"""k = keel.Kernel('{name}/k.ptx', '{name}/k.cu');
            assert({{k.EntryPoint, k.ArgumentTypes}}, {{'scale', {{'inout single vector', 'in int32 scalar'}}}});"""
        if target == "cpu":
            code += "assert_equal(feval(k, 2, 1), single(6));"
    octave(code.rstrip(";"), target, cwd=tmp_path)


def test_relative_names_serve_after_the_folder_changes(target, tmp_path):
    (tmp_path / "work/headers").mkdir(parents=True)
    (tmp_path / "work/k.cu").write_text(SOURCE, encoding="utf-8")
    (tmp_path / "work/headers/gain.h").write_text("#define GAIN 3\n")
    code = f"""cd '{ROOT}'; addpath matlab; cd '{tmp_path}/work'; k = keel.Kernel('k.cu', 'includepaths', 'headers');
        cd /; assert_equal(feval(k, 2, 1) + 1, single(7));
        assert_equal(feval(keel.Kernel.loadobj(saveobj(k)), 2, 1), single(6));
        setenv('HOME', '{tmp_path}'); keel.save('~/a.npy', keel.ones(2, 'LIKE', int8(1)));
        assert_equal(keel.load('~/a.npy'), ones(2, 'int8'));
        assert_equal(feval(keel.Kernel('~/work/k.cu', 'IncludePaths', '~/work/headers'), 2, 1), single(6))"""
    octave(code, target, FOLDERS[1:])


@on("cpu")
@pytest.mark.parametrize("name", ["a $(touch ran) `touch ran`", "it's(1);$HOME&"])
def test_mex_takes_names_as_they_are(target, tmp_path, name):
    folder = tmp_path / name
    folder.mkdir()
    shutil.copy(ROOT / "tests/matlab/author.c", folder / "body.h")
    (folder / "f.c").write_bytes(codecs.BOM_UTF8 + b"#include <body.h>\r\n")
    (tmp_path / "wide.c").write_text("int x;", encoding="utf-16")
    code = """at = getenv('FOLDER'); keel.mex([at '/f.c'], ['-I' at], '-Output', [at '/built']);
        assert_error(@() keel.mex('wide.c'), 'keel:compile', 'wide.c is saved as UTF-16');
        cd(at); assert_equal(built('same', 1:3), 1:3)"""
    octave(code, target, cwd=tmp_path, FOLDER=folder)
    assert not list(tmp_path.rglob("ran"))


def test_every_internal_name_that_the_toolbox_uses_exists():
    """MATLAB would notice a missing one only when its line runs."""
    files = [*ROOT.glob("matlab/**/*.m"), *ROOT.glob("matlab/**/*.[ch]")]
    used = {name for file in files for name in re.findall(r"keel\.internal\.(\w+)", file.read_text())}
    assert used == {file.stem for file in ROOT.glob("matlab/toolbox/+keel/+internal/*.m")}
