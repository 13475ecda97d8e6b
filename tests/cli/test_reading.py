"""Sets and runs through the Python package, which needs no PyTorch for them."""

import pickle
import shutil

import numpy as np
import pytest
import xxhash
from exports import build_with_masks, pack_rows
from run_support import evaluate, index_of, logits_of
from stimkiln import InputError, Run, StimulusSet, call, sets
from support import PROGRAM, read_csv, read_images, write_index


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return build_with_masks(tmp_path_factory.mktemp("reading"), "rgb")


def test_a_set_is_what_safetensors_reads(folder):
    stimuli, (rows, images) = StimulusSet(folder), read_images(folder)
    assert stimuli.images.shape == images.shape and stimuli.categories == ["dog", "cat"]
    for key in (3, -1, np.int64(2), slice(1, None, 3), [5, 0, 5], stimuli.labels == 1, slice(0)):
        np.testing.assert_array_equal(stimuli.images[key], images[key])
    np.testing.assert_array_equal(np.asarray(stimuli.masks), read_images(folder, "masks.csv")[1])
    assert [stimuli.categories[label] for label in stimuli.labels] == [row["category"] for row in rows]
    assert list(stimuli.stimuli["mean"]) == [float(row["mean"]) for row in rows]
    assert not stimuli.images[0].flags.writeable and len(stimuli.objects["object"]) == 4


def test_choosing_stimuli(folder):
    rows, images = read_images(folder)
    chosen = StimulusSet(folder).where(condition="blobs", category=["cat"])
    wanted = [row["condition"] == "blobs" and row["category"] == "cat" for row in rows]
    np.testing.assert_array_equal(chosen.images, images[wanted])
    assert list(chosen.labels) == [1, 1]
    for slip in ({"condition": "blob"}, {"conditon": "blobs"}):
        with pytest.raises(InputError, match=r"blobs|condition"):
            chosen.where(**slip)


def test_a_worker_gets_no_pixels_and_few_files_stay_open(folder, monkeypatch):
    monkeypatch.setattr(sets, "_MOST_MAPS", 1)
    stimuli = StimulusSet(folder)
    first, _ = stimuli.images[0], stimuli.masks[0]
    sent = pickle.dumps(stimuli)
    assert len(sent) < first.nbytes
    np.testing.assert_array_equal(pickle.loads(sent).images[0], first)


def test_names_stay_as_they_were_typed(tmp_path):
    names = ["-5", "-left", "007", "=a", "NA", "'=b", "'c", "é, è"]
    stimuli = StimulusSet(pack_rows(tmp_path, [{"category": name} for name in names]))
    assert set(stimuli.stimuli["category"]) == set(stimuli.categories) and len(stimuli.categories) == len(names)


def test_damage_is_refused(folder, tmp_path):
    stimuli = StimulusSet(shutil.copytree(folder, tmp_path / "set"))
    shard = stimuli.path / stimuli.stimuli["shard"][0]
    shard.write_bytes(shard.read_bytes()[:-1])
    with pytest.raises(InputError, match="replaced since"):
        stimuli.images[0]
    with pytest.raises(InputError, match=shard.name):
        StimulusSet(stimuli.path)
    with pytest.raises(InputError, match="is not a run"):
        Run(folder)


def flip_last_but_one(path):
    content = bytearray(path.read_bytes())
    content[-2] ^= 1
    path.write_bytes(content)


def test_a_changed_byte_in_a_set_is_refused(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "set")
    for name, read in [
        ("objects.csv", lambda: StimulusSet(copy).objects),
        (read_csv(copy / "masks.csv")[0]["shard"], lambda: StimulusSet(copy).masks[0]),
        (read_csv(copy / "stimuli.csv")[0]["shard"], lambda: StimulusSet(copy).images[0]),
        ("stimuli.csv", lambda: StimulusSet(copy)),
    ]:
        StimulusSet(copy, verify=False).images[0]
        flip_last_but_one(copy / name)
        with pytest.raises(InputError, match=f"{name} has changed"):
            read()


@pytest.mark.parametrize("absolute", [False, True])
def test_no_name_leads_out_of_a_set(folder, tmp_path, absolute):
    copy, index = shutil.copytree(folder, tmp_path / "set"), index_of(folder, "set.json")
    shard = read_csv(copy / "stimuli.csv")[0]["shard"]
    outside = shutil.copy(copy / shard, tmp_path) if absolute else f"../set/{shard}"
    table = (copy / "stimuli.csv").read_bytes().replace(shard.encode(), outside.encode())
    (copy / "stimuli.csv").write_bytes(table)
    index["files"]["stimuli.csv"] = {"bytes": len(table), "xxh128": xxhash.xxh3_128_hexdigest(table)}
    write_index(copy / "set.json", index)
    with pytest.raises(InputError, match="does not list"):
        StimulusSet(copy).images[0]
    index["files"][outside] = index["files"][shard]
    write_index(copy / "set.json", index)
    with pytest.raises(InputError, match="outside its folder"):
        StimulusSet(copy)


def test_any_command_can_be_called(folder, tmp_path, capsys):
    command = ("eval", folder, "--model", "cornet_z", "-o", tmp_path / "run")
    call(*command, "--weights", "random:1", "--readout", "none", program=PROGRAM)
    assert "Wrote" in capsys.readouterr().err and len(Run(tmp_path / "run").logits) == len(StimulusSet(folder))
    with pytest.raises(InputError, match="--weights is missing"):
        call(*command, program=PROGRAM)


def test_a_run_is_a_table(folder, tmp_path):
    evaluate(folder, tmp_path / "run", "--features", "IT", weights=f"random:{2**63 - 1}")
    result, rows = Run(tmp_path / "run"), read_csv(tmp_path / "run/trials.csv")
    assert result.trials["correct"].tolist() == [int(row["correct"]) for row in rows]
    assert result.trials["seed"][0] == 2**63 - 1 and np.isnan(result.trials["step"]).all()
    assert [result.classes[best] for best in result.logits.argmax(1)] == list(result.trials["response"])
    np.testing.assert_array_equal(result.logits, logits_of(tmp_path / "run"))
    assert result.features("IT")[0].shape == (len(rows), 512, 7, 7)
    with pytest.raises(InputError, match="--steps"):
        _ = result.step_logits
    for name in result.index["files"]:
        flip_last_but_one(result.path / name)
    for read in (lambda run: run.trials, lambda run: run.logits, lambda run: run.features("IT")):
        with pytest.raises(InputError, match="has changed"):
            read(Run(result.path))
