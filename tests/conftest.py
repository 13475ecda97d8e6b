import pytest
from run_support import design, evaluate, logits_of, pack_rows
from safetensors.numpy import save_file
from support import refusal

from recipes import build, save_objects, save_scenes


@pytest.fixture(scope="session")
def two_stimuli(tmp_path_factory):
    return pack_rows(tmp_path_factory.mktemp("weights") / "set", design(1, ("ant", "bee"), ("control",)))


@pytest.fixture(scope="module")
def masked_set(tmp_path_factory):
    folder = tmp_path_factory.mktemp("masked")
    save_objects(folder / "objects")
    save_scenes(folder / "scenes")
    build(folder, {"control": []}, scenes={"from": "scenes"}, masks={"count": 3})
    return folder / "set"


@pytest.fixture
def use(two_stimuli, tmp_path):
    """Runs a model with these weights, and gives its logits or, if it is to fail, its message."""

    def run_with(weights, status=0, **options):
        if isinstance(weights, dict):
            save_file(weights, tmp_path / "weights.safetensors")
            weights = tmp_path / "weights.safetensors"
        result = evaluate(two_stimuli, tmp_path / "run", "--readout", "none", weights=weights, status=status, **options)
        return result.stderr if status else logits_of(tmp_path / "run")

    return run_with


@pytest.fixture(scope="session")
def onnx_runtime(two_stimuli):
    """Skips a test if the program was built without ONNX Runtime."""
    (two_stimuli.parent / "bare.onnx").write_bytes(b"\x3a\x05\x62\x03\x0a\x01y")  # a graph that has only an output
    if "built without it" in refusal("eval", "set", "--model", "bare.onnx", "-o", "run", cwd=two_stimuli.parent):
        pytest.skip("needs `make onnxruntime`")
