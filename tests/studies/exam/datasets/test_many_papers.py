import shutil
from pathlib import Path

from proofmill.studies.exam import study
from tests.support.faults import tables_of, twin_of

MOCK = Path(study.__file__).with_name("samples") / "2001"


def test_many_pdfs_are_read_one_a_stage_and_give_the_same_tables(project, monkeypatch):
    shutil.copytree(MOCK, project.root / "exams/2001")
    shutil.copy(MOCK / "civil-key.pdf", project.root / "exams/2001/copy.pdf")
    project.write("exams/2001/broken.pdf", "%PDF-1.4")
    del project.config["logic.aac"]
    project.config["exam.mine"] = {"source": "exams", "models": ["a"], "methods": ["zero_shot"]}
    many = twin_of(project)
    project.run(status=2)

    monkeypatch.setattr(study, "_MAX_PDFS_A_STAGE", 6)
    many.run(status=2)

    assert sum(name.startswith("exam.read") for name in many.ran()) == 8
    assert tables_of(many) == tables_of(project)
    assert many.value("select count(*) from input_problems") == 2
