"""Sets to export."""

import csv

from support import run

from recipes import build, save, save_objects, save_scenes, texture


def build_with_masks(folder, colour="grey"):
    """Its labels are not in the order of its categories' names."""
    save_objects(folder / "objects", colour=colour == "rgb")
    save_scenes(folder / "scenes")
    conditions = {"control": [], "blobs": [{"blobs": {"hidden": 0.4, "radius": [4, 9]}}]}
    keys = {"canvas": {"size": 128, "colour": colour}, "scenes": {"from": "scenes"}, "masks": {"count": 3}}
    build(folder, conditions, objects={"categories": ["dog", "cat"]}, **keys)
    return folder / "set"


def write_table(folder, rows, shape=(9, 11)):
    """Rows without a path get an image of their own."""
    rows = [{"path": f"in/{n}.png", "category": "cat", "condition": "control"} | row for n, row in enumerate(rows)]
    for seed, path in enumerate(sorted({row["path"] for row in rows})):
        save(folder / path, texture(shape, seed))
    with open(folder / "table.csv", "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return folder / "table.csv"


def pack_rows(folder, rows, **options):
    run("pack", write_table(folder, rows, **options), "-o", folder / "set")
    return folder / "set"


def pack_with_splits(folder):
    """In colour. Its validation split has no bird."""
    shown = [("cat", "train"), ("bird", "train"), ("dog", "validation"), ("dog", "train"), ("cat", "validation")]
    rows = [
        {"category": category, "object": f"o{n}", "split": split, "source": f"{n // 2}.jpg", "licence": "CC BY, 2.0"}
        for n, (category, split) in enumerate(shown)
    ]
    return pack_rows(folder, rows, shape=(9, 11, 3))


def export(source, to="png", *arguments):
    """The folder, and what the command said."""
    folder = source.parent / to
    return folder, run("export", source, "--to", to, "-o", folder, *arguments).stderr
