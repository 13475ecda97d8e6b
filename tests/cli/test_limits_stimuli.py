import io
import struct
import zlib

import pytest
from PIL import Image
from support import capped_refusal

from recipes import save_objects, write_recipe


def chunk(kind, content):
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))


def png(width, height, before=b""):
    """Its pixel data is cut short."""
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + before + chunk(b"IDAT", zlib.compress(bytes(9))) + chunk(b"IEND", b"")


def jpeg(width=8, height=8, repeats=0):
    """Progressive, with this size in its header, and its first scan so many more times."""
    Image.new("L", (8, 8)).save(file := io.BytesIO(), "JPEG", progressive=True)
    content = bytearray(file.getvalue())
    struct.pack_into(">HH", content, content.index(b"\xff\xc2") + 5, height, width)
    start = content.index(b"\xff\xda")
    content[start + 9] = 0  # a scan of full precision may come again
    return content[:start] + content[start : content.index(b"\xff\xc4", start)] * (1 + repeats) + b"\xff\xd9"


TEXT_BOMB = chunk(b"zTXt", b"a\0\0" + zlib.compress(b"a" * 7_000_000))
FILES = {
    "wide PNG": (png(30001, 1), "30000 a side"),
    "large PNG": (png(20000, 20000), "250 million"),
    "large JPEG": (jpeg(20000, 20000), "250 million"),
    "many scans": (jpeg(repeats=100), "100 scans"),
    "6 GB of text": (png(8, 8, 900 * TEXT_BOMB), "damaged PNG"),
}


@pytest.mark.parametrize("name", FILES)
def test_an_image_past_a_limit_is_refused(tmp_path, name):
    content, message = FILES[name]
    (tmp_path / "image").write_bytes(content)
    assert message in capped_refusal("measure", tmp_path / "image", cpu_seconds=2)


def test_a_scene_counts_at_its_full_size_even_if_it_is_decoded_smaller(tmp_path):
    save_objects(tmp_path / "objects", each=1)
    (tmp_path / "scenes").mkdir()
    (tmp_path / "scenes/a.jpg").write_bytes(jpeg(30000, 30000))
    recipe = write_recipe(tmp_path, {"scene": ["scene"]}, scenes={"from": "scenes"})
    assert "250 million" in capped_refusal("build", recipe, "-o", tmp_path / "set")


@pytest.mark.parametrize(
    ("steps", "keys", "message"),
    [
        ([], {"canvas": {"size": 4097}}, "4096"),
        ([], {"output": {"size": 4097}}, "4096"),
        ([], {"masks": {"from": "pink_noise", "count": 1000001}}, "1000000"),
        ([], {"match": {"equal": ["spectrum"], "rounds": 51}}, "50"),
        ([], {"draws": {"one": 10**9}}, "draws"),
        ([{"blobs": {"hidden": 0.5, "radius": [1, 4001]}}], {}, "4000"),
        ([{"blobs": {"hidden": 1, "radius": [1, 1]}}], {"canvas": {"size": 2500}}, "5000000"),
    ],
)
def test_a_recipe_past_a_limit_is_refused(tmp_path, steps, keys, message):
    save_objects(tmp_path / "objects", ["cat"], each=1)
    assert message in capped_refusal("build", write_recipe(tmp_path, {"one": steps}, **keys), "-o", tmp_path / "set")
