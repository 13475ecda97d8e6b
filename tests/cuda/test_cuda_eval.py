"""`eval` on the simulated GPU of tests/cuda/simulator, and the real module's answer where there is no GPU."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
from run_support import cornet_z_weights, evaluate, index_of, logits_of
from safetensors.numpy import load_file, save_file
from support import PROGRAM, ROOT, read_csv

CUDA = ("--device", "cuda")
SANITIZED = "sanitized" in PROGRAM
REAL_MODULE = Path(PROGRAM).with_name("stimkiln-cuda.so")
no_driver = pytest.mark.skipif(Path("/proc/driver/nvidia").exists(), reason="this machine has an NVIDIA driver")


@pytest.fixture
def on(two_stimuli, tmp_path):
    """Evaluates on a simulated GPU with these settings, and gives the messages."""

    def run_on(gpu, *options, env=None, output="run", stimuli=two_stimuli, **keywords):
        env = {"SIMULATED_GPU": gpu, "STIMKILN_CACHE": str(tmp_path), "STIMKILN_CUDA_METHOD": "cudnn"} | (env or {})
        return evaluate(stimuli, tmp_path / output, *options, env=env, **keywords).stderr

    return run_on


def assert_close(got, wanted):
    np.testing.assert_allclose(got, wanted, rtol=0, atol=1e-4 * np.abs(wanted).max())


@pytest.mark.parametrize("readout", ["none", "cv"])
def test_steps_masks_layers_and_crop_match_the_cpu(on, masked_set, tmp_path, readout):
    options = ("--steps", 2, "--schedule", "sweep", "--mask-step", 1, "--features", "V1,avgpool", "--crop", 0.9)
    for device in ("cpu", "cuda"):
        on("", "--device", device, "--readout", readout, *options, model="cornet_rt", stimuli=masked_set, output=device)
    # A classifier fitted to two images magnifies any rounding, so only its responses are compared.
    for name in ["features/V1", "features/avgpool"] + ["outputs"] * (readout == "none"):
        cpu, gpu = (load_file(tmp_path / device / f"{name}.safetensors") for device in ("cpu", "cuda"))
        assert cpu.keys() == gpu.keys()
        for key in cpu:
            assert_close(gpu[key], cpu[key])
    if readout == "cv":
        assert read_csv(tmp_path / "cuda/trials.csv") == read_csv(tmp_path / "cpu/trials.csv")


def test_auto_says_what_it_chose_and_the_run_records_it(on, tmp_path):
    assert "Device: cuda, Simulated GPU, CUDA" in on("sm=86", "--precision", "tf32", "--readout", "none")
    index = index_of(tmp_path / "run")
    assert (index["device"], index["instruction_set"], index["precision"]) == ("cuda", "sm_86", "tf32")
    assert "cuDNN 9" in index["gpu"]
    assert "Device: cpu, because no CUDA-capable" in on("sm=0", "--readout", "none")
    assert (index_of(tmp_path / "run")["device"], index_of(tmp_path / "run")["precision"]) == ("cpu", "fp32")


def test_several_seeds_match_the_cpu(on, tmp_path):
    for device in ("cpu", "cuda"):
        on("", "--device", device, "--readout", "none", weights="random:1-2", output=device)
    for seed in (1, 2):
        assert_close(*(logits_of(tmp_path / device / f"cornet_z-random_{seed}") for device in ("cuda", "cpu")))


@pytest.mark.parametrize(
    ("gpu", "options", "env", "status", "message"),
    [
        ("sm=0", CUDA, {}, 1, "no usable GPU: no CUDA-capable"),
        ("sm=0", ("--precision", "fp16"), {}, 1, "--precision fp16 has no usable GPU"),
        ("", CUDA, {"CUDA_VISIBLE_DEVICES": ""}, 1, "CUDA_VISIBLE_DEVICES set to ''"),
        ("taken=1", CUDA, {}, 1, "no usable GPU: the Simulated GPU does not start"),
        ("sm=70", CUDA, {}, 1, "sm_75 is the oldest"),
        ("sm=75", ("--precision", "tf32"), {}, 2, "has no tf32"),
        ("free_mb=40", CUDA, {}, 1, "too little free memory for cornet_z"),
        ("skew=1000", CUDA, {}, 1, "the GPU disagrees with the CPU"),
        ("skew=-1e6", ("--precision", "fp16"), {}, 1, "not finite on the GPU"),  # a ReLU follows
        ("", CUDA, {"STIMKILN_CUDA_METHOD": "fft"}, 2, "not 'fft'"),
        ("", CUDA, {"STIMKILN_CUDA_MODULE": "absent.so"}, 1, "absent.so is missing"),
        ("", CUDA, {"STIMKILN_CUDA_MODULE": str(ROOT / "README.md")}, 1, "does not load"),
        pytest.param("", CUDA, {"STIMKILN_CUDA_MODULE": ""}, 1, "no NVIDIA driver", marks=no_driver),
    ],
)
def test_a_gpu_that_cannot_be_used_or_trusted_leaves_no_run(on, tmp_path, gpu, options, env, status, message):
    assert message in on(gpu, *options, "--readout", "none", env=env, status=status)
    assert not (tmp_path / "run").exists()


@no_driver
@pytest.mark.skipif(SANITIZED, reason="the real module is not built with sanitizers")
def test_the_real_module_loads_and_finds_no_driver(on):
    assert "driver is missing" in on("", *CUDA, env={"STIMKILN_CUDA_MODULE": os.fspath(REAL_MODULE)}, status=1)


def test_a_module_from_other_sources_is_refused(on, tmp_path):
    module = Path(os.environ["STIMKILN_CUDA_MODULE"]).read_bytes()
    (tmp_path / "stale.so").write_bytes(re.sub(rb"(?<=\(sources )\d", b"x", module))
    assert "Build both again" in on("", *CUDA, env={"STIMKILN_CUDA_MODULE": str(tmp_path / "stale.so")}, status=1)


def test_a_full_card_or_a_refused_algorithm_changes_no_answer(on, tmp_path):
    on("", "--device", "cpu", "--readout", "none", output="cpu")
    for gpu in ("real_mb=52", "free_mb=300 code_mb=248", "refuse=1", "refuse=2", "refuse=3"):
        method = "winograd" if gpu == "refuse=3" else "cudnn"
        on(gpu, *CUDA, "--readout", "none", env={"STIMKILN_CUDA_METHOD": method})
        assert_close(logits_of(tmp_path / "run"), logits_of(tmp_path / "cpu"))


def test_logits_that_all_but_cancel_raise_no_false_alarm(on, tmp_path):
    weights = cornet_z_weights()
    weights["decoder.linear.weight"], weights["decoder.linear.bias"] = (
        weights["decoder.linear.weight"][:2],
        np.zeros(2, "f"),
    )
    save_file(weights, tmp_path / "two.safetensors")
    on("", "--device", "cpu", "--readout", "none", weights=tmp_path / "two.safetensors", output="cpu")
    weights["decoder.linear.bias"] = -logits_of(tmp_path / "cpu")[0].ravel()
    save_file(weights, tmp_path / "tied.safetensors")
    on("", "--precision", "fp16", "--readout", "none", weights=tmp_path / "tied.safetensors")
    assert np.abs(logits_of(tmp_path / "run")[0]).max() < 0.02 * np.abs(logits_of(tmp_path / "cpu")[0]).max()


def test_the_fastest_methods_are_remembered_so_that_bytes_repeat(on, tmp_path):
    verdicts, tuned = tmp_path / "convolutions.ini", {"STIMKILN_CUDA_METHOD": ""}
    on("", *CUDA, "--readout", "none", env=tuned)
    assert "2x56x56x64 to 128 by 3x3" in verdicts.read_text()
    verdicts.write_text(verdicts.read_text().replace("=winograd", "=cudnn").replace("=cublas", "=cudnn"))
    on("", *CUDA, "--readout", "none", env=tuned, output="remembered")
    on("", *CUDA, "--readout", "none", output="cudnn")
    np.testing.assert_array_equal(logits_of(tmp_path / "remembered"), logits_of(tmp_path / "cudnn"))


def test_weights_that_are_not_finite_are_blamed_and_not_the_gpu(on, tmp_path):
    weights = cornet_z_weights()
    weights["V2.conv.weight"] *= 1e38
    weights["V4.conv.weight"] *= 1e38
    save_file(weights, tmp_path / "huge.safetensors")
    assert "Check the weights" in on("", *CUDA, "--readout", "none", weights=tmp_path / "huge.safetensors", status=2)
