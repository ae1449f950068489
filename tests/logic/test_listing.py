import pytest

from proofmill.logic.jsonfol import Malformed
from proofmill.logic.listing import read_listing
from proofmill.logic.notation import show


@pytest.mark.parametrize(
    "text",
    [
        "Sure.\r\n**Premises:**\r\n1. P → Q\r\n2) `P`\r\n\r\n**Conclusion:** Q\r\nThat is all!",
        "```text\n## Premises\n- P → Q ::: if so\n- P\n## Conclusion\n```\n```\nQ\n```",
        "Premise 1: P → Q\nPremise 2: P\n∴ Q",
        "Premises:\nIt rains.\nConclusion: It pours.\nPremises: P → Q\nP\nConclusion:\nQ",
        "Premises:\nP → Q\nP\nConclusion:\nQ\n\nPremises:\nR",
    ],
)
def test_layouts(text):
    argument = read_listing(text)
    assert [*map(show, argument.premises), show(argument.conclusion)] == ["P → Q", "P", "Q"]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("Premises:\n1. F(x) & G\nConclusion: G", "line 2, column 9: expected a connective"),
        ("Premises:\nP\nConclusion: (P", "line 3, column 15: expected a connective or ')'"),
        ("Premises:\nP\nConclusion:\n", "line 3: no formula follows"),
        ("Premises:\nP", "no argument found"),
        pytest.param("P ∧ Q\n" * 20_000 + "∴ P", "the formulas have over", id="long"),
    ],
)
def test_faults_name_their_place(text, fault):
    with pytest.raises(Malformed) as raised:
        read_listing(text)
    assert str(raised.value).startswith(fault)
