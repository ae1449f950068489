from pathlib import Path

from proofmill.studies import exam
from tests.support.file_server import file_server

SAMPLES = Path(exam.__file__).with_name("samples")
LAWS = {
    "constitution": "321CONSTITUTION",
    "civil": "129AC0000000089",
    "criminal": "140AC0000000045",
}


def set_up(page):
    """A mirror on loopback serves the mock exam and its laws at the real ones' paths."""
    mirror = page.stack.enter_context(file_server())
    page.replacements["proofmill fetch"] = f"proofmill fetch --mirror {mirror.url}"
    for offset, (subject, law_id) in enumerate(LAWS.items()):
        for first, kind in ((1421187, "booklet"), (1422232, "key")):
            paper = (SAMPLES / f"2001/{subject}-{kind}.pdf").read_bytes()
            mirror.pages[f"/www.moj.go.jp/content/{first + offset:09}.pdf"] = paper
        law = (SAMPLES / f"statutes/{subject}.xml").read_text("utf-8").partition("\n")[2]
        reply = f"<law_data_response><law_full_text>{law}</law_full_text></law_data_response>"
        address = f"/laws.e-gov.go.jp/api/2/law_data/{law_id}?asof=2024-01-01&response_format=xml"
        mirror.pages[address] = reply.encode()
    page.add_models("big")
    page.configure('[exam.bar]\nsource = "data/exam/2024"\nmodels = ["big"]')


def check(page):
    assert len([*Path("data").glob("*/*/*")]) == 6 + 3
    assert "0 problems" in page.printed["proofmill doctor"]
