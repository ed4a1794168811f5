import hashlib
import subprocess
import sys
import threading
import tomllib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

DATASETS = Path(__file__).resolve().parents[2] / "datasets"
FILES = {"/o/r/c/pose.txt": b"pose", **{f"/o/r/c/{n}.png": b"frame %d" % n for n in (1, 2, 3)}}
FETCHED = {"set/pose.txt": b"pose", **{f"set/frames/{n}.png": b"frame %d" % n for n in (1, 2, 3)}}


def sha256(content):
    return hashlib.sha256(content).hexdigest()


SERIES_HASH = sha256("".join(sha256(b"frame %d" % n) for n in (1, 2, 3)).encode())
MANIFEST = f"""
[[set]]
folder = "set"
credit = "Made by this test"
[[set.files]]
name = "pose.txt"
source = "o/r/c/pose.txt"
licence = "CC0"
sha256 = "{sha256(b"pose")}"
[[set.files]]
name = "frames/{{n}}.png"
source = "o/r/c/{{n}}.png"
count = 3
licence = "CC0"
sha256 = "{SERIES_HASH}"
"""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        content = self.server.files.get(self.path)
        if content is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[:2] if self.path == self.server.cut_short else content)


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests, server.cut_short = dict(FILES), [], None
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def run_fetch(folder, mirror, *flags):
    command = [sys.executable, DATASETS / "fetch.py", folder, "--mirror", mirror, *flags]
    return subprocess.run(command, capture_output=True, text=True, env={"no_proxy": "*"})


@pytest.fixture
def fetch(server, tmp_path):
    manifest = tmp_path / "manifest.toml"
    manifest.write_text(MANIFEST)
    mirror = f"http://127.0.0.1:{server.server_port}"
    return lambda: run_fetch(tmp_path / "data", mirror, "--manifest", manifest)


def in_place(tmp_path):
    files = (file for file in (tmp_path / "data/set").rglob("*") if file.is_file())
    return {str(file.relative_to(tmp_path / "data")): file.read_bytes() for file in files}


def test_fetches_once_and_gives_credit(fetch, server, tmp_path):
    assert "Made by this test. Licence: CC0." in fetch().stdout
    assert fetch().returncode == 0
    assert in_place(tmp_path) == FETCHED
    assert sorted(server.requests) == sorted(FILES)


@pytest.mark.parametrize("path", ["/o/r/c/pose.txt", "/o/r/c/2.png"])
def test_a_wrong_file_is_refused_and_not_kept(fetch, server, tmp_path, path):
    server.files[path] = b"something else"
    refused = fetch()
    assert refused.returncode == 1
    assert "does not have the manifest's hash" in refused.stderr
    assert in_place(tmp_path) == {}

    server.files = FILES
    assert fetch().returncode == 0
    assert in_place(tmp_path) == FETCHED


@pytest.mark.parametrize("fault", ["missing", "cut short"])
def test_a_failed_download_shows_nothing_and_resumes(fetch, server, tmp_path, fault):
    last = "/o/r/c/3.png"
    if fault == "missing":
        del server.files[last]
    else:
        server.cut_short = last
    failed = fetch()
    assert failed.returncode == 1
    assert last in failed.stderr and failed.stderr.count("\n") == 1
    assert in_place(tmp_path) == {}

    server.files, server.requests, server.cut_short = FILES, [], None
    assert fetch().returncode == 0
    assert server.requests == [last]
    assert in_place(tmp_path) == FETCHED


def test_a_damaged_file_is_replaced_and_others_are_left_alone(fetch, tmp_path):
    fetch()
    (tmp_path / "data/set/pose.txt").write_bytes(b"damaged")
    (tmp_path / "data/set/mine.txt").write_bytes(b"mine")
    assert "files fetched: 1" in fetch().stdout
    assert in_place(tmp_path) == {**FETCHED, "set/mine.txt": b"mine"}


def test_the_manifest_describes_the_real_data(real_data, tmp_path):
    for data_set in tomllib.loads((DATASETS / "manifest.toml").read_text())["set"]:
        for file in data_set["files"]:
            first = file.get("first", 1)
            for n in range(first, first + file.get("count", 1)):
                link = tmp_path / "mirror" / file["source"].format(n=n)
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(real_data(f"{data_set['folder']}/{file['name'].format(n=n)}"))
    fetched = run_fetch(tmp_path / "data", (tmp_path / "mirror").as_uri())
    assert (fetched.returncode, fetched.stderr) == (0, "")
    assert len(list((tmp_path / "data/sirst/masks").iterdir())) == 427
