"""Finding cuFFT, cuBLAS and cuSOLVER, and the life of their plans and handles."""

import ctypes as c
import shutil
import zipfile

import numpy as np
import pytest
from support import also_isolated, fresh, full, on
from support.abi import ROOT, K, counter, keel
from support.client import Client, random_values, refused
from support.ops import operate
from support.pipelines import Recording
from support.process import BUILD, COMMAND, run

STANDIN = BUILD / "standin/libcuda.so.1"
# A cuFFT plan, a cuBLAS handle, and a cuSOLVER handle with its three objects of options.
ONE_OF_EACH = 6
MATRIX = random_values("f4", (48, 48))


def use_each(gpu):
    source = gpu.upload(MATRIX)
    found = [operate(gpu, "real_fft", source), operate(gpu, "matmul", source, source)]
    return [*found, operate(gpu, "qr", source, 0)["r"]]


def assert_right(gpu, results):
    expected = np.fft.rfft2(MATRIX), MATRIX @ MATRIX, np.linalg.qr(MATRIX).R
    for found, values in zip(results, expected, strict=True):
        np.testing.assert_allclose(np.abs(gpu.download(found)), np.abs(values), 0, 1e-3)


@on("standin")
@also_isolated
@fresh
def test_a_missing_library_is_named_with_its_remedy_and_all_else_works(gpu, tmp_path):
    keel.setting_set("cuda_libraries", tmp_path)
    (tmp_path / "libcublas.so.13").write_text("cut short")
    source, weights = gpu.zeros("f4", (600, 600)), gpu.zeros("f4", (90, 90))
    with refused("no_library", f"needs cuFFT.*cufft13-linux.zip.*Keel.Cufft,.*nvidia-cufft==12.*only for .*{tmp_path}"):
        operate(gpu, "fft", source)
    with refused("no_library", "needs cuBLAS.*libcublas.so.13: .*too short"):
        operate(gpu, "matmul", source, source)
    with refused("no_library", "needs cuSOLVER"):
        operate(gpu, "qr", source, 0)
    operate(gpu, "convolve", source, weights, 0, K.CONVOLVE_AUTOMATIC)
    with refused("no_library", "needs cuFFT"):
        operate(gpu, "convolve", source, weights, 0, K.CONVOLVE_FFT)

    (tmp_path / "libcufft.so.11").symlink_to(STANDIN)
    operate(gpu, "fft", source)
    gpu.synchronize()


@on("standin")
@fresh
def test_a_function_that_an_old_library_lacks_is_named(gpu):
    with refused("no_library", r"cuSOLVER 7.8.9, .*libcusolver.so.12 lacks cusolverDnDgeqrf_bufferSize"):
        operate(gpu, "qr", gpu.zeros("f8", (3, 3)), 0)


def listed_by_info(command=COMMAND, **variables):
    shown = run([command, "info"], "standin", status=1, **{"KEEL_CUDA_LIBRARIES": ""} | variables).stdout
    return {line.split()[0]: line.split(None, 1)[1] for line in shown.splitlines() if line.startswith("cu")}


@pytest.mark.parametrize(
    ("variable", "folder"),
    [("CUDA_PATH", "lib64"), ("CONDA_PREFIX", "lib"), ("KEEL_CUDA_LIBRARIES", ".")]
    + [("VIRTUAL_ENV", f"lib/python3.12/site-packages/nvidia/{wheel}/lib") for wheel in ("cu13", "cufft")],
)
def test_keel_info_finds_them_where_users_have_them(tmp_path, variable, folder):
    (tmp_path / folder).mkdir(parents=True, exist_ok=True)
    (file := tmp_path / folder / "libcufft.so.12").symlink_to(STANDIN)
    assert listed_by_info(**{variable: tmp_path})["cuFFT"] == f"7.8.9, {file}"


@pytest.mark.parametrize("older", [{"STANDIN_VERSION": 12080}, {"STANDIN_ARCHITECTURE": 70}])
def test_cuda_13s_are_passed_over_for_an_older_driver_or_gpu(tmp_path, older):
    for name in "libcufft.so.12", "libcublas.so.13", "libcublas.so.12":
        (tmp_path / name).symlink_to(STANDIN)
    listed = listed_by_info(KEEL_CUDA_LIBRARIES=tmp_path, **older)
    assert listed["cuBLAS"].endswith("libcublas.so.12")
    assert all(part in listed["cuFFT"] for part in ("none, and FFTs", "Keel.Cufft12", "nvidia-cufft-cu12"))


@full
def test_an_add_on_is_found_beside_keels_folder(tmp_path):
    (wheel := tmp_path / "wheel/nvidia/cu13/lib").mkdir(parents=True)
    (wheel / "libcufftw.so.12").touch(), shutil.copy(STANDIN, wheel / "libcufft.so.12")
    run([ROOT / "packaging/add-on.sh", archive := tmp_path / "keel-0.1.0-cufft13-linux.zip", tmp_path / "wheel"], "cpu")
    zipfile.ZipFile(archive).extractall(tmp_path)
    assert [file.name for file in (tmp_path / archive.stem).iterdir()] == ["libcufft.so.12"]
    (folder := tmp_path / "keel/bin").mkdir(parents=True)
    shutil.copy(COMMAND, folder)
    assert listed_by_info(folder / COMMAND.name)["cuFFT"].endswith(f"{archive.stem}/libcufft.so.12")


@on("standin", "cuda")
@fresh
def test_a_thousand_clients_share_one_set_which_goes_with_the_context(target, driver):
    driver.enter_primary()
    free = []
    for _ in range(1000):
        with Client() as gpu:
            use_each(gpu), gpu.synchronize()
        free.append(driver.free_bytes())
    if not driver.is_standin:
        assert free[-1] > free[5] - (8 << 20)
        return
    assert driver.ledger()["library_objects"] == ONE_OF_EACH
    keel.shutdown()
    assert driver.ledger() == {"retains": 1}


@on("standin")
@fresh
def test_plans_are_bounded_and_trimming_destroys_what_is_idle(gpu, driver):
    source = gpu.zeros("c8", (500,))
    for length in range(2, 500):
        operate(gpu, "fft", gpu.view(source, np.s_[:length])), gpu.synchronize()
    assert 64 <= driver.ledger()["library_objects"] <= 65
    operate(gpu, "fft", gpu.view(source, np.s_[:2]))
    keel.trim(gpu.handle)
    assert "library_objects" not in driver.ledger()


@on("standin", "cuda")
@fresh
def test_they_work_again_after_a_neighbours_reset(gpu, driver):
    recording = Recording(gpu)
    source = recording.input("f4", MATRIX.shape)
    pipeline = recording.end({"out": operate(gpu, "real_fft", operate(gpu, "matmul", source, source))})
    for _ in range(3):
        results, piped = use_each(gpu), pipeline.run(MATRIX)
        if driver.is_standin:
            assert driver.ledger()["library_objects"] >= ONE_OF_EACH
        else:
            assert_right(gpu, results)
            np.testing.assert_allclose(piped, np.fft.rfft2(MATRIX @ MATRIX), 0, 0.02)
        gpu.synchronize(), driver.reset()


@on("standin", "cuda")
@fresh
def test_a_neighbours_capture_survives_their_use_and_a_clients_end(target, driver):
    with Client() as gpu:
        use_each(gpu), gpu.synchronize()
    driver.enter_primary()
    driver.call("cuStreamCreate", c.byref(stream := c.c_void_p()), 1)
    driver.call("cuStreamBeginCapture_v2", stream, 0)
    with Client() as gpu:
        use_each(gpu), gpu.synchronize()
    driver.call("cuStreamEndCapture", stream, c.byref(c.c_void_p()))


@on("standin", "cuda")
@fresh
def test_a_work_area_is_keels_memory_and_within_its_limit(gpu):
    source = gpu.zeros("f4", (512, 512))
    into = operate(gpu, "matmul", source, source)
    keel.setting_set("memory_limit", str(counter("device_bytes") + 1000))
    with refused("out_of_memory", "limit"):
        operate(gpu, "matmul", source, source, into=into)


@on("standin", "cuda")
@fresh
def test_a_tightly_packed_workspace_serves_them(gpu, driver):
    signal = gpu.upload(values := random_values("f8", (1001,)))
    gpu.workspace("packed", alignment=8)
    for _ in range(3):
        with gpu.scope("packed"):
            gpu.empty("f8", ())
            results, back = (
                use_each(gpu),
                operate(gpu, "inverse_real_fft", operate(gpu, "real_fft", signal), lengths=(1001,)),
            )
            if not driver.is_standin:
                assert_right(gpu, results)
                np.testing.assert_allclose(gpu.download(back), values, 0, 1e-12)
    assert "violations" not in (driver.ledger() if driver.is_standin else {})
