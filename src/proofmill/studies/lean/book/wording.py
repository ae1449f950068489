"""The book's own words, in each language."""

from dataclasses import dataclass

from proofmill.studies.lean.book.document import Entry


@dataclass(frozen=True)
class Wording:
    kinds: dict[str, str]
    proof: str
    docstring: str
    uses: str
    contents: str
    graph: str
    graph_key: str
    notice: str
    limited: str
    unknown_foundations: str
    shortfalls: dict[str, str]
    """By the status of a translation, or `missing` if there is none."""
    faults: dict[str, str]
    """By the status that Lean gave."""
    rests_on_sorry: str
    rests_on_axioms: str

    def marks(self, entry: Entry) -> list[str]:
        """Sentences on what keeps an entry from being proved outright."""
        found = [self.faults[entry.status]] if entry.status != "ok" else []
        if entry.rests_on_sorry and not found:
            found.append(self.rests_on_sorry)
        if axioms := [each for each in entry.axioms if each != entry.name]:
            found.append(self.rests_on_axioms.format(names=", ".join(axioms)))
        return found


WORDING = {
    "en": Wording(
        kinds={"theorem": "Theorem", "definition": "Definition", "axiom": "Axiom"},
        proof="Proof",
        docstring="From the source:",
        uses="Uses",
        contents="Contents",
        graph="Dependencies",
        graph_key="An arrow leads to what uses it. A dashed border marks a sorry or an error.",
        notice=(
            "The model {model} wrote the prose of this book, by the method {method}. Lean has "
            "checked none of that prose. The Lean code and its documentation are the project's own."
        ),
        limited="The experiment's limit leaves out {left_out:,} of its {total:,} theorems.",
        unknown_foundations="It is not known for every theorem whether it rests on a sorry.",
        shortfalls={
            "truncated": "Cut off at the model's token limit.",
            "unparsed": "The model's reply was empty.",
            "refused": "The model refused.",
            "too_long": "The prompt exceeds the model's context.",
            "error": "A request failed. Run again; the replies so far are kept.",
            "missing": "Not translated.",
        },
        faults={"sorry": "Unfinished: it holds a sorry.", "error": "It has an error."},
        rests_on_sorry="It rests on a sorry.",
        rests_on_axioms="It rests on the project's axioms: {names}.",
    ),
    "ja": Wording(
        kinds={"theorem": "定理", "definition": "定義", "axiom": "公理"},
        proof="証明",
        docstring="ソースより：",
        uses="依存先",
        contents="目次",
        graph="依存関係",
        graph_key="矢印は、それを使う側へ向かう。破線の枠は sorry またはエラーを示す。",
        notice=(
            "本書の文章はモデル {model} が手法 {method} で書いたものであり、"
            "Lean による検証は受けていない。"
            "Lean のコードとそのドキュメントはプロジェクト自身のものである。"
        ),
        limited="実験の limit により、{total:,} 個の定理のうち {left_out:,} 個を省いた。",
        unknown_foundations="sorry に依存するかどうかが不明な定理がある。",
        shortfalls={
            "truncated": "モデルのトークン上限で途切れている。",
            "unparsed": "モデルの応答が空だった。",
            "refused": "モデルが応答を拒否した。",
            "too_long": "プロンプトがモデルのコンテキスト長を超えている。",
            "error": "リクエストが失敗した。再実行すること。これまでの応答は保存されている。",
            "missing": "未翻訳。",
        },
        faults={"sorry": "未完成：sorry を含む。", "error": "エラーがある。"},
        rests_on_sorry="sorry に依存している。",
        rests_on_axioms="プロジェクトの公理に依存している：{names}。",
    ),
}
