from tests.manual.material import ARGUMENTS
from tests.support.model_server import prompt_of


def set_up(page):
    page.add_models("big")
    page.write("test.csv", ARGUMENTS)
    page.write("train.csv", "text,label\nA. So A.,True\nB. So C.,False\n")


def check(page):
    assert any("So it rains. Does it follow" in prompt_of(body) for body in page.server.requests)
    assert "{{ argument }}" in page.printed["proofmill prompts cot"]
