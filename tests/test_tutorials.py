"""Each tutorial, followed in an empty folder, prints what its page shows."""

import shutil

from PIL import Image
from scipy import ndimage
from support import full, on
from support.dotnet import new_home
from support.manual import blocks_in
from support.octave import FOLDERS, octave
from support.process import BUILD, NVCC, run

MARK = "-- the next step --"


def script_of(steps, language, folder):
    """The commands as one script, which saves the files as it comes to them."""
    lines = []
    for number, step in enumerate(steps):
        if step.file:
            (folder / f".{number}").write_text(step.text)
        copy = {"sh": "cp .{} {}", "matlab": "copyfile('.{}', '{}'); rehash();"}[language].format(number, step.file)
        lines += [copy if step.file else step.text, {"sh": "echo '{}'", "matlab": "disp('{}')"}[language].format(MARK)]
    return "\n".join(lines)


def assert_as_shown(steps, printed):
    outputs = zip(steps, printed.split(f"{MARK}\n")[:-1], strict=True)
    shown, seen = zip(*[(step.output, output) for step, output in outputs if step.output], strict=True)
    assert seen == shown


def download(pattern, folder):
    [archive] = (BUILD / "dist").glob(pattern)
    shutil.copy(archive, folder)


def follow_in_a_shell(page, folder, **variables):
    steps = blocks_in(page)
    assert_as_shown(steps, run(["bash", "-ec", script_of(steps, "sh", folder)], "cpu", cwd=folder, **variables).stdout)
    assert ndimage.label(Image.open(folder / "mask.png"))[1] == 4


@full
def test_the_c_program(tmp_path):
    download("keel-*-linux-x64.tar.gz", tmp_path)
    follow_in_a_shell("tutorial-c", tmp_path)


@full
def test_the_camera_pipeline(tmp_path):
    (folder := tmp_path / "empty").mkdir()
    download("Keel.[0-9]*.nupkg", folder)
    follow_in_a_shell("tutorial-csharp", folder, **new_home(tmp_path))


@full
def test_the_toolbox_from_its_archive(tmp_path):
    """The step that runs nvcc's kernel needs a GPU, and is left to the next test."""
    download("keel-*-matlab.zip", tmp_path)
    steps = [step for step in blocks_in("tutorial-matlab") if "clear scale" not in step.text]
    assert_as_shown(steps, octave(script_of(steps, "matlab", tmp_path), "cpu", [], cwd=tmp_path, KEEL_NVCC=NVCC))
    assert (tmp_path / "scale.mex").exists()


@on("cuda")
def test_the_mex_file_and_the_script_on_a_gpu(target, tmp_path):
    """The bundle has the toolbox and the MEX file built already."""
    _, _, *steps = blocks_in("tutorial-matlab")
    printed = octave(script_of(steps, "matlab", tmp_path), target, [*FOLDERS, BUILD / "cuda_mex"], cwd=tmp_path)
    assert_as_shown(steps, printed)
