import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from mobpred import MobpredError
from mobpred.io import download

CONTENT = b"archive" * 1000


@pytest.fixture
def replies(tmp_path, monkeypatch):
    """What a server on loopback sends in place of the publisher, one item per request."""
    queue = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write(queue.pop(0))

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    local = {
        "url": f"http://127.0.0.1:{server.server_port}/a.zip",
        "sha256": hashlib.sha256(CONTENT).hexdigest(),
    }
    monkeypatch.setitem(
        download.ARCHIVES, "geolife", download.ARCHIVES["geolife"]._replace(**local)
    )
    monkeypatch.setenv("MOBPRED_DATA", str(tmp_path))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    yield queue
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("broken", [CONTENT[:100], CONTENT.upper()], ids=["cut short", "altered"])
def test_a_broken_download_leaves_nothing_and_the_next_one_works(replies, broken, tmp_path, capsys):
    replies += [broken, CONTENT]
    with pytest.raises(MobpredError, match="by hand"):
        download.fetch("geolife")
    assert not list((tmp_path / "geolife").iterdir())
    assert "non-commercial" in capsys.readouterr().err
    assert download.fetch("geolife").read_bytes() == CONTENT
    assert download.fetch("geolife").exists()  # with no third request
