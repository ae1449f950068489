"""No command guesses an encoding in silence, and each guess can be overridden."""

import json

from tests.support.project import Project, proofmill

ARGUMENT = "Chloë isn’t a “maître”. So she cooks."
NAMED = "is not UTF-8, and is read as"


def test_the_key_overrides_the_guess_and_each_change_reads_the_source_again(project):
    project.write("own.csv", f"text,label\n{ARGUMENT},false\n".encode("mac-roman"))
    experiment = project.config["logic.aac"]
    experiment["source"] = "own.csv"
    project.config["logic.again"] = dict(experiment)
    for _ in range(2):
        assert project.run().err.count(f"warning: own.csv, line 2: {NAMED}") == 1

    del project.config["logic.again"]
    experiment["encoding"] = "mac-roman"
    assert NAMED not in project.run().err
    assert project.ran()["logic.ingest"] == "encoding own.csv added"
    assert project.value("select text from logic_samples") == ARGUMENT

    experiment["encoding"] = "ascii"
    assert "own.csv, line 2: byte 0x91 is not valid ascii" in project.call("run").err


def test_an_unknown_encoding_is_a_config_error(tmp_path):
    finished = Project(tmp_path, {"logic.a": {"methods": "gold", "encoding": "sjs"}}).call("run")
    assert finished.status == 2
    assert "line 3: logic.a.encoding: unknown encoding 'sjs'" in finished.err


def test_the_config_a_prompt_and_a_mart_are_each_named_once(project):
    project.write("prompts/naive.txt", "正しいですか。{{ argument }}".encode("cp932"))
    project.write("sql/own.sql", "select 1 as one".encode("utf-16"))
    project.save()
    config = (project.root / "proofmill.toml").read_text()
    project.write("proofmill.toml", f"# 毎晩の実験です。\n{config}".encode("cp932"))
    said = proofmill("-C", project.root, "plan").err
    for name in ("proofmill.toml", "prompts/naive.txt", "sql/own.sql"):
        assert said.count(f"warning: {name}, line 1: {NAMED}") == 1


def test_every_file_of_a_lean_experiment_and_its_label_sheet(project, server):
    server.script = lambda body: "Done."
    step = {"tactic": "simp", "state_before": "⊢ True", "state_after": "no goals"}
    theorem = {"full_name": "thé", "file_path": "A.lean", "traced_tactics": [step]}
    files = {
        "source": ("trace.json", json.dumps([theorem]).replace("\\u00e9", "é")),
        "key_points": ("points.csv", "theorem,point\nthé,Uses Gödel’s lemma.\n"),
        "examples": ("own.toml", '[[tactic]]\nkinds = ["simp"]\ntemplate = "Voilà: [claim]."\n'),
    }
    experiment = {"models": ["a"]} | {key: name for key, (name, _) in files.items()}
    project.config = {"models.a": project.config["models.a"], "lean.own": experiment}
    for name, text in files.values():
        project.write(name, text.encode("cp1252"))
    assert project.run().err.count(f"{NAMED} cp1252") == len(files)

    experiment["encoding"] = "mac-roman"
    for name, text in files.values():
        project.write(name, text.encode("mac-roman"))
    assert NAMED not in project.run().err

    assert project.call("label", "export", "out.csv", "--kind", "points").status == 0
    sheet = (project.root / "out.csv").read_text("utf-8-sig")
    assert "Gödel’s" in sheet
    project.write("in.csv", f"id,mark\n{sheet.splitlines()[1].split(',')[0]},△\n".encode("cp932"))
    guessed = project.call("label", "import", "in.csv")
    assert guessed.status == 0
    assert f"warning: in.csv, line 2: {NAMED} cp932" in guessed.err
    assert "1 label by human" in guessed.out
    assert "0 bad rows" in guessed.out
    declared = project.call("label", "import", "in.csv", "--encoding", "sjis")
    assert (declared.status, NAMED in declared.err) == (0, False)
    assert "unknown encoding" in project.call("label", "import", "in.csv", "--encoding", "x").err


def test_prove_names_its_files_encoding(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("Premises:\nP(a)\nConclusion:\nP(a)\n", "utf-16")
    finished = proofmill("prove", path)
    assert "entailed" in finished.out
    assert f"{NAMED} utf-16" in finished.err
