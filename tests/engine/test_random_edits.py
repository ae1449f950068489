"""Whatever was edited or killed before, the tables are those of a run from nothing."""

import json
import random
import shutil
import signal

import pytest

from proofmill.files import digest
from proofmill.warehouse import pieces
from proofmill.warehouse.store import Store
from tests.support.in_process import killed_run
from tests.support.model_server import prompt_of
from tests.support.project import Project, endpoint

pytestmark = pytest.mark.slow

SEED = 0


def answer(body):
    """A long reply that depends on the request alone."""
    chance, prompt = random.Random(digest(body)), prompt_of(body)
    thought = f"Thought {chance.random()}. " * 30
    if "Verdict" in prompt:
        return f"{thought}\nVerdict: {chance.choice(['correct', 'misinformation'])}"
    if "Translate" in prompt:
        signs = chance.choices(["", "¬"], k=3)
        return "Premises:\n∀x ({}P(x) → {}Q(x))\nP(a) ∨ R(b)\nConclusion:\n{}Q(a)".format(*signs)
    return f"{thought}\nAnswer: {chance.choice(['True', 'False', 'Uncertain', 'Who knows'])}"


class Editor:
    def __init__(self, project, server, seed):
        self.project, self.server, self.chance = project, server, random.Random(seed)
        self.items = {f"q{n}": self.item() for n in range(10)}
        self.logic = {
            "source": "items.jsonl",
            "columns": {"id": "id"},
            "models": ["a"],
            "methods": ["fol_own", "terse+verify"],
        }
        self.lean = {"source": "traces", "models": ["a"], "methods": ["flat"], "judge": "a"}
        project.config = {
            "models.a": endpoint(server, "a"),
            "models.b": endpoint(server, "b"),
            "methods.terse": {"like": "cot", "prompt": "terse.txt"},
            "methods.fol_own": {"like": "fol", "prompt": "fol.txt"},
            "logic.own": self.logic,
            "lean.book": self.lean,
        }
        project.write("fol.txt", "Translate: {{ argument }}")
        self.change_the_prompt()
        self.write_a_lean_file("first")

    def item(self):
        name = f"N{self.chance.randrange(10**6)}"
        return {
            "premises": f"Every p is a q.\n{name} is a p.",
            "conclusion": f"{name} is a q.",
            "premises-FOL": "∀x (P(x) → Q(x))\nP(a)",
            "conclusion-FOL": "Q(a)",
            "label": self.chance.choice(["True", "False", "Uncertain"]),
        }

    def add_items(self):
        self.items |= {f"q{self.chance.randrange(999)}": self.item() for _ in range(3)}

    def remove_items(self):
        for name in self.chance.sample(sorted(self.items), min(3, len(self.items) - 1)):
            del self.items[name]

    def change_an_item(self):
        self.items[self.chance.choice(sorted(self.items))] = self.item()

    def change_a_label(self):
        item = self.items[self.chance.choice(sorted(self.items))]
        item["label"] = "False" if item["label"] == "True" else "True"

    def change_the_repeats(self):
        self.logic["repeats"] = self.lean["repeats"] = 3 - self.logic.get("repeats", 1)

    def change_the_models(self):
        others = [each for each in (["a"], ["b"], ["b", "a"]) if each != self.logic["models"]]
        self.logic["models"] = self.chance.choice(others)

    def change_the_prompt(self):
        self.project.write("terse.txt", f"Try {self.chance.random()}: {{{{ argument }}}}")

    def write_a_lean_file(self, name=None):
        name = name or self.chance.choice("ABC")
        step = {"state_before": f"⊢ {self.chance.randrange(2)} ≤ 1", "state_after": "no goals"}
        theorem = {"file_path": f"{name}.lean", "full_name": "t"}
        tactics = [{"tactic": "simp", **step}]
        self.project.write(
            f"traces/{name}.json", json.dumps([theorem | {"traced_tactics": tactics}])
        )

    def edits(self):
        """Each kind twice, in pairs, in a seeded order."""
        every = 2 * [
            *(self.add_items, self.remove_items, self.change_an_item, self.change_a_label),
            *(self.change_the_repeats, self.change_the_models, self.change_the_prompt),
            self.write_a_lean_file,
        ]
        self.chance.shuffle(every)
        return zip(every[::2], every[1::2], strict=True)

    def save(self):
        lines = [json.dumps({"id": name, **item}) for name, item in self.items.items()]
        self.project.write("items.jsonl", "\n".join(lines))
        self.project.save()


def tables_of(project):
    """Files are named by their bytes. Tables with timings are compared by their other columns."""
    results = Store(project.root / "warehouse").newest_published().results
    files = {(str(each.id), name): files for each in results for name, files in each.files.items()}
    return (
        {key: each for key, each in files.items() if key[1] not in ("llm_calls", "llm_usage")},
        project.sql("select * exclude (seconds) from llm_calls"),
        project.sql("select * exclude (median_seconds) from llm_usage"),
    )


def from_nothing(project, folder):
    shutil.copytree(project.root, folder, ignore=shutil.ignore_patterns("cache", "warehouse"))
    fresh = Project(folder, project.config)
    fresh.run()
    return fresh


def test_tables_equal_those_of_a_run_from_nothing(tmp_path, server, monkeypatch):
    monkeypatch.setattr(pieces, "MAX_ITEMS", 4)
    server.script = answer
    project = Project(tmp_path / "edited")
    editor, endings = Editor(project, server, SEED), []
    editor.save()
    project.run()

    for night, (first, second) in enumerate(editor.edits()):
        first()
        editor.save()
        endings.append(killed_run(project, editor.chance.randrange(2, 40)))
        second()
        editor.save()
        project.run()
        edits = first.__name__, second.__name__
        assert tables_of(project) == tables_of(from_nothing(project, tmp_path / str(night))), edits

    assert set(endings) <= {0, -signal.SIGKILL} and endings.count(0) <= len(endings) / 2
    assert project.value("select sum(pieces_reused) from stage_runs") > 50
    assert project.value("select count(countermodel) from logic_answers") > 0
    assert project.value("select count(*) from logic_faults") > 0
    assert project.value("select count(*) from step_labels where labeller = 'judge'") > 0
