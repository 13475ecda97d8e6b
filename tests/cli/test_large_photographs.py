"""JPEGs that are decoded in part or at a fraction of their size, against Pillow's whole and upright ones."""

import json
import struct

import numpy as np
import pytest
from PIL import Image, ImageOps
from support import read_csv, run

from recipes import build, save, save_objects, save_scenes, texture, write_recipe

ORIENTATIONS = range(1, 9)
SHAPE = (267, 405, 3)  # both sides leave the last reduced pixel part empty


def save_turned(path, orientation, subsampling=0):
    exif = Image.Exif()
    exif[0x112] = orientation
    save(path, texture(SHAPE, 1, blur=5, least=0, most=255), quality=95, subsampling=subsampling, exif=exif)
    return ImageOps.exif_transpose(Image.open(path))


@pytest.mark.parametrize(("size", "most"), [(16, 8), (31, 8), (66, 8), (67, 0)])
def test_a_reduced_photograph_lies_where_the_whole_one_does(tmp_path, size, most):
    """Pillow's own reduced decoding errs by up to 6 here, and by over 18 if the part-empty pixel is misplaced."""
    upright = [save_turned(tmp_path / f"photos/a/p{n}.jpg", n) for n in ORIENTATIONS]
    conditions = {fit: [{"photograph": {"fit": fit}}] for fit in ("stretch", "crop")}
    objects = {"from": [{"photographs": "photos"}], "size": 8}
    _, images = build(tmp_path, conditions, objects=objects, canvas={"size": size, "colour": "rgb"})
    for whole, pair in zip(upright, images.reshape(8, 2, size, size, 3), strict=True):
        left, top = ((side - min(whole.size)) // 2 for side in whole.size)
        for part, image in zip([whole, whole.crop((left, top, left + 267, top + 267))], pair, strict=True):
            error = np.abs(image - np.array(part.resize((size, size), Image.Resampling.BILINEAR), float))
            assert error.max() <= most and error.mean() < 1.5


def test_a_cameras_subsampled_photograph_is_reduced_as_well(tmp_path):
    """Luma alone is compared, since the two sizes interpolate chroma differently."""
    whole = save_turned(tmp_path / "photos/a/p.jpg", 6, subsampling=2)
    objects, conditions = (
        {"from": [{"photographs": "photos"}], "size": 8},
        {"all": [{"photograph": {"fit": "stretch"}}]},
    )
    _, images = build(tmp_path, conditions, objects=objects, canvas={"size": 31, "colour": "rgb"})
    error = np.abs(
        (images[0] - np.array(whole.resize((31, 31), Image.Resampling.BILINEAR), float)) @ [0.299, 0.587, 0.114]
    )
    assert error.max() <= 8 and error.mean() < 1.5


def test_an_object_is_cut_from_a_turned_jpeg_as_from_its_upright_copy(tmp_path):
    sizes = []
    for n in ORIENTATIONS:
        upright = save_turned(tmp_path / f"photos/{n}.jpg", n)
        upright.save(tmp_path / f"photos/{n}.png", compress_level=1)
        sizes.append(upright.size)
    made = []
    for kind in ("jpg", "png"):
        coco = {
            "categories": [{"id": 1, "name": "a"}],
            "images": [
                {"id": n, "file_name": f"{n + 1}.{kind}", "width": w, "height": h} for n, (w, h) in enumerate(sizes)
            ],
            "annotations": [
                {"id": n, "image_id": n, "category_id": 1, "segmentation": [[20, 150, 110, 160, 90, 230, 30, 220]]}
                for n in range(8)
            ],
        }
        (tmp_path / "coco.json").write_text(json.dumps(coco))
        objects = {"from": [{"coco": "coco.json", "images": "photos"}], "equalise": "none"}
        made.append(build(tmp_path, {"control": []}, objects=objects, canvas={"size": 64, "colour": "rgb"})[1])
    assert np.array_equal(*made)


def test_an_orientation_that_is_stored_as_a_long_is_followed(tmp_path):
    entry = struct.pack(">IHHHIII", 8, 1, 0x112, 4, 1, 3, 0)
    pixels = texture((32, 32), 1)
    save(tmp_path / "photos/a/p.png", pixels, exif=b"Exif\0\0MM\0*" + entry)
    objects = {"from": [{"photographs": "photos"}], "size": 8}
    _, images = build(tmp_path, {"p": ["photograph"]}, objects=objects, canvas={"size": 32})
    assert np.array_equal(images[0, ..., 0], pixels[::-1, ::-1])


def test_parts_share_the_ranking_and_pass_over_a_damaged_note(tmp_path):
    save_objects(tmp_path / "objects")
    save_scenes(tmp_path / "scenes", 9)
    recipe = write_recipe(tmp_path, {"heavy": [{"clutter": {"level": "heavy"}}]}, scenes={"from": "scenes"})
    run("build", recipe, "-o", tmp_path / "whole")
    run("build", recipe, "-o", tmp_path / "set", "--part", "0/3")
    kept, damaged = sorted(tmp_path.glob(".set.partial/**/scenes *"))
    damaged.write_bytes(b"\1" * 8 + damaged.read_bytes()[8:])
    written = kept.stat().st_ino
    run("build", recipe, "-o", tmp_path / "set", "--part", "1/3")
    assert kept.stat().st_ino == written
    run("build", recipe, "-o", tmp_path / "set", "--part", "2/3")
    assert read_csv(tmp_path / "set/scenes.csv") == read_csv(tmp_path / "whole/scenes.csv")
