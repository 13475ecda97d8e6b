"""PyTorch's files, good, damaged and hostile. tests/python reads those that PyTorch itself writes."""

import argparse

import numpy as np
import pytest
from pth_files import Call, Storage, save_legacy, save_zip, state_dict, tensor, view
from run_support import cornet_z_weights

WEIGHTS = cornet_z_weights()
BIAS = "V1.conv.bias"
SMALL = state_dict({BIAS: WEIGHTS[BIAS]})
containers = pytest.mark.parametrize("save", [save_zip, save_legacy])


@containers
@pytest.mark.parametrize("protocol", [2, 5])
def test_a_wrapped_state_dict_gives_what_safetensors_gives_and_runs_nothing(use, tmp_path, save, protocol):
    loop = []
    loop.append(loop)
    root = {
        "flags": argparse.Namespace(rate=0.1, steps=2**70, tags={"a", b"b"}, scale=np.float64(2), loop=loop),
        "optimizer": {"state": {0: {"step": tensor(np.arange(3))}}},
        "best": tensor(np.float32(0.5)),
        "losses": {"validation": tensor(np.float32(0.5))},
        "hook": Call("pathlib", "Path.touch", Call("pathlib", "Path", str(tmp_path / "touched"))),
        "state_dict": state_dict(WEIGHTS, "module.", order="F"),
    }
    np.testing.assert_array_equal(use(save(tmp_path / "poids é.pth", root, protocol)), use(WEIGHTS))
    assert not (tmp_path / "touched").exists()


@containers
def test_tensors_may_be_views_of_one_storage_in_python_2s_ordered_dict(use, tmp_path, save):
    shared = np.linspace(-1, 1, 600, dtype=np.float16)
    storage = Storage(shared)
    values = {BIAS: shared[7:135:2], "V2.conv.bias": np.full(128, shared[599])}
    views = {BIAS: view(storage, 7, (64,), (2,)), "V2.conv.bias": view(storage, 599, (128,), (0,))}
    root = Call("collections", "OrderedDict", [list(pair) for pair in (state_dict(WEIGHTS) | views).items()])
    wanted = use(WEIGHTS | {key: value.copy() for key, value in values.items()})
    np.testing.assert_array_equal(use(save(tmp_path / "views.pth", root)), wanted)


def bias_as(*arguments):
    return {BIAS: view(Storage(WEIGHTS[BIAS]), *arguments)}


@containers
@pytest.mark.parametrize(
    ("root", "words"),
    [
        (bias_as(1, (64,), (1,)), f"'{BIAS}' does not fit the data"),
        (bias_as(0, (5,), (2**62,)), f"'{BIAS}' does not fit the data"),
        (bias_as(0, (10**6, 512), (0, 0)), f"'{BIAS}' does not fit the data"),
        (bias_as(63, (64,), (-1,)), f"'{BIAS}' is not a plain tensor"),
        (bias_as(0, (1,) * 9, (1,) * 9), f"'{BIAS}' is not a plain tensor"),
        (bias_as(0, (64,), (1,), {"neg": True}), f"'{BIAS}' is not a plain tensor"),
        ({"model": SMALL, "ema": SMALL}, "both 'model' and 'ema'"),
        (Call("cornet", "CORnet_Z"), "no state dict"),
        (SMALL, "no tensor 'V1.conv.weight'"),
    ],
)
def test_wrong_contents_are_refused(use, tmp_path, save, root, words):
    message = use(save(tmp_path / "wrong.pth", root), 2)
    assert words in message
    assert "wrong.pth" in message


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"data/0": None}, f"the data of tensor '{BIAS}' is missing"),
        ({"data/0": bytes(255)}, "data/0 has the wrong size"),
        ({"byteorder": b"big"}, "big-endian"),
        ({"data.pkl": None}, "torch.save did not write"),
        ({"data.pkl": b"\x80\x02X\xff\xff\xff\xff"}, "cannot be read at byte 7"),
        ({"data.pkl": b"\x80\x02Nr\xff\xff\xff\x7f."}, "cannot be read at byte 8"),
        ({"data.pkl": b"\x80\x02h\x05."}, "cannot be read at byte 4"),
        ({"data.pkl": b"\x80\x02Nt."}, "cannot be read at byte 4"),
    ],
)
def test_wrong_members_are_refused(use, tmp_path, members, words):
    assert words in use(save_zip(tmp_path / "wrong.pth", SMALL, members=members), 2)


def test_a_flipped_bit_in_a_zipped_weight_is_noticed(use, tmp_path):
    path = save_zip(tmp_path / "flipped.pth", state_dict(WEIGHTS))
    content = bytearray(path.read_bytes())
    content[content.index(WEIGHTS["IT.conv.weight"].tobytes()[:16])] ^= 1
    path.write_bytes(content)
    assert "damaged" in use(path, 2)


@containers
def test_a_cut_or_scrambled_file_is_refused(use, tmp_path, save):
    path = save(tmp_path / "broken.pth", {"state_dict": SMALL})
    whole, random = path.read_bytes(), np.random.default_rng(0)
    for length in (0, 20, 150, len(whole) - 1):
        path.write_bytes(whole[:length])
        assert "no tensor" not in use(path, 2)
    for _ in range(12):
        content = np.frombuffer(whole, np.uint8).copy()
        content[random.integers(15, 300, 2)] = random.integers(0, 256, 2)
        path.write_bytes(content)
        assert "broken.pth" in use(path, 2)


@pytest.mark.parametrize(
    ("content", "words"), [("<!DOCTYPE html>", "web page"), ("version https://git-lfs.github.com/spec/v1", "git lfs")]
)
def test_what_a_failed_download_leaves_is_recognised(use, tmp_path, content, words):
    (tmp_path / "model.pth").write_text(content)
    assert words in use(tmp_path / "model.pth", 2)
