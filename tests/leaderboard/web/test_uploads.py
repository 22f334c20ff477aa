"""The form's upload: what is kept, for whom, for how long, and what is made of it."""

import csv
import io
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from limits import RateLimitItemPerHour

from leaderboard.intake import digest
from leaderboard.web import uploads
from leaderboard.web.app import create_app
from tests.leaderboard.boards import as_file, honest_lines, wait_for
from tests.leaderboard.web.sites import Site

pytestmark = pytest.mark.slow

DETAILS = ("Owl", "", "", "", "no", "no", "no")


@pytest.fixture(scope="module")
def site(new_site):
    return new_site(with_standings=False)


@pytest.fixture
def folder(site, tmp_path, monkeypatch):
    monkeypatch.setenv("GRADIO_TEMP_DIR", str(tmp_path))
    return tmp_path


def sender(app, address):
    client = TestClient(app, client=(address, 1))
    return lambda content: client.post("/gradio_api/upload", files={"files": content})


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_uploads_are_capped_by_address_and_in_all(site, folder, monkeypatch):
    monkeypatch.setattr(uploads, "SHARES_PER_ADDRESS", RateLimitItemPerHour(3))
    monkeypatch.setattr(uploads, "SHARES_IN_ALL", RateLimitItemPerHour(4))
    app = create_app(site.service)
    first, second = sender(app, "192.0.2.1"), sender(app, "192.0.2.2")

    answers = [first(b"a"), first(b"a"), first(b"b"), first(b"c"), second(b"d"), second(b"e")]

    assert [answer.status_code for answer in answers] == [200, 200, 200, 429, 200, 429]
    assert "Your network address" in answers[3].text
    assert "The board" in answers[5].text
    assert 3000 < int(answers[3].headers["Retry-After"]) <= uploads.LIFE_SECONDS
    assert sorted(path.read_bytes() for path in files_in(folder)) == [b"a", b"b", b"d"]


def test_a_malformed_upload_is_not_kept(site, folder):
    client = TestClient(create_app(site.service))
    for files in ([("files", b"a"), ("files", b"b")], {"other": b"a"}):
        assert client.post("/gradio_api/upload", files=files).status_code == 400
    assert client.post("/gradio_api/upload", files={"files": b"a"}).status_code == 200
    assert len(files_in(folder)) == 1


def test_uploads_expire_and_a_start_sweeps_only_its_own(site, folder, monkeypatch):
    another_programs = folder / "picture.png"
    another_programs.write_bytes(b"Not ours")
    sender(create_app(site.service), "192.0.2.1")(b"Left by a kill")
    assert len(files_in(folder)) == 2

    monkeypatch.setattr(uploads, "LIFE_SECONDS", 0.05)
    with TestClient(create_app(site.service)) as client:
        assert files_in(folder) == [another_programs]
        [path] = client.post("/gradio_api/upload", files={"files": b"Never submitted"}).json()
        wait_for(lambda: not Path(path).exists(), 20)


def test_an_upload_is_not_served_back(site):
    upload = site.upload(b"My unpublished output")
    for route in ("file=", "file/"):
        assert site.client.get(f"/gradio_api/{route}{upload['path']}").status_code == 404


@pytest.mark.parametrize("has_cookies", [True, False])
def test_an_upload_is_only_its_senders(site, has_cookies):
    content = "\n".join(honest_lines(9)).encode()
    addresses = ["192.0.2.1", "192.0.2.1" if has_cookies else "192.0.2.2"]
    ours, theirs = (
        Site(site.service, TestClient(site.client.app, client=(address, 1)))
        for address in addresses
    )
    if has_cookies:
        for visitor in (ours, theirs):
            assert "HttpOnly" in visitor.client.get("/").headers["Set-Cookie"]
    upload = ours.upload(content)

    assert digest(honest_lines(9)) not in upload["path"]
    assert ours.upload(content) == upload
    assert "can be submitted" in ours.event("submit_check", "", upload, "")
    assert "Choose the file again" in theirs.event("submit_check", "", upload, "")


def test_the_form_reads_no_file_but_an_upload(site, tmp_path, demo):
    upload = site.upload(as_file(demo.source))
    kept = Path(upload["path"])
    elsewhere, beside = tmp_path / "private.txt", kept.parent.parent / "another-programs.txt"
    for path in (elsewhere, beside):
        path.write_bytes(kept.read_bytes())
    before = files_in(kept.parent.parent)

    def checked(path):
        return site.post_event("submit_check", "", upload | {"path": str(path)}, "").text

    assert "can be submitted" in checked(kept)
    assert files_in(kept.parent.parent) == before  # Gradio made no copy that the cap would miss.
    assert "can be submitted" not in checked(elsewhere) + checked(beside)
    assert "not its address" in checked(f"{site.client.base_url}/downloads/source.txt")
    kept.unlink()
    assert "Choose the file again" in checked(kept)


def test_a_column_is_shown_before_it_is_queued_even_if_submit_outruns_the_check(site, demo):
    table = io.StringIO()
    rows = zip(demo.source, honest_lines(7), strict=True)
    csv.writer(table).writerows([("source", "prediction"), *rows])
    upload = site.upload(table.getvalue().encode())

    def sent(column, previewed):
        return site.event("submit_send", "", upload, column, previewed, "Owls", *DETAILS)

    shown = sent("", "")
    assert "Nothing is queued yet" in shown
    assert "<bdi>prediction</bdi></b> will be scored" in shown
    assert "is entered" not in shown
    assert "is entered" in sent("prediction", f"{Path(upload['path']).name} prediction")


def test_the_forms_check_is_limited_by_address(new_site):
    site = new_site(with_standings=False, checks_per_address_per_minute=1)
    upload = site.upload(as_file(honest_lines(8)))
    assert "can be submitted" in site.event("submit_check", "", upload, "")
    assert "Try again" in site.event("submit_check", "", upload, "")
