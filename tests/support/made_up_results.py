"""Rows for the three studies' tables, made up by a seeded generator. No model is asked."""

import json
from dataclasses import asdict
from functools import cache
from random import Random

from proofmill.extend.registry import prompt_library
from proofmill.studies.logic.fol.jsonfol import Argument
from proofmill.studies.logic.fol.notation.formulas import show
from tests.support.samples import load_samples

LOGIC_METHODS = {"naive": 0.62, "cot": 0.74, "jsonfol": 0.84}
EXAM_METHODS = {"zero_shot": 0.36, "few_shot": 0.42, "few_shot+verify": 0.48}
EXAM_QUESTIONS = {"constitution": (20, 50), "civil": (37, 75), "criminal": (20, 50)}
STEPS_A_PROOF = 11

_FAULTS = ("negation", "negation", "connective", "direction", "quantifier", "missing")
_CATEGORIES = ("misinformation", "insufficient", "unnecessary", "irrelevant", "untranslated")
_QUESTION = "次のアからウまでの各記述について、正しいものには1を、誤っているものには2を選びなさい。"
_STATEMENT = (
    "甲が乙に架空の品と６０万円を貸したときは、乙は、月の明るい夜にこれを返すことができる。"
)
_SENTENCES = (
    r"Since $a_n \le \frac{1}{n+1}$, the sum $\sum_{k=0}^{n} a_k^2$ is bounded.",
    r"Let $\varepsilon > 0$, and choose $N$ with $\sqrt{N} \ge 2/\varepsilon$.",
    r"By the triangle inequality, $|a_n - L| < \varepsilon$ for all $n \in \mathbb{N}$.",
)


def call(item_id, prompt, reply, repeat=1, purpose="answer"):
    """A row of llm_calls. Without a reply, the request failed."""
    row = {"repeat": repeat, "item_id": item_id, "purpose": purpose}
    row["messages"] = json.dumps([{"role": "user", "content": prompt}], ensure_ascii=False)
    if reply is None:
        return row | {"status": "error", "error": "HTTP 503: the server is overloaded"}
    tokens = {"input_tokens": len(prompt) // 4, "output_tokens": len(reply) // 4}
    return row | tokens | {"status": "ok", "reply": reply, "seconds": len(reply) / 400}


@cache
def logic_samples(per_scheme):
    samples, _ = load_samples([], per_scheme=per_scheme, limit=None, seed=0)
    return [{**asdict(sample), "gold": sample.formulas} for sample in samples]


def logic_cell(root, samples, model, method, skill, failing=0):
    """Replies have the length of real ones, and no two models give the same."""
    rng, template = Random(model + method), prompt_library(root).text(method)
    tables = {"logic_answers": [], "llm_calls": [], "logic_faults": [], "logic_translations": []}
    for number, sample in enumerate(samples):
        key = {"repeat": 1, "sample_id": sample["sample_id"]}
        hard = 0.12 * (sample["variant"] == "de_morgan") + 0.2 * (
            sample["term_group"] == "two_term"
        )
        correct = rng.random() < LOGIC_METHODS[method] + skill - hard
        predicted = str((sample["label"] == "True") == correct)
        answer = {"status": "ok", "predicted": predicted, "correct": correct}
        reply = predicted
        if number < failing:
            answer, reply = {"status": "error"}, None
        elif rng.random() < 0.03:
            answer, reply = {"status": "unparsed", "correct": False}, "It is hard to say."
        elif method == "cot":
            words = " ".join(Random(f"{model}{number}").choices(sample["text"].split(), k=190))
            reply = f"Made-up reasoning: {words}.\n\nAnswer: {predicted}"
        elif method == "jsonfol":
            argument = json.loads(sample["gold"].replace('"x"', f'"x{sum(map(ord, model))}"'))
            if not correct:
                tables["logic_faults"].append(key | _plant(argument, rng.choice(_FAULTS)))
            tables["logic_translations"].append(key | {"faithful": correct})
            answer |= {"translation": json.dumps(argument), "verdict": "entailed"}
            if predicted == "False":
                answer |= {"verdict": "undetermined", "countermodel": "Take a made-up world."}
            reply = json.dumps(argument, indent=1)
        prompt = template.replace("{{ argument }}", sample["text"])
        tables["logic_answers"].append(key | answer)
        tables["llm_calls"].append(call(sample["sample_id"], prompt, reply))
    return tables


def _plant(argument, kind):
    conclusion = Argument.model_validate(argument).conclusion
    expected = show(getattr(conclusion, "formula", conclusion))
    inner = "quantifier" in argument["conclusion"]
    parent, key = (argument["conclusion"], "formula") if inner else (argument, "conclusion")
    parent[key] = {"not": parent[key]}
    path = "conclusion.formula" if inner else "conclusion"
    found = f"¬({expected})"
    return {"place": "conclusion", "path": path, "kind": kind, "expected": expected, "found": found}


def lean_source(theorems, file):
    tables = {"lean_theorems": [], "lean_steps": [], "key_points": []}
    for number in range(theorems):
        key = {"file": file, "theorem": f"bound_{number}"}
        lines = [f"theorem bound_{number} (a : ℕ → ℝ) : ∃ N, a N ≤ {number} := by"]
        for step in range(1, STEPS_A_PROOF + 1):
            parent = step - (step - 1) % 3 if step % 3 != 1 else None
            tactic = f"nlinarith [h{step}]" if parent else f"have h{step} : a {step} ≤ 1 := by"
            lines.append("  " * (2 if parent else 1) + tactic)
            goals = {"goals_before": f"a : ℕ → ℝ\n⊢ a {step} ≤ {number}", "goals_after": "no goals"}
            tables["lean_steps"].append(
                key
                | goals
                | {"step": step, "parent_step": parent, "tactic": tactic, "kind": "have"}
            )
        tables["lean_theorems"].append(key | {"status": "ok", "source": "\n".join(lines)})
        tables["key_points"] += [
            key | {"position": position, "point": point}
            for position, point in enumerate(_SENTENCES, 1)
        ]
    return tables


def lean_cell(source, model, skill):
    rng = Random(model)
    steps = [_keys(row, "file", "theorem", "step") for row in source["lean_steps"]]
    points = [_keys(row, "file", "theorem", "position") for row in source["key_points"]]
    labels = []
    for number, row in enumerate([*steps, *points]):
        row["label_id"] = f"{model}{number}"
        good, bad = (["correct"], _CATEGORIES) if "step" in row else (["met"], ("partly", "missed"))
        given = good if rng.random() < 0.8 + skill else [rng.choice(bad)]
        labels.append(_keys(row, "label_id") | {"labeller": "judge", "labels": given})
    proof = {"statement": r"Some $N$ has $a_N \le c$.", "proof": " ".join(_SENTENCES)}
    return {
        "step_explanations": [
            row
            | {"explanation": f"{rng.choice(_SENTENCES)} So $a_{{{rng.randrange(999)}}} \\le 1$."}
            for row in steps
        ],
        "informal_proofs": [
            _keys(row, "file", "theorem") | proof for row in source["lean_theorems"]
        ],
        "lean_steps_to_label": steps,
        "lean_points_to_label": points,
        "lean_machine_labels": labels,
    }


def _keys(row, *names):
    return {"repeat": 1, "status": "ok", **{name: row[name] for name in names}}


def exam_source():
    questions = [
        {
            "year": 2024,
            "subject": subject,
            "question": number,
            "text": _QUESTION + "".join(f"\n{mark}．{number}{_STATEMENT * 3}" for mark in "アイウ"),
            "points": worth // count + (number <= worth % count),
            "answer": "121",
            "slots": [1, 2, 3],
            "form": "sequence",
        }
        for subject, (count, worth) in EXAM_QUESTIONS.items()
        for number in range(1, count + 1)
    ]
    return {"exam_questions": questions, "exam_years": [{"year": 2024, "pass_mark": 93}]}


def exam_cell(source, model, method, skill, repeats):
    rng, answers, calls = Random(model + method), [], []
    for repeat in range(1, repeats + 1):
        for question in source["exam_questions"]:
            item_id = "{year}-{subject}-{question}".format_map(question)
            correct = rng.random() < EXAM_METHODS[method] + skill
            digits = "121" if correct else rng.choice(["111", "212", "221"])
            row = _keys(question, "year", "subject", "question") | {"repeat": repeat}
            row |= {"item_id": item_id, "answer": digits, "correct": correct}
            row |= {"points": question["points"] * correct, "first_points": 0}
            calls.append(call(item_id, question["text"], digits, repeat))
            if method.endswith("+verify"):
                effect = "mended" if correct else rng.choice(["broke", "changed"])
                row["verification"] = effect if rng.random() < 0.2 else "kept"
                calls.append(call(item_id, f"{question['text']}\n確認", digits, repeat, "verify"))
            answers.append(row)
    return {"exam_answers": answers, "llm_calls": calls}
