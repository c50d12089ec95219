"""Fetching what runs in the browser, from a server of our own, and a book without it."""

import hashlib
import ssl
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from small_book import built, chapter, write_book

from sentemb_book.build import runtime, site
from sentemb_book.course.marking.feedback import written_page


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The one file of a tiny package, on a stand-in for the CDN, on a machine with no npm."""
    path = tmp_path / "cdn" / "tiny@1.0" / "lib" / "a.js"
    path.parent.mkdir(parents=True)
    path.write_bytes(b"good")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "cdn")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        digest = hashlib.sha256(hashlib.sha256(b"good").hexdigest().encode()).hexdigest()
        monkeypatch.setattr(runtime, "CDN", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(runtime, "PYTHON", [runtime.Package("tiny@1.0", ["lib/a.js"], digest)])
        monkeypatch.setattr(runtime, "get_wheel", lambda *_: tmp_path / "numpy.whl")
        monkeypatch.setattr(runtime.shutil, "which", lambda *_, **__: None)
        yield path
        server.shutdown()


def test_a_file_is_fetched_once_and_heals(served):
    runtime.files()["a.js"].write_bytes(b"damaged")
    assert runtime.files()["a.js"].read_bytes() == b"good"
    served.unlink()
    assert runtime.files()["a.js"].read_bytes() == b"good"


def test_a_wrong_checksum_is_refused(served, home):
    served.write_bytes(b"other")
    with pytest.raises(OSError, match="(?s)wrong checksum.*npm pack tiny@1.0"):
        runtime.files()
    assert not list(home.rglob("a.js"))


def test_if_npm_fails_the_cdn_is_tried_and_both_causes_are_given(served, monkeypatch):
    monkeypatch.setattr(runtime.shutil, "which", lambda *_, **__: sys.executable)  # has no `pack`
    runtime.files()["a.js"].unlink()
    served.unlink()
    with pytest.raises(OSError, match="(?s)from npm: .*can't open file.*from http.*404"):
        runtime.files()


def test_a_python_with_no_certificates_can_still_verify_the_cdn(served, monkeypatch):
    monkeypatch.setattr(ssl.SSLContext, "load_default_certs", lambda *_: None)
    contexts, urlopen = [], runtime.urllib.request.urlopen

    def note(address, timeout, context):
        contexts.append(context)
        return urlopen(address, timeout=timeout)

    monkeypatch.setattr(runtime.urllib.request, "urlopen", note)
    runtime.files()
    (context,) = contexts
    assert context.check_hostname and context.cert_store_stats()["x509_ca"] > 0


def test_without_the_runtime_the_book_builds_and_says_what_is_missing(served, tmp_path, capsys):
    served.unlink()
    task = "\n:::{task} sif.weight\n\nWeigh.\n\n**Hint.** So.\n\n**Solution.** Thus.\n:::\n"
    book = write_book(tmp_path / "book", practice=chapter("Practice", "1") + task)
    site.build(book / "_build", root=book)
    assert "Could not fetch tiny@1.0" in capsys.readouterr().out
    page = built(book, "practice")
    assert "built without Pyodide" in page and "def weight(p, a):" in page
    assert "codemirror" not in page


def test_mathjax_and_the_fonts_keep_their_folders_in_the_site(served, tmp_path, monkeypatch):
    monkeypatch.setattr(runtime, "TYPESETTING", {"tiny": runtime.PYTHON[0]})
    book = write_book(tmp_path / "book", one="# One\n")
    site.build(book / "_build", root=book)
    assert (book / "_build/html/_static/tiny/lib/a.js").read_bytes() == b"good"


def test_without_mathjax_a_build_stops_at_once_and_marking_goes_on(
    served, book, monkeypatch, capsys
):
    monkeypatch.setattr(runtime, "TYPESETTING", {"tiny": runtime.PYTHON[0]})
    served.unlink()
    with pytest.raises(OSError, match="(?s)Could not fetch tiny@1.0.*Try again with a network"):
        site.build(book / "_build", root=book)
    assert "Running" not in capsys.readouterr().out
    assert "Written answers" in written_page([], [])
    assert "shows formulas as TeX" in capsys.readouterr().out
