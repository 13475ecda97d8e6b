"""Past a limit on weights, ONNX files or eval's options, the refusal is quick and takes little memory."""

import pickle
import zipfile

import numpy as np
import pytest
from pth_files import Storage, save_legacy, save_zip, tensor, view
from run_support import cornet_z_weights, write_csv
from safetensors.numpy import save_file
from support import capped_refusal

ONE = {"a.bias": tensor(np.ones(1, np.float32))}
STORED = Storage(np.ones(4, np.float32))


def refusal_of(stimuli, tmp_path, *options, model="cornet_z", **limits):
    return capped_refusal("eval", stimuli, "--model", model, *options, "-o", tmp_path / "run", **limits)


def with_pickle(path, start, rest):
    """`rest` goes on from the pickle of `start`, whose root is then on the stack."""
    with zipfile.ZipFile(save_zip(path, start)) as archive:
        description = archive.read(f"{path.stem}/data.pkl")
    return save_zip(path, start, members={"data.pkl": description[:-1] + rest + pickle.STOP})


def text(value):
    return pickle.SHORT_BINUNICODE + bytes([len(value)]) + value


KEEP, RECALL = pickle.BINPUT + b"\x10", pickle.BINGET + b"\x10"
TENSOR = (
    b"ctorch._utils\n_rebuild_tensor\n((" + text(b"storage") + b"ctorch\nFloatStorage\n" + text(b"0") + b"NK\1tQK\0))tR"
)
PICKLES = {
    "nested": (lambda: b"N" + pickle.TUPLE1 * 500_000, "no state dict"),
    "doubling": (lambda: b"N" + (KEEP + RECALL + pickle.TUPLE2) * 10_000, "no state dict"),
    "opcodes": (lambda: b"N" * 4_000_000, "far more than a checkpoint needs"),
    "memo": (lambda: pickle.LONG_BINPUT + b"\xff\xff\xff\x7f", "cannot be read"),
    "classes": (lambda: text(b"classes") + b"(" + text(b"c") + KEEP + RECALL * 10**6 + b"ts", "1000000 classes"),
    "tensors": (
        lambda: TENSOR + KEEP + b"0(" + b"".join(text(b"%d" % i) + RECALL for i in range(10**5)) + b"u",
        "100000 tensors",
    ),
}


@pytest.mark.parametrize("name", PICKLES)
def test_pickles(two_stimuli, tmp_path, name):
    rest, words = PICKLES[name]
    assert words in refusal_of(two_stimuli, tmp_path, "--weights", with_pickle(tmp_path / "w.pth", ONE, rest()))


@pytest.mark.parametrize(
    ("shape", "strides", "words"),
    [((2**40,), (0,), "does not fit"), ((2**32, 2**32), (0, 0), "does not fit"), ((1,) * 9, (1,) * 9, "not a plain")],
)
def test_a_small_file_cannot_ask_for_a_large_tensor(two_stimuli, tmp_path, shape, strides, words):
    path = save_legacy(tmp_path / "w.pth", {"a.bias": view(STORED, 0, shape, strides)})
    assert words in refusal_of(two_stimuli, tmp_path, "--weights", path)


def test_a_zip_bomb_is_not_unpacked(two_stimuli, tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb.pth", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("bomb/data.pkl", bytes(1 << 22))
    assert "claims far more than it can hold" in refusal_of(two_stimuli, tmp_path, "--weights", tmp_path / "bomb.pth")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--weights", "random:1", "--steps", 51], "50"),
        (["--weights", "random:1", "--mask-step", 50], "49"),
        (["--weights", "random:1", "--input-size", 4097], "4096"),
        (["--weights", "random:0-1000"], "at most 1000"),
        ([f"--weights=random:{n}000-{n}999" for n in range(1, 12)], "at most 10000 runs"),
    ],
)
def test_options(two_stimuli, tmp_path, options, words):
    assert words in refusal_of(two_stimuli, tmp_path, *options, model="cornet_rt")


def field(number, content):
    """A protobuf field of up to 15, with a length of four bytes."""
    length = [len(content) >> shift & 0x7F | (0x80 if shift < 21 else 0) for shift in (0, 7, 14, 21)]
    return bytes([number << 3 | 2, *length]) + content


def nested_graph(depth):
    return field(1, field(5, field(6, nested_graph(depth - 1)))) if depth else b""


def data_files(count):
    return field(5, b"".join(field(13, b"\x0a\x08location\x12\x06%06d" % number) for number in range(count)))


@pytest.mark.parametrize(
    ("graph", "words"),
    [
        (lambda: nested_graph(34), "nested more than 100 deep"),
        (lambda: field(1, b"\x12\x01a" * 1_000_001), "more than 1000000 tensors"),
        (lambda: data_files(100_001), "more than 100000 data files"),
    ],
)
def test_onnx_files(two_stimuli, tmp_path, graph, words):
    (tmp_path / "model.onnx").write_bytes(field(7, graph()))
    assert words in refusal_of(two_stimuli, tmp_path, model=tmp_path / "model.onnx")


def test_a_map_of_many_classes_takes_linear_time(two_stimuli, tmp_path):
    """Comparing each category with all before it would take minutes."""
    count = 30_000
    head = {"decoder.linear.weight": np.zeros((count, 512), np.float16), "decoder.linear.bias": np.zeros(count, "f")}
    save_file(cornet_z_weights() | head, tmp_path / "w.safetensors")
    table = write_csv(tmp_path / "map.csv", [{"class": i, "category": f"kind {i}"} for i in range(count)])
    options = ("--weights", tmp_path / "w.safetensors", "--readout", f"map:{table}")
    assert "gives no class to" in refusal_of(two_stimuli, tmp_path, *options)
