"""`--weights pretrained` when it cannot succeed. tests/unit/test_download.c has downloads that do."""

import functools
import http.server
import threading

import pytest

FILE = "cornet_z-5c427c9c.pth"


@pytest.fixture
def settings(tmp_path):
    """An empty cache, and a mirror on loopback that serves the folder `served`."""
    (tmp_path / "served").mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield {
            "STIMKILN_MIRROR": f"http://127.0.0.1:{server.server_port}",
            "STIMKILN_CACHE": "",
            "XDG_CACHE_HOME": str(tmp_path / "cache"),
            "no_proxy": "*",
        }
        server.shutdown()


@pytest.mark.parametrize(("content", "cause"), [(None, "404"), (b"other weights", "should begin 5c427c9c")])
def test_a_failed_download_says_what_to_bring_and_where_to_put_it(use, tmp_path, settings, content, cause):
    if content:
        (tmp_path / "served" / FILE).write_bytes(content)
    message = use("pretrained", 1, env=settings)
    assert cause in message
    assert (
        f"https://s3.amazonaws.com/cornet-models/{FILE}\nand save it as\n  {tmp_path}/cache/stimkiln/{FILE}" in message
    )
    assert not list((tmp_path / "cache/stimkiln").iterdir())


def test_a_file_that_was_brought_is_checked(use, tmp_path, settings):
    (tmp_path / FILE).write_bytes(b"other weights")
    message = use("pretrained", 2, env=settings | {"STIMKILN_CACHE": str(tmp_path)})
    assert f"{tmp_path / FILE} is not the public checkpoint of cornet_z" in message


def test_a_model_without_a_public_checkpoint_says_so(use, settings):
    assert "cornet_t has no public checkpoint" in use("pretrained", 2, model="cornet_t", env=settings)
