import random
from xml.etree.ElementTree import fromstring

import pytest

from proofmill.report.items.plain_text import lines_of
from proofmill.report.markup import markup
from proofmill.report.typesetting.prose import Heading, prose, with_headings

TAGS_OF_TEXT = {"div", "p", "em", "strong", "code", "pre", "ul", "ol", "li", "blockquote"}


def shown(text, **options):
    return fromstring(str(markup(prose("", text, **options))))


def words(element):
    return "".join(element.itertext())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"$\mathbb Q$", "ℚ"),
        ("$ x $", "x"),
        ("$ 2k + 1$", "2k+1"),
        (r"\( a_1 * b_1 * c \)", "a1∗b1∗c"),
        (r"$\operatorname{lcm}(a)$", "lcm\u2061(a)"),
        (r"$a \equiv b \pmod{n}$", "a≡b(modn)"),
        (r"$$x = 1 \tag{2}$$", "x=1(2)"),
        (r"\begin{equation} x \label{a_b} \end{equation}", "x"),
        (r"$\left| \frac{a}{b} \right|$", "|ab|"),
        ("$∀ ε > 0$", "∀ε>0"),
        (r"$\text{偶数}$", "偶数"),
        (r"$\text{if $x_{1}$}$", "if\xa0x1"),
        (r"$\texttt{add_comm}$", "add_comm"),
        (r"$\mbox{a}$", "a"),
        (r"$50% x$", "50%x"),
        (r"$\sum_{\substack{i \\ j}} \qed$", "∑ij□"),
        (r"$\boxed{\widetilde{x}}$", "x"),
        ("$$\na\n+ b\n\n- c\n=\nd\n$$", "a+b−c=d"),
    ],
)
def test_formulas_are_typeset(text, expected):
    [formula] = shown(text).iter("math")
    assert words(formula).rstrip("~\u0303") == expected


@pytest.mark.parametrize(
    "text",
    [
        r"\begin{align*} a &= b \\ &< c \end{align*}",
        r"\begin{align} a &= b \nonumber \\[4pt] &< c \end{align}",
        r"$$\begin{aligned} a &= b \\ &< c \end{aligned}$$",
        r"\[ \begin{split} a &= b \\[1ex] &< c \end{split} \]",
        r"\begin{eqnarray*} a &=& b \\ &<& c \end{eqnarray*}",
        r"\begin{alignat}{1} a &= b \\ &< c \end{alignat}",
        r"$$a &= b \\ &< c$$",
        r"$\begin{cases} a & = b \\ & < c \end{cases}$",
        r"$\begin{pmatrix} a & = b \\ & < c \end{pmatrix}$",
    ],
)
def test_aligned_lines_are_rows_and_columns(text):
    rows = [[words(cell) for cell in row] for row in shown(text).iter("mtr")]
    assert rows == [["a", "=b"], ["", "<c"]]


@pytest.mark.parametrize(
    "text",
    [
        *("It costs $5 and $6.", "From $5 to $ 6.", "5$ and 6$", "$5-$6", "$ 5 or $ 6"),
        *("2*k*m + 2**n + 3**n", "a_1 and b_1", r"cut off at \[ \{a\} \\ b", "\ue0000\ue001"),
        *("$x^$", r"$\unknown *a*$", "$" + "{" * 900 + "$", r"$\def\a{\a\a}\a$"),
        *("$$" + r"\sqrt" * 700 + " x$$", r"$\href{javascript:go()}{x}$"),
        *("<b>a</b> &lt; <!-- b -->", "[a](b.html) ![c](d.png) <file:e>", "[a]: b.html"),
    ],
    ids=lambda text: text[:30],
)
def test_what_is_not_sound_tex_or_harmless_markdown_stays_as_written(text):
    found = shown(text)
    assert words(found) == text
    assert {each.tag for each in found.iter()} <= {"div", "p", "code"}


def test_markdown_is_read_around_the_formulas_but_not_in_code():
    found = shown("# Proof\n**Case $a$**: *so* `$b$`, at \\$5\n\n3. one\n4. two\n~~~\n$c$\n~~~")
    assert [words(each) for each in found.iter("strong")] == ["Proof", "Case a"]
    assert [words(found.find(f".//{tag}")) for tag in ("em", "code", "pre")] == ["so", "$b$", "$c$"]
    assert found.find(".//ol").get("start") == "3" and "at $5" in words(found)


def test_japanese_needs_no_spaces_around_emphasis():
    found = shown("**証明。**まず**「場合1」**では$x$をとる。")
    assert [words(each) for each in found.iter("strong")] == ["証明。", "「場合1」"]


def test_a_price_does_not_take_the_dollar_of_a_formula():
    assert [words(each) for each in shown("Pay $5 for $x$.").iter("math")] == ["x."]


def test_a_long_formula_can_break_after_its_relations():
    found = shown(r"$|a_n + b_n - L| \le \frac{a = b}{2} + c < \varepsilon$")
    assert [words(each)[-1] for each in found.iter("math")] == ["≤", "<", "ε"]


def test_only_a_reply_keeps_its_line_breaks_and_only_a_module_doc_its_headings():
    assert (words(shown("a\nb")), words(shown("a\nb", is_wrapped=True))) == ("a\nb", "a b")
    assert words(shown("$$a$$\nb")) == "ab"
    assert next(with_headings("## Limits\nText.")) == Heading(2, ("Limits",))


def test_paragraphs_and_lists_are_lines_in_a_terminal():
    lines = lines_of(prose("", "So:\n\n2. *a*\n3. b\n\nDone."))
    assert list(lines) == ["So:", "", "2. a", "3. b", "", "Done."]


@pytest.mark.parametrize(
    "piece", ["*", "*a ", "> ", "- ", "$", "$ ab ", r"\[", r"\(", "`", r"\begin{align}", r"$\text{"]
)
def test_a_reply_that_repeats_itself_is_read_to_its_end(piece):
    assert words(shown(f"{piece * 3000}a{piece * 3000}\n\nThe end.")).endswith("The end.")


def test_no_mixture_of_markup_becomes_anything_but_text_and_mathematics():
    pieces = [
        *"$${}{}^_&*`#<>\"'[]()|%\n x1",
        *("$$", "\\\\", r"\(", r"\)", r"\text{", r"\frac", r"\left(", r"\right.", r"\color{red}"),
        *(r"\begin{align}", r"\end{align}", r"\label{a}", r"\eqref{a}", r"\tag", r"\not", "- "),
        *("<script>", "<img src=x>", "](x)", "&lt;", "\ue000", "\ue001", "```"),
    ]
    rng, tags = random.Random(0), set()
    for _ in range(1500):
        text = "".join(rng.choices(pieces, k=rng.randrange(1, 9)))
        for element in shown(f"a {text} $${text}$$").iter():
            tags.add(element.tag)
            assert not {"href", "src", "style", "id"} & {*element.attrib}
    assert "mfrac" in tags
    assert all(tag in TAGS_OF_TEXT or tag.startswith("m") for tag in tags)
