"""What a book says about itself, in each language."""

from typing import NamedTuple

from proofmill.studies.lean.book.document import Entry
from proofmill.studies.lean.book.html_labels import Labels
from proofmill.studies.lean.proofs import Theorem


class Wording(NamedTuple):
    notice: str
    limited: str
    unknown_foundations: str
    dashed: str
    shortfalls: dict[str, str]
    """By the status of a translation, or `missing` if there is none."""


WORDING = {
    "en": Wording(
        notice=(
            "The model {model} wrote the prose of this book, by the method {method}. Lean has "
            "checked none of that prose. The Lean code and its documentation are the project's own."
        ),
        limited="The experiment's limit leaves out {left_out:,} of its {total:,} theorems.",
        unknown_foundations="It is not known which theorems rest on a sorry.",
        dashed="An arrow leads to what uses it. What is dashed rests on sorry, or has an error.",
        shortfalls={
            "truncated": "Cut off at the model's token limit.",
            "unparsed": "The model's reply was empty.",
            "refused": "The model refused.",
            "too_long": "The prompt exceeds the model's context.",
            "error": "A request failed. Run the command again; the replies so far are kept.",
            "missing": "Not translated.",
        },
    ),
    "ja": Wording(
        notice=(
            "本書の文章は、モデル {model} が手法 {method} で書いたものです。"
            "この文章は Lean による検証を受けていません。"
            "Lean のコードとそのドキュメントは、プロジェクト自身のものです。"
        ),
        limited="実験の limit により、{total:,} 個の定理のうち {left_out:,} 個を省いています。",
        unknown_foundations="どれが sorry に依存するかは分かっていません。",
        dashed="矢印は使う側へ向かいます。破線の枠は、sorry への依存またはエラーを示します。",
        shortfalls={
            "truncated": "モデルのトークン上限で途切れています。",
            "unparsed": "モデルの応答が空でした。",
            "refused": "モデルが応答を拒否しました。",
            "too_long": "プロンプトがモデルのコンテキスト長を超えています。",
            "error": "リクエストが失敗しました。再実行してください。これまでの応答は残ります。",
            "missing": "翻訳されていません。",
        },
    ),
}


def marks(entry: Entry | Theorem, labels: Labels) -> str:
    """What keeps an entry from being proved outright, if anything does."""
    unsound = {"sorry": labels.has_sorry, "error": labels.has_error}.get(entry.status)
    found = [unsound or labels.rests_on_sorry] if unsound or entry.rests_on_sorry else []
    if axioms := [each for each in entry.axioms if each != entry.name]:
        found.append(f"{labels.rests_on_axiom}: {', '.join(axioms)}")
    return "; ".join(found)


def kinds(labels: Labels) -> dict[str, str]:
    return {"theorem": labels.theorem, "definition": labels.definition, "axiom": labels.axiom}
