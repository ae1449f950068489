"""Checks the problems of `generate` with tools that had no part in making them.

    python -m benchmarks.generated_problems [labels] [shortcuts]

cvc5 judges every label, and each chain with one premise taken out. Classifiers are trained on what
can be seen without reasoning, and tested on other triplets.
"""

import re
import sys
from collections import Counter
from collections.abc import Callable, Sequence

import cvc5
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer
from threadpoolctl import threadpool_limits

from proofmill.studies.logic.datasets.chains.generator import generate
from proofmill.studies.logic.datasets.samples import UNCERTAIN, Sample
from proofmill.studies.logic.fol import jsonfol as fol
from proofmill.studies.logic.fol.smtlib import encode
from proofmill.studies.logic.settings import Generate

_DEPTHS = list(range(1, 21))
# By whether the premises can hold with the conclusion true, and with it false.
_LABELS = {("sat", "unsat"): "True", ("unsat", "sat"): "False", ("sat", "sat"): UNCERTAIN}
_DENIAL = re.compile(r"\b(?:not|no|non|neither)\b|ない|なく", re.I)


def labels_by_cvc5(sample: Sample) -> tuple[str | None, list[str | None]]:
    """The label, and if it is settled, the label without each premise of the chain in turn."""
    encoding = encode(fol.Argument.model_validate_json(sample.formulas))
    lines = encoding.premises.splitlines()
    declarations = [line for line in lines if not line.startswith("(assert")]
    premises = lines[len(declarations) :]

    def check(without: int, goal: str) -> str:
        kept = [each for number, each in enumerate(premises, 1) if number != without]
        return _run_cvc5("".join([*declarations, *kept, f"(assert {goal})(check-sat)"]))

    goals = encoding.conclusion, f"(not {encoding.conclusion})"
    whole = [check(0, goal) for goal in goals]
    # What could hold with all the premises still can with fewer.
    cut = [
        tuple(
            was if was == "sat" else check(number, goal)
            for was, goal in zip(whole, goals, strict=True)
        )
        for number in (sample.chain if "unsat" in whole else ())
    ]
    return _LABELS.get(tuple(whole)), [_LABELS.get(each) for each in cut]


def _run_cvc5(script: str) -> str:
    terms = cvc5.TermManager()
    solver, symbols = cvc5.Solver(terms), cvc5.SymbolManager(terms)
    solver.setOption("finite-model-find", "true")
    solver.setOption("incremental", "false")
    parser = cvc5.InputParser(solver, symbols)
    whole = f"(set-logic UF)(declare-sort U 0){script}"
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, whole, "problem")
    output = ""
    while not (command := parser.nextCommand()).isNull():
        output += command.invoke(solver, symbols)
    return output.strip()


def shortcut_scores(samples: Sequence[Sample]) -> dict[str, float]:
    """Each classifier's accuracy on every other triplet, after training on the rest."""
    triplets = {
        pair: turn % 2 for turn, pair in enumerate(dict.fromkeys(s.pair_id for s in samples))
    }
    train, test = ([each for each in samples if triplets[each.pair_id] == half] for half in (0, 1))
    classifiers = {
        "words": _on_text(lambda each: each.text),
        "the conclusion": _on_text(lambda each: each.text.splitlines()[-1]),
        "the edited premise": _on_text(lambda each: each.edit),
        "counts": make_pipeline(
            _each(_counts), DictVectorizer(sparse=False), HistGradientBoostingClassifier()
        ),
    }
    with threadpool_limits(1):  # On a busy machine, more threads only wait for each other.
        return {
            name: each.fit(train, [s.label for s in train]).score(test, [s.label for s in test])
            for name, each in classifiers.items()
        }


def _on_text(text: Callable[[Sample], str]) -> Pipeline:
    """Runs of characters stand for words, which Japanese does not set apart."""
    grams = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), max_features=20_000)
    return make_pipeline(_each(text), grams, LogisticRegression(C=100, max_iter=1_000))


def _each(feature: Callable[[Sample], object]) -> FunctionTransformer:
    return FunctionTransformer(lambda samples: [feature(each) for each in samples])


def _counts(sample: Sample) -> dict[str, int]:
    """Of denials, and of mentions: the conclusion's symbols, with each sign, and all the others."""
    argument = fol.Argument.model_validate_json(sample.formulas)
    nodes = [node for premise in argument.premises for node in fol.walk(premise)]
    symbols = Counter(fol.symbol_of(n) for n in nodes if isinstance(n, fol.Atom | fol.Const))
    denied = Counter(
        fol.symbol_of(node.operand)
        for node in nodes
        if isinstance(node, fol.Not) and isinstance(node.operand, fol.Atom)
    )
    term, subject = (
        fol.symbol_of(node)
        for node in fol.walk(argument.conclusion)
        if isinstance(node, fol.Atom | fol.Const)
    )
    return {
        "denials": len(_DENIAL.findall(sample.text)),
        "conclusion denied": isinstance(argument.conclusion, fol.Not),
        "length": len(sample.text),
        "term": symbols[term],
        "term denied": denied[term],
        "subject": symbols[subject],
        **Counter(type(node).__name__ for node in nodes),
        **Counter(f"named {count} times, denied {denied[s]}" for s, count in symbols.items()),
    }


def _print_labels() -> None:
    samples = list(generate(Generate(depths=_DEPTHS, per_depth=150), "0"))
    judged = [labels_by_cvc5(each) for each in samples]
    agreed = sum(each.label == label for each, (label, _) in zip(samples, judged, strict=True))
    cut = Counter(label for _, labels in judged for label in labels)
    print(f"cvc5 agrees with {agreed:,} of {len(samples):,} labels.")
    print(f"{cut[UNCERTAIN]:,} of {cut.total():,} chains that lack a premise are Uncertain.")


def _print_shortcuts() -> None:
    for language, names in (
        ("en", "invented"),
        ("ja", "invented"),
        ("en", "ordinary"),
        ("ja", "ordinary"),
    ):
        settings = Generate(depths=[1, 2, 4, 8, 16], per_depth=600, language=language, names=names)
        scores = shortcut_scores(list(generate(settings, "0")))
        print(f"{language}, {names}:", ", ".join(f"{k} {v:.3f}" for k, v in scores.items()))


if __name__ == "__main__":
    checks = {"labels": _print_labels, "shortcuts": _print_shortcuts}
    for name in sys.argv[1:] or checks:
        checks[name]()
