import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from proofmill.studies.lean.translate.markdown import inert
from tests.support.model_server import failure, prompt_of
from tests.support.project import Project, endpoint, proofmill

LEAN = """\
theorem Order.swap (p q : Prop) (h : p ∧ q) : q ∧ p := by
  constructor
  · exact h.2
  · exact h.1

theorem unfinished : 1 < 2 := by sorry

theorem broken : 2 < 1 := by exact missing
"""


@pytest.fixture
def desk(tmp_path, server):
    config = {
        "models.first": endpoint(server, "first"),
        "models.second": endpoint(server, "second", retries=0),
        "lean.own": {"source": "A.lean", "models": ["second"]},
    }
    desk = Project(tmp_path / "証明 [1]", config)
    desk.write("A.lean", LEAN)
    return desk


@pytest.mark.slow
def test_a_file_becomes_markdown_and_is_asked_about_once(desk, server):
    server.script = lambda body: "So $a<b$.\x1b[2J <script>x</script>"
    first = desk.call("informalize", "A.lean")

    assert first.status == 0, first.err
    headings = [line for line in first.out.splitlines() if line.startswith("#")]
    assert headings == ["## Order.swap", "## unfinished", "## broken"]
    assert "**Proof.** So $a < b$." in first.out
    assert "\x1b" not in first.out and "<script" not in first.out
    assert "it uses `sorry`" in first.out and "`missing`" in first.out
    assert {body["model"] for body in server.requests} == {"second"}
    assert not (desk.root / "warehouse" / "runs").exists()

    server.requests.clear()
    assert desk.call("informalize", "A.lean").out == first.out
    assert server.requests == []


@pytest.mark.slow
def test_a_folder_is_told_file_by_file_with_its_definitions_past_a_bad_file(desk, server):
    server.script = lambda body: "Scripted."
    desk.write("all/Bad.lean", "import Missing\n")
    desk.write("all/Empty.lean", "-- Nothing yet.\n")
    desk.write("all/a/Last.lean", "theorem last : True := trivial\n")
    desk.write("all/First.lean", "def two := 2\ntheorem is_two : two = 2 := rfl\ndef one := 1\n")
    finished = desk.call("informalize", "all")

    assert finished.status == 2 and "all/Bad.lean: Lean cannot load it" in finished.err
    assert [line for line in finished.out.splitlines() if line.startswith("#")] == [
        *("# all/First.lean", "## two", "## is_two", "## one", "# all/a/Last.lean", "## last")
    ]
    assert "def two := 2\n```\n\n**Definition.** Scripted." in finished.out


@pytest.mark.slow
def test_options_and_the_workspaces_prompts_are_followed(desk, server):
    desk.write("prompts/lean_direct.txt", "In French: {{ source }}")
    options = ["--model", "first", "--method", "direct", "--theorem", "swap"]
    finished = desk.call("informalize", "A.lean", *options)

    [request] = server.requests
    assert request["model"] == "first"
    assert prompt_of(request).startswith("In French: theorem Order.swap")
    assert finished.out.count("## ") == 1


@pytest.mark.slow
def test_failed_requests_give_status_1_and_say_why(desk, server):
    server.script = lambda body: failure(500) if "h.1" in prompt_of(body) else "Fine."
    finished = desk.call("informalize", "A.lean")

    assert finished.status == 1
    assert "**Theorem.** Fine." in finished.out and "**Proof.** *A request failed" in finished.out
    assert "scripted failure 500" in finished.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.lean"], "Did you mean 'A.lean'?"),
        (["proofmill.toml"], "name one .lean file"),
        (["A.lean", "--model", "frist"], "Did you mean 'first'?"),
        (["A.lean", "--method", "template"], "Did you mean 'templated'?"),
        pytest.param(["A.lean", "--theorem", "brokn"], "mean 'broken'?", marks=pytest.mark.slow),
    ],
)
def test_bad_usage_sends_nothing(desk, server, arguments, message):
    finished = desk.call("informalize", *arguments)

    assert (finished.status, finished.out, server.requests) == (2, "", [])
    assert message in finished.err


def test_with_no_workspace_the_starters_model_is_on_offer(tmp_path):
    finished = proofmill("-C", tmp_path, "informalize", "A.lean", "--model", "tin")

    assert "Did you mean 'tiny'?" in finished.err
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (r"$\frac{a_1}{2} < b$ & $c \le d^*$", r"$\frac{a_1}{2} < b$ & $c \le d^*$"),
        ("a<b and c>d", "a < b and c>d"),
        ("2*n*m is **even**", "2 * n * m is **even**"),
        ("f[i](x)", "f[i] (x)"),
    ],
)
def test_mathematics_survives(text, shown):
    assert inert(text) == shown


@given(st.lists(st.sampled_from([*"<>/![]():\n `\\", "b", "<b>", "<!--", "[b](b)", "```"])))
def test_no_reply_becomes_html_or_a_link_or_swallows_what_follows(pieces):
    page = MarkdownIt().render(f"{inert(''.join(pieces))}\n\n## Next")

    assert not any(tag in page for tag in ("<b>", "<b ", "</b>", "<!", "<a ", "<img"))
    assert page.endswith("<h2>Next</h2>\n")
