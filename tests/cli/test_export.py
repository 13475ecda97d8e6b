import ctypes
import io
import json
import resource
import shutil
import signal
import tarfile
import zlib

import numpy as np
import pytest
from exports import build_with_masks, export, pack_rows, pack_with_splits, write_table
from PIL import Image
from support import instruction_sets, read_csv, read_images, refusal, run, write_index

from recipes import contents, save

FORMATS = ["png", "webdataset"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build_with_masks(tmp_path_factory.mktemp("built"))


def decode(data):
    Image.open(io.BytesIO(data)).verify()  # each chunk's CRC
    zlib.decompress(data[data.index(b"IDAT") + 4 : -16])  # the stream's own checksum
    return np.atleast_3d(Image.open(io.BytesIO(data)))


def assert_pixels(source, folder, table="stimuli.csv"):
    """Gives the exported rows."""
    rows, images = read_images(source, table)
    listed = read_csv(folder / table)
    assert [{name: row[name] for name in rows[0]} for row in listed] == rows
    assert np.array_equal([decode((folder / row["path"]).read_bytes()) for row in listed], images)
    return listed


def assert_packs_back(source, folder):
    """Gives the new set's index."""
    again = folder.parent / "again"
    run("pack", folder / "stimuli.csv", "-o", again)
    assert np.array_equal(read_images(again)[1], read_images(source)[1])
    for table, columns in {
        "stimuli.csv": ["id", "object", "category", "condition", "split"],
        "objects.csv": ["object", "category", "source", "licence", "source_hash", "pixel_hash"],
    }.items():
        before, after = ([[row[name] for name in columns] for row in read_csv(one / table)] for one in (source, again))
        assert after == before
    before, after = (json.loads((one / "set.json").read_text()) for one in (source, again))
    assert all(after[key] == before[key] for key in ("categories", "conditions", "identity_problem"))
    return after


def test_png_files_have_the_pixels_of_the_shards(built):
    folder, _ = export(built)
    rows = assert_pixels(built, folder)
    assert [row["path"] for row in rows] == [f"{r['condition']}/{r['category']}/{r['object']}.png" for r in rows]
    assert [row["path"] for row in assert_pixels(built, folder, "masks.csv")] == [f"_masks/mask{n}.png" for n in "123"]
    assert len(list(folder.rglob("*.png"))) == 8 + 3
    assert_packs_back(built, folder)


def test_the_folder_packs_without_its_masks_and_even_without_its_tables(built, tmp_path):
    folder = shutil.copytree(export(built)[0], tmp_path / "png")
    (folder / "stimuli.csv").unlink()
    run("pack", folder, "-o", tmp_path / "set")
    before, after = (
        {r["id"]: i.tobytes() for r, i in zip(*read_images(one), strict=True)} for one in (built, tmp_path / "set")
    )
    assert after == before


@pytest.mark.parametrize("shape", [(1, 1), (1, 70, 3), (70, 1), (33, 31, 3), (300, 500, 3)])
def test_noise_that_cannot_be_compressed_keeps_its_pixels(tmp_path, shape):
    for n, values in enumerate([np.arange(256), [0, 1, 254, 255]]):
        save(tmp_path / f"in/control/a/{n}.png", np.random.default_rng(n).choice(values, shape))
    run("pack", tmp_path / "in", "-o", tmp_path / "set")
    for name in instruction_sets():
        run("export", tmp_path / "set", "--to", "png", "-o", tmp_path / "png", env={"STIMKILN_ISA": name})
        assert_pixels(tmp_path / "set", tmp_path / "png")


def test_a_set_with_splits_is_laid_out_by_split_and_id(tmp_path):
    source = pack_with_splits(tmp_path)
    folder, _ = export(source)
    rows = assert_pixels(source, folder)
    assert [row["path"] for row in rows] == [f"{r['split']}/{r['category']}/{r['id']}.png" for r in rows]
    assert (rows[2]["split"], rows[2]["source"], rows[2]["licence"]) == ("validation", "1.jpg", "CC BY, 2.0")
    assert_packs_back(source, folder)


def test_repeats_are_named_by_id_and_stay_one_object(tmp_path):
    source = pack_rows(tmp_path, [{"object": name, "source": "one.jpg"} for name in ("tom", "felix", "tom")])
    folder, _ = export(source)
    names = [row["path"].removeprefix("control/cat/") for row in assert_pixels(source, folder)]
    assert names == ["tom__control.png", "felix.png", "tom__control_2.png"]
    assert_packs_back(source, folder)
    run("pack", folder, "-o", tmp_path / "again")
    assert [row["object"] for row in read_csv(tmp_path / "again/stimuli.csv")] == ["felix", "tom", "tom"]
    assert len({row["source_hash"] for row in read_csv(tmp_path / "again/objects.csv")}) == 1


def test_unknown_identity_stays_unknown(tmp_path):
    source = pack_rows(tmp_path, [{"condition": "control"}, {"condition": "blur"}])
    folder, _ = export(source)
    assert "an object" in assert_packs_back(source, folder)["identity_problem"]
    assert "cv readout cannot" in run("pack", folder, "-o", tmp_path / "again").stderr


def test_object_names_that_are_long_or_differ_only_in_case_come_back(tmp_path):
    names = ["tom", "Tom", "tom_2", "a long name " * 20]
    source = pack_rows(tmp_path, [{"object": name, "source_hash": f"{n:032x}"} for n, name in enumerate(names)])
    folder, _ = export(source)
    assert len({row["path"].lower() for row in assert_pixels(source, folder)}) == 4
    assert_packs_back(source, folder)


def test_no_name_leaves_the_folder_hides_or_collides(tmp_path):
    kept = ["fire hydrant", "café", "a_b", "masks", "=1+1", "猫"]
    changed = ["..", "../../out", f"{tmp_path}/out", ".hidden", "a/b", "a\\b", "a\nb", "x" * 300, "end."]
    changed += ["__MACOSX", "_masks", "stimuli.csv", "Export.json"]
    source = pack_rows(tmp_path, [{"category": name, "condition": name, "object": "o"} for name in kept + changed])
    before = contents(tmp_path)
    folder, said = export(source)
    assert {name: data for name, data in contents(tmp_path).items() if not name.startswith("png/")} == before
    parts = [row["path"].removeprefix("./").split("/") for row in assert_pixels(source, folder)]
    assert all(len(one) == 3 and not any(part.startswith(".") for part in one) for one in parts)
    for level in (0, 1):
        assert [one[level] for one in parts[: len(kept)]] == kept
        assert len({one[level].casefold() for one in parts}) == len(parts)
    assert f"Some names ({2 * len(changed)})" in said
    assert_packs_back(source, folder)
    run("pack", folder, "-o", tmp_path / "again")
    before, after = (
        sorted(row["source_hash"] for row in read_csv(one / "objects.csv")) for one in (source, tmp_path / "again")
    )
    assert after == before


def test_a_changed_name_does_not_take_the_place_of_another(tmp_path):
    made = read_csv(export(pack_rows(tmp_path, [{"category": "a/b"}]))[0] / "classes.csv")[0]["folder"]
    source = pack_rows(tmp_path, [{"category": "a/b"}, {"category": made.split("/")[1]}])
    assert [row["path"].rsplit("/", 1)[0] for row in assert_pixels(source, export(source)[0])] == [made + "_2", made]


def test_other_numbers_from_imagefolder_are_announced(built, tmp_path):
    def numbers(source):
        folder, said = export(source)
        rows = read_csv(folder / "classes.csv")
        return "ImageFolder" in said, {row["folder"]: row["label"] + row["imagefolder_index"] for row in rows}

    assert numbers(built) == (True, {"blobs/cat": "10", "blobs/dog": "01", "control/cat": "10", "control/dog": "01"})
    warned, found = numbers(pack_with_splits(tmp_path))
    assert warned and (found["train/cat"], found["validation/cat"]) == ("11", "10")
    assert numbers(pack_rows(tmp_path, [{"category": "b"}, {}])) == (False, {"control/b": "00", "control/cat": "11"})


def members(path):
    with tarfile.open(path) as tar:
        return {member.name: tar.extractfile(member).read() for member in tar}


@pytest.mark.parametrize(("table", "tar"), [("stimuli.csv", "stimuli"), ("masks.csv", "_masks/masks")])
def test_a_tar_file_has_each_image_with_its_label_and_row(built, table, tar):
    folder, _ = export(built, "webdataset")
    rows, images = read_images(built, table)
    found = members(folder / f"{tar}-000000.tar")
    assert list(found) == [f"{row['id']}.{extension}" for row in rows for extension in ("png", "cls", "json")]
    for row, listed, image in zip(rows, read_csv(folder / table), images, strict=True):
        assert listed["tar"] == f"{tar}-000000.tar" and np.array_equal(decode(found[listed["path"]]), image)
        assert found[f"{row['id']}.cls"] == {"dog": b"0", "cat": b"1", None: b"-1"}[row.get("category")]
        described = json.loads(found[f"{row['id']}.json"])
        assert list(described) == list(listed) and (described["id"], described["mean"]) == (
            row["id"],
            float(row["mean"]),
        )


def test_tar_files_divide_each_split_in_order(tmp_path):
    splits = ["validation" if n % 100 == 0 else "train" for n in range(1100)]
    rows = [{"path": "a.png", "object": f"{'long' * 28}{n}", "split": split} for n, split in enumerate(splits)]
    folder, _ = export(pack_rows(tmp_path, rows), "webdataset")
    listed = read_csv(folder / "stimuli.csv")
    found = {path.name: list(members(path))[::3] for path in folder.glob("*.tar")}
    counts = {"train-000000.tar": 544, "train-000001.tar": 545, "validation-000000.tar": 11}
    assert {name: len(paths) for name, paths in found.items()} == counts
    assert all(paths == [row["path"] for row in listed if row["tar"] == name] for name, paths in found.items())
    assert all(row["tar"].startswith(row["split"]) for row in listed)


@pytest.mark.parametrize("to", FORMATS)
def test_bytes_do_not_depend_on_the_run_or_the_threads(built, to):
    first, *others = (contents(export(built, to, "--threads", threads)[0]) for threads in (1, 2, 7))
    assert others == [first, first]


@pytest.mark.parametrize("to", FORMATS)
@pytest.mark.parametrize("name", ["shards/*", "masks/*", "masks.csv"])
@pytest.mark.parametrize("damage", [lambda data: data[:-1], lambda data: data[:-99] + b"\xff" + data[-98:]])
def test_a_damaged_set_is_refused(built, tmp_path, to, name, damage):
    path = next(shutil.copytree(built, tmp_path / "set").glob(name))
    path.write_bytes(damage(path.read_bytes()))
    assert path.name in refusal("export", tmp_path / "set", "--to", to, "-o", tmp_path / "out")
    assert [entry.name for entry in tmp_path.iterdir()] == ["set"]


@pytest.mark.parametrize("to", FORMATS)
def test_a_failed_write_leaves_the_earlier_export(built, to):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    folder, _ = export(built, to)
    before = contents(built.parent)
    said = run("export", built, "--to", to, "-o", folder, status=1, preexec_fn=limit_file_size).stderr
    assert "cannot write" in said and "File too large" in said and contents(built.parent) == before


class Hash(ctypes.Structure):
    _fields_ = (("low", ctypes.c_uint64), ("high", ctypes.c_uint64))


def rewrite(source, name, data):
    """Changes a set's file, with its entry in the index."""
    xxh128 = ctypes.CDLL("libxxhash.so.0").XXH3_128bits
    xxh128.restype = Hash
    digest, index = xxh128(data, ctypes.c_size_t(len(data))), json.loads((source / "set.json").read_text())
    index["files"][name] = {"bytes": len(data), "xxh128": f"{digest.high:016x}{digest.low:016x}"}
    (source / name).write_bytes(data)
    write_index(source / "set.json", index)


@pytest.mark.parametrize("to", FORMATS)
def test_the_attribution_table_is_copied(tmp_path, to):
    source, table = pack_with_splits(tmp_path), "source,licence\ncafé.jpg,CC0\n".encode()
    rewrite(source, "attribution.csv", table)
    assert (export(source, to)[0] / "attribution.csv").read_bytes() == table


@pytest.mark.parametrize("to", FORMATS)
@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [(b"o1__control", b"../o1", "'../o1'"), (b"validation", b"../v", "not agree"), (b"o1__", b"o2__", "two stimuli")],
)
def test_an_edited_set_cannot_choose_paths(tmp_path, to, old, new, expected):
    source = pack_with_splits(tmp_path)
    rewrite(source, "stimuli.csv", (source / "stimuli.csv").read_bytes().replace(old, new))
    assert expected in refusal("export", source, "--to", to, "-o", tmp_path / "out")


def test_bad_requests_are_refused(built, tmp_path):
    assert "png, webdataset" in refusal("export", built, "--to", "gif", "-o", tmp_path / "out")
    assert "--to jspsych or" in refusal("export", built, "--to", "png", "--refresh", 60, "-o", tmp_path / "out")
    assert "left alone" in refusal("export", built, "--to", "png", "-o", built)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("column", "first", "second", "expected"),
    [
        ("split", "train", "test", "the split is 'test'"),
        ("split", "train", "", "some rows have a split"),
        ("source_hash", "", "1.23E+31", "the source_hash '1.23E+31'"),
        ("source_hash", "a" * 32, "b" * 32, "object 'tom' has the source_hash"),
        ("licence", "CC0", "CC BY", "object 'tom' has the licence"),
    ],
)
def test_pack_checks_the_columns_of_an_export(tmp_path, column, first, second, expected):
    table = write_table(tmp_path, [{"object": "tom", column: value} for value in (first, second)])
    assert f"table.csv:3: {expected}" in refusal("pack", table, "-o", tmp_path / "set")


def test_a_row_added_to_an_export_joins_its_photograph(tmp_path):
    rows = [{"object": name, "source": "p.jpg", "source_hash": known} for name, known in (("a", ""), ("b", "c" * 32))]
    assert [row["source_hash"] for row in read_csv(pack_rows(tmp_path, rows) / "objects.csv")] == ["c" * 32] * 2


def test_pack_passes_over_ids_and_labels_that_mean_something_else(tmp_path):
    source = pack_rows(tmp_path, [{"category": name, "object": name, "id": "p1", "label": 1} for name in "ba"])
    assert [row["id"] for row in read_csv(source / "stimuli.csv")] == ["b__control", "a__control"]
    assert json.loads((source / "set.json").read_text())["categories"] == ["a", "b"]


def test_root_is_where_the_paths_of_a_table_start(tmp_path):
    source = pack_rows(tmp_path / "images", [{}, {}])
    table, out = shutil.move(tmp_path / "images/table.csv", tmp_path), tmp_path / "set"
    assert "table.csv:2: cannot read" in refusal("pack", table, "-o", out)
    assert "not a folder" in refusal("pack", table, "--root", tmp_path / "gone", "-o", out)
    assert "Leave --root out" in refusal("pack", tmp_path / "images", "--root", tmp_path, "-o", out)
    run("pack", table, "--root", tmp_path / "images", "-o", out)
    assert contents(out) == contents(source)
