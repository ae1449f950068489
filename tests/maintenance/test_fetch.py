"""Every call names a loopback mirror, so that no publisher is ever contacted."""

import tomllib
from pathlib import Path

import pytest

from proofmill.maintenance import downloads
from proofmill.studies import exam
from proofmill.studies.exam.papers import downloads as exam_downloads
from tests.support.file_server import file_server
from tests.support.project import proofmill

GITHUB = "/raw.githubusercontent.com"
AAC = f"{GITHUB}/debatelab/aacorpus/5ef575930ef1cc5ae6086b0ce9c8535ef4ea09ab"
FOLIO = (
    f"{GITHUB}/Yale-LILY/FOLIO/5d7bb84c7edab3fb358e057d2807f19cf5cf5e2d"
    "/data/v0.0/folio-validation.jsonl"
)
MOCK = Path(exam.__file__).with_name("samples") / "2001"


@pytest.fixture
def mirror():
    with file_server() as server:
        yield server


@pytest.fixture
def fetch(tmp_path, mirror):
    return lambda *words: proofmill("-C", tmp_path, "fetch", *words, "--mirror", mirror.url)


def files_in(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


def keys_in(finished):
    return tomllib.loads(finished.out.partition("\n\n")[2])


def pdf(number):
    return f"/www.moj.go.jp/content/{number:09}.pdf"


@pytest.fixture
def mock_exam(mirror, monkeypatch):
    monkeypatch.setitem(exam_downloads._FIRST_IDS, 2001, (1, 4))
    for number, subject in enumerate(("constitution", "civil", "criminal"), 1):
        mirror.pages[pdf(number)] = (MOCK / f"{subject}-booklet.pdf").read_bytes()
        mirror.pages[pdf(number + 3)] = (MOCK / f"{subject}-key.pdf").read_bytes()


def test_the_published_files_pass_their_checksums(tmp_path, mirror, fetch, reference_data):
    for config in reference_data.glob("aac/conf_*.json"):
        mirror.pages[f"{AAC}/{config.name}"] = config.read_bytes()
    mirror.pages[FOLIO] = (302, b"", {"location": "/moved"})
    mirror.pages["/moved"] = (reference_data / "folio/folio-validation.jsonl").read_bytes()

    aac, folio = fetch("aac"), fetch("folio", "--output", 'my "data"')

    assert "Apache-2.0" in aac.out and "CC BY-SA" in folio.out
    assert (tmp_path / keys_in(folio)["source"]).read_bytes() == mirror.pages["/moved"]
    assert [(tmp_path / path).stat().st_size for path in keys_in(aac).values()] == [59096, 318993]


def test_a_second_try_asks_only_for_what_is_missing(tmp_path, mirror, fetch, mock_exam):
    key = mirror.pages.pop(pdf(5))
    first = fetch("exam", "2001")
    assert (first.status, first.out, len(files_in(tmp_path))) == (1, "", 5)
    assert "HTTP 404" in first.err and "data/exam/2001/civil-key.pdf" in first.err

    mirror.pages[pdf(5)] = key
    mirror.requests.clear()
    second = fetch("exam", "H13")
    assert (second.status, mirror.requests) == (0, [(pdf(5), None)])
    assert files_in(tmp_path / keys_in(second)["source"]) == files_in(MOCK)


def test_a_refused_moved_or_replaced_pdf_gets_advice(mirror, fetch, mock_exam):
    mirror.pages |= {pdf(1): (403, b""), pdf(2): (404, b""), pdf(3): b"<p>"}
    said = fetch("exam", "2001").err

    assert (said.count("refuses this client"), said.count("pages for the 2001 exam")) == (1, 2)


def test_statutes_are_fetched_as_of_a_date_and_checked(tmp_path, mirror, fetch):
    def serve(law_id, name):
        address = f"/laws.e-gov.go.jp/api/2/law_data/{law_id}?asof=2024-01-01&response_format=xml"
        law = (MOCK.parent / f"statutes/{name}.xml").read_text("utf-8").partition("\n")[2]
        reply = f"<law_data_response><law_full_text>{law}</law_full_text></law_data_response>"
        mirror.pages[address] = reply.encode()

    serve("321CONSTITUTION", "constitution")
    serve("129AC0000000089", "civil")
    serve("140AC0000000045", "civil")
    assert "is 民法, and not 刑法" in fetch("statutes", "2024/1/1").err

    serve("140AC0000000045", "criminal")
    folder = keys_in(fetch("statutes", "2024-01-01"))["statutes"]
    assert folder == "data/statutes/2024-01-01"
    assert files_in(tmp_path / folder) == files_in(MOCK.parent / "statutes")


def test_a_pdf_must_be_the_paper_that_was_meant(tmp_path, mirror, fetch, mock_exam):
    pages = mirror.pages
    pages |= {pdf(1): pages[pdf(2)], pdf(2): pages[pdf(5)], pdf(4): pages[pdf(5)], pdf(6): b"<p>"}
    finished = fetch("exam", "2001")

    assert (finished.status, finished.err.count("It was not kept")) == (1, 4)
    assert files_in(tmp_path) == ["civil-key.pdf", "criminal-booklet.pdf"]


@pytest.mark.parametrize(
    ("page", "message"),
    [
        (b"Please log in", "is not the published file"),
        ((200, b"half", {"content-length": 80}), "cannot be fetched"),
        ((200, b"start", {"content-length": 10**12}), "over the limit"),
        ((200, b"x" * 101, {}), "over the limit"),
    ],
)
def test_a_bad_download_leaves_no_file(tmp_path, mirror, fetch, monkeypatch, page, message):
    monkeypatch.setattr(downloads, "SIZE_LIMIT", 100)
    mirror.pages[FOLIO] = page
    finished = fetch("folio")

    assert (finished.status, files_in(tmp_path)) == (1, [])
    assert message in finished.err


def test_an_edited_file_is_never_overwritten(tmp_path, mirror, fetch):
    edited = tmp_path / "data/folio/folio-validation.jsonl"
    edited.parent.mkdir(parents=True)
    edited.write_text("mine")

    assert "move it away" in fetch("folio").err
    assert (edited.read_text(), mirror.requests) == ("mine", [])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["follio"], "Did you mean 'folio'?"),
        (["aac", "2024"], "has no years"),
        (["exam"], "2020, 2024, 2025"),
        (["exam", "2022"], "save its six PDFs"),
        (["statutes", "2024"], "is not a date"),
        (["statutes", "2024-02-30"], "is not a date"),
        (["statutes", "2016-01-01"], "only from 2017-04-01"),
    ],
)
def test_bad_usage_sends_nothing(mirror, fetch, words, message):
    finished = fetch(*words)

    assert (finished.status, mirror.requests) == (2, [])
    assert message in finished.err
