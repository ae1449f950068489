"""The words that the HTML book puts around its texts, in each language."""

from typing import NamedTuple


class Labels(NamedTuple):
    contents: str
    declarations: str
    theorem: str
    definition: str
    axiom: str
    proof: str
    docstring: str
    step_by_step: str
    summarized_from: str
    in_lean: str
    lean_line: str
    source: str
    source_line: str
    goals_before: str
    goals_after: str
    uses: str
    proof_uses: str
    used_by: str
    has_sorry: str
    has_error: str
    rests_on_sorry: str
    rests_on_axiom: str
    graph: str
    graph_caption: str
    files: str
    unproved: str
    assumed: str
    elsewhere: str


ENGLISH = Labels(
    contents="Contents",
    declarations="Declarations ({})",
    theorem="Theorem",
    definition="Definition",
    axiom="Axiom",
    proof="Proof",
    docstring="Docstring",
    step_by_step="Step by step",
    summarized_from="Summarized from {} steps",
    in_lean="In Lean",
    lean_line="In Lean, line {}",
    source="Lean source",
    source_line="Lean source, from line {}",
    goals_before="Goals before",
    goals_after="Goals after",
    uses="Uses",
    proof_uses="The proof uses",
    used_by="Used by",
    has_sorry="Contains sorry",
    has_error="Has an error",
    rests_on_sorry="Rests on sorry",
    rests_on_axiom="Rests on an axiom",
    graph="Dependency graph",
    graph_caption="An arrow leads to what uses it. Arrows that follow from others are left out.",
    files="Between the files",
    unproved="Rests on sorry, or has an error",
    assumed="An axiom, or rests on one",
    elsewhere="From another file",
)

JAPANESE = Labels(
    contents="目次",
    declarations="宣言（{}）",
    theorem="定理",
    definition="定義",
    axiom="公理",
    proof="証明",
    docstring="ドキュメントコメント",
    step_by_step="ステップごとに読む",
    summarized_from="要約元の {} ステップ",
    in_lean="Lean では",
    lean_line="Lean では（{} 行目）",
    source="Lean のソース",
    source_line="Lean のソース（{} 行目から）",
    goals_before="直前のゴール",
    goals_after="直後のゴール",
    uses="使うもの",
    proof_uses="証明で使うもの",
    used_by="使われる箇所",
    has_sorry="sorry を含む",
    has_error="エラーあり",
    rests_on_sorry="sorry に依存",
    rests_on_axiom="公理に依存",
    graph="依存関係グラフ",
    graph_caption="矢印は、それを使う側へ向かう。他の矢印から導けるものは省いた。",
    files="ファイル間",
    unproved="sorry に依存、またはエラーあり",
    assumed="公理、または公理に依存",
    elsewhere="他のファイルのもの",
)

LABELS = {"en": ENGLISH, "ja": JAPANESE}
