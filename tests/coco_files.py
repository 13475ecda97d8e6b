"""Small datasets in COCO's form, and a way to see exactly what a build took from a source."""

import json

import numpy as np
from support import read_csv

from recipes import build, opacities, save, texture

SOURCE = {"coco": "coco.json", "images": "images"}
LICENCES = [{"id": 1, "name": "Open", "url": "https://example.org/open"}, {"id": 2, "name": "Closed", "url": ""}]


def rectangle(x, y, width, height):
    return [x, y, x + width, y, x + width, y + height, x, y + height]


def annotation(id, image, segmentation, category=1, **more):
    return {"segmentation": segmentation, "id": id, "image_id": image, "category_id": category, "iscrowd": 0} | more


def save_coco(folder, annotations, shape=(48, 60), extension="png", **options):
    """Image n is n.png. Odd ones have an open licence. Gives the file's content."""
    images = []
    for n in sorted({one["image_id"] for one in annotations}):
        save(folder / f"images/{n}.{extension}", texture((*shape, 3), n), **options)
        record = {"id": n, "file_name": f"{n}.{extension}", "height": shape[0], "width": shape[1]}
        images.append(record | {"license": 2 - n % 2, "flickr_url": f"https://example.org/{n}"})
    categories = [{"id": 1, "name": "cat"}, {"id": 2, "name": "hot dog"}, {"id": 3, "name": "kitten"}]
    dataset = {"licenses": LICENCES, "images": images, "annotations": annotations, "categories": categories}
    (folder / "coco.json").write_text(json.dumps(dataset))
    return dataset


def trim(mask, pixels=None):
    rows, columns = np.flatnonzero(mask.any(1)), np.flatnonzero(mask.any(0))
    return (mask if pixels is None else pixels)[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def unscaled(sources, size=128, **objects):
    """Recipe keys under which every object keeps its own pixels."""
    same = {"from": sources, "size": size, "size_tolerance": size, "equalise": "none"}
    return {"canvas": {"size": size, "colour": "rgb"}, "objects": same | objects}


def take(folder, sources, **objects):
    """Each object's row, mask and pixels, by its source_id."""
    _, images = build(folder, {"control": []}, **unscaled(sources, **objects))
    found = zip(read_csv(folder / "set/objects.csv"), opacities(folder) > 0, images, strict=True)
    return {row["source_id"]: (row, trim(mask), image[mask]) for row, mask, image in found}


def assert_taken(taken, mask, photograph):
    """The pixels show that the mask was also in the right place."""
    row, got_mask, got_pixels = taken
    assert np.array_equal(got_mask, trim(mask))
    assert np.array_equal(got_pixels, photograph[mask])
    assert int(row["source_area"]) == mask.sum()
