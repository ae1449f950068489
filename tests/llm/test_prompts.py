import pytest

from proofmill.errors import UserError
from proofmill.extend.registry import installed_studies, prompt_library
from proofmill.llm.prompts import Prompts


def library_with(tmp_path, name, text):
    (tmp_path / "prompts").mkdir()
    (tmp_path / "prompts" / name).write_text(text)
    return prompt_library(tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{{ argumnet }}", "Did you mean 'argument'?"),
        ("Judge {argument}", "Add {{ argument }}"),
        ("One\n{{ argument", "prompts/cot.txt, line 2"),
    ],
)
def test_a_broken_override_is_refused_before_anything_is_paid(tmp_path, text, message):
    with pytest.raises(UserError) as raised:
        library_with(tmp_path, "cot.txt", text).text("cot")
    assert message in str(raised.value)


def test_a_misspelt_override_is_pointed_out(tmp_path):
    [message] = library_with(tmp_path, "jsonfl.txt", "x").strays()
    assert "Did you mean 'jsonfol'?" in message


def test_values_stay_text():
    assert Prompts({"p": "{{ a }}"}).render("p", a="<b>{{ 1 + 1 }}") == "<b>{{ 1 + 1 }}"


def test_no_two_studies_share_a_prompt_name():
    studies = installed_studies().values()
    names = [path.stem for study in studies for path in study.prompts.glob("*.txt")]
    assert len(names) == len(set(names)) >= 3


def test_a_prompt_that_fails_on_its_values_is_named():
    with pytest.raises(UserError, match=r"prompts/cot\.txt"):
        Prompts({"cot": "{{ argument.text }}"}).render("cot", argument="All owls fly.")
