"""No command publishes anything from a byte that has changed."""

import shutil

import pytest
from run_support import index_of
from stimkiln import InputError, Run, StimulusSet
from support import refusal, run, write_index

NETWORK = "--model cornet_z --weights random:1 --device cpu"
SET_READERS = [
    "verify set1",
    "verify set1 --json",  # which the trainer calls
    f"eval set1 {NETWORK} -o out",
    f"eval set2 {NETWORK} --readout fit:set1 -o out",
    *(f"export set1 --to {target} -o out" for target in ("png", "webdataset", "jspsych", "psychopy")),
    "match set1 --equal luminance -o out",
    "measure set1 -o out.csv",
    "challenge run --behaviour trials1.csv --unbalanced --folds 3 -o out",
]
SHARD = "shards/00000.safetensors"


@pytest.fixture
def here(inputs, tmp_path):
    for name in ("set1", "run"):
        shutil.copytree(inputs / name, tmp_path / name)
    shutil.copy(inputs / "trials1.csv", tmp_path)
    return tmp_path


@pytest.fixture(scope="module")
def other_objects(inputs, tmp_path_factory):
    """A set that a readout may be tested on after it was fitted on set1."""
    folder = tmp_path_factory.mktemp("other")
    (folder / "table.csv").write_text(f"path,category,condition\n{inputs}/scenes/fog.png,cat,control\n")
    run("pack", folder / "table.csv", "-o", folder / "set")
    return folder / "set"


def flip(path, place):
    """`place` is an offset, or text whose last byte is flipped."""
    content = bytearray(path.read_bytes())
    content[content.index(place) + len(place) - 1 if isinstance(place, bytes) else place] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("name", "place"),
    [
        (SHARD, b'"U8'),
        (SHARD, 191),  # the header's padding
        (SHARD, 192),  # the first label
        (SHARD, -1),
        ("masks/00000.safetensors", -1),
        ("objects/00000.safetensors", -1),
        ("stimuli.csv", b"blobs,shards/00000.safetensors,1"),
        ("attribution.csv", b"bus1.png"),
        ("set.json", b'"degrees": 10'),
    ],
)
def test_a_flipped_byte_in_a_set(here, other_objects, name, place):
    flip(here / "set1" / name, place)
    (here / "set2").symlink_to(other_objects)
    index = index_of(here / "run")
    index["set"]["absolute_path"] = str(here / "set1")  # or it would find the sound set
    write_index(here / "run/run.json", index)
    for line in SET_READERS if place == -1 or name == "set.json" else SET_READERS[:3]:
        assert "set1/" in refusal(*line.split(), cwd=here), line
    assert not list(here.glob("*out*"))


@pytest.mark.parametrize(
    ("name", "place", "command"),
    [
        ("trials.csv", b",control,", "report"),
        ("outputs.safetensors", -1, "report"),
        ("run.json", b'"steps": 1', "report"),
        ("run.json", b'"observer": "c', "report"),
        ("features/avgpool.safetensors", -1, "i1"),
    ],
)
def test_a_flipped_byte_in_a_run(here, name, place, command):
    flip(here / "run" / name, place)
    assert name in refusal(command, "run", "-o", "out", cwd=here)


@pytest.mark.parametrize(("reader", "index"), [(StimulusSet, "set1/set.json"), (Run, "run/run.json")])
def test_python_sees_a_flipped_byte_in_an_index(here, reader, index):
    flip(here / index, b'"stimkiln_version": "0')
    with pytest.raises(InputError, match="changed"):
        reader((here / index).parent)


def test_no_flip_in_the_checksum_turns_it_off(here, exhaustive):
    index = here / "set1/set.json"
    sound = index.read_bytes()
    start = sound.index(b'"checksum"')
    for place in range(start - 8, len(sound), 1 if exhaustive else 11):
        flip(index, place)
        refusal("info", here / "set1")
        index.write_bytes(sound)
