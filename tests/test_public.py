"""Finding and downloading the public sets, against a server on loopback."""

import hashlib
import io
import re
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pooch
import pytest
from PIL import Image

from dslvm_nb.data import public
from dslvm_nb.data.public import PublicSet, Remote, find_folder, read_oil
from dslvm_nb.data.read_grid import read_grid


def png():
    Image.new("L", (4, 4), 7).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def archive(kind, names=("set/obj1__0.png", "set/obj2__0.png"), link=None):
    file = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(file, "w") as zipped:
            for name in names:
                zipped.writestr(name, png())
    else:
        with tarfile.open(fileobj=file, mode="w") as tar:
            if link:
                member = tarfile.TarInfo("link")
                member.type, member.linkname = tarfile.SYMTYPE, link
                tar.addfile(member)
            for name in names:
                member = tarfile.TarInfo(name)
                member.size = len(png())
                tar.addfile(member, io.BytesIO(png()))
    return file.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.n_requests += 1
        self.send_response(self.server.status)
        if self.server.length:
            self.send_header("Content-Length", self.server.length)
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *args):
        pass


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Make "toy" the only public set, with a cache and a working folder of its own."""
    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    monkeypatch.setattr(public, "PUBLIC_SETS", {})
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("DSLVM_DATA", raising=False)
    monkeypatch.chdir(tmp_path)

    def offer(body, kind="zip", checksum="", status=200, length=None):
        server.body, server.status, server.length, server.n_requests = body, status, length, 0
        url = f"http://127.0.0.1:{server.server_port}/8541961"  # like London's, with no ending
        public.PUBLIC_SETS["toy"] = PublicSet("read_grid", "For tests only.", [Remote(f"toy.{kind}", url, checksum)])
        return server

    yield offer
    server.shutdown()
    server.server_close()


def assert_refused(tmp_path, message):
    with pytest.raises(ValueError, match=f"{message}.*Nothing was kept"):
        read_grid("toy")
    assert list(tmp_path.rglob("*")) == [tmp_path / "cache"]


@pytest.mark.parametrize("kind", ["zip", "tar"])
def test_a_set_downloads_once_with_its_terms_and_a_bar(serve, capsys, kind):
    body = archive(kind)
    server = serve(body, kind, "md5:" + hashlib.md5(body).hexdigest(), length=len(body))
    for _ in range(2):
        assert read_grid("toy").images[:, 0, 0, 0].tolist() == [7, 7]
    shown = capsys.readouterr().err
    assert server.n_requests == 1 and "For tests only." in shown and "100%" in shown


@pytest.mark.parametrize("kind", ["zip", "tar"])
@pytest.mark.parametrize("announced", [True, False])
@pytest.mark.parametrize("kept", [150, 540, 1024, 1100])
def test_a_broken_transfer_leaves_nothing_and_can_be_repeated(serve, tmp_path, kind, announced, kept):
    body = archive(kind, [f"obj{i}__0.png" for i in range(12)])
    serve(body[:kept], kind, length=len(body) if announced else None)
    assert_refused(tmp_path, "Could not download")
    serve(body, kind)
    assert len(read_grid("toy").subjects) == 12


@pytest.mark.parametrize(
    "options, message", [({"checksum": "md5:" + "0" * 32}, "MD5"), ({"status": 404}, "404"), ({}, "not a zip")]
)
def test_the_wrong_file_is_not_kept(serve, tmp_path, options, message):
    serve(b"<html>Moved</html>", **options)
    assert_refused(tmp_path, message)


@pytest.mark.parametrize("kind", ["zip", "tar"])
@pytest.mark.parametrize("name", ["../../../out.png", "a/../../../../out.png", "..\\out.png", "{}/out.png"])
def test_an_archive_cannot_write_outside_its_folder(serve, tmp_path, kind, name):
    serve(archive(kind, ["obj1__0.png", name.format(tmp_path)]), kind)
    assert_refused(tmp_path, "outside the folder")


def test_nor_through_a_link(serve, tmp_path):
    serve(archive("tar", ["link/out.png"], link=str(tmp_path)), "tar")
    assert_refused(tmp_path, "is a link")


def test_nor_fill_the_disk(serve, tmp_path, monkeypatch):
    serve(archive("zip"))
    monkeypatch.setattr(public.shutil, "disk_usage", lambda path: SimpleNamespace(free=10))
    assert_refused(tmp_path, "disk")


def test_a_path_wins_then_the_data_folder_then_the_cache(serve, tmp_path, monkeypatch):
    server = serve(b"")
    monkeypatch.setenv("DSLVM_DATA", str(tmp_path / "data"))
    for folder in ("cache/toy", "data/toy", "toy"):
        (tmp_path / folder).mkdir(parents=True)
        assert find_folder("toy", "read_grid").resolve() == (tmp_path / folder).resolve()
    assert server.n_requests == 0


def test_only_a_name_for_this_reader_downloads(serve, tmp_path):
    server = serve(b"")
    for source, reader in [
        ("tyo", "read_grid"),
        ("./toy", "read_grid"),
        (tmp_path / "toy", "read_grid"),
        ("toy", "read_faces"),
    ]:
        with pytest.raises(ValueError, match="There is no folder"):
            find_folder(source, reader)
    assert server.n_requests == 0


def test_a_set_of_several_files_arrives_whole_or_not_at_all(serve, tmp_path):
    body = archive("zip")
    serve(body)
    reader, terms, (zipped,) = public.PUBLIC_SETS["toy"]
    plain = Remote("model.bin", zipped.url, "sha256:" + hashlib.sha256(body).hexdigest())
    public.PUBLIC_SETS["toy"] = PublicSet(reader, terms, [zipped, plain._replace(checksum="sha256:00")])
    assert_refused(tmp_path, "SHA256 checksum of model.bin")
    public.PUBLIC_SETS["toy"] = PublicSet(reader, terms, [zipped, plain])
    folder = find_folder("toy", reader)
    assert (folder / "model.bin").read_bytes() == body and (folder / "set/obj1__0.png").exists()


def test_a_tar_unpacks_where_tarfile_has_no_filter(serve, monkeypatch):
    monkeypatch.setattr(tarfile.TarFile, "extractall", lambda self, path, members=None: None)  # as in Python 3.11.2
    serve(archive("tar"), "tar")
    assert len(read_grid("toy").subjects) == 2


def test_a_missing_folder_is_named_in_full(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match=re.escape(str(tmp_path / "photos"))):
        read_grid("photos")


def test_oil(data):
    for split in ("train", "validation", "test"):
        readings, pattern = read_oil(split, data / "oil")
        assert readings.shape == (1000, 12) and set(pattern) == {0, 1, 2}
