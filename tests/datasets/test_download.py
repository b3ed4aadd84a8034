import hashlib
import io
import tarfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from mobpred import MobpredError
from mobpred.datasets import DATASETS, download
from mobpred.datasets.splits import PUBLIC_SPLITS
from mobpred.pipeline.plan import Plan

CONTENT = b"archive" * 1000


@pytest.fixture
def replies(tmp_path, monkeypatch):
    """What a server on loopback sends in place of the publisher, one item per request."""
    queue = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(queue.pop(0))

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for name, sha256 in [("geolife", hashlib.sha256(CONTENT).hexdigest()), ("studentlife", None)]:
        local = DATASETS[name].archive._replace(
            url=f"http://127.0.0.1:{server.server_port}/a", sha256=sha256
        )
        monkeypatch.setitem(DATASETS, name, replace(DATASETS[name], archive=local))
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


def test_with_no_checksum_only_the_whole_archive_is_kept(replies, tmp_path):
    rows = b"time,latitude,longitude\n1400000000,1.5,2.5,\n"
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:bz2") as archive:
        (member := tarfile.TarInfo("dataset/sensing/gps/gps_u00.csv")).size = len(rows)
        archive.addfile(member, io.BytesIO(rows))
    replies += [b"<html>Please log in</html>", packed.getvalue()[:-40], packed.getvalue()]
    for _ in range(2):
        with pytest.raises(MobpredError, match="by hand"):
            download.fetch("studentlife")
        assert not list((tmp_path / "studentlife").iterdir())
    config = {"study": "studentlife", "results": tmp_path / "out"}
    planned = Plan.from_config(config).fingerprints
    assert download.fetch("studentlife").read_bytes() == packed.getvalue()
    assert Plan.from_config(config).fingerprints == planned


def test_a_public_split_is_downloaded_file_by_file(replies, tmp_path):
    address = DATASETS["geolife"].archive.url
    files = dict.fromkeys(["data/train.csv", "data/test.csv"], hashlib.sha256(CONTENT).hexdigest())
    split = PUBLIC_SPLITS["gnpr-sid-new-york"]._replace(address=address, files=files)
    replies += [CONTENT, b"moved", CONTENT]
    with pytest.raises(MobpredError, match=r"save it as .*test\.csv"):
        split.fetch()
    split.fetch()
    assert [path.read_bytes() for path in sorted(tmp_path.glob("gnpr-sid/data/*"))] == [CONTENT] * 2
