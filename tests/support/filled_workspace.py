"""A workspace whose stage tables are written directly. The real marts are built on them."""

from datetime import timedelta

from proofmill.engine.sql_files import SqlFiles
from proofmill.extend.registry import installed_studies
from proofmill.extend.tables import CORE_TABLES
from proofmill.files import digest
from proofmill.warehouse.frames import store_rows
from proofmill.warehouse.manifest import Result, StageId
from proofmill.warehouse.store import Store
from proofmill.warehouse.views import files_of
from tests.support import made_up_results as made_up


class FilledWorkspace:
    def __init__(self, root, skills):
        """`skills` says by how much each model is more often right than the usual one."""
        self.root, self.skills = root, skills
        self.store = Store(root / "warehouse")
        self.store.prepare()
        (root / "proofmill.toml").touch()
        self._studies = installed_studies()
        tables = [
            *CORE_TABLES,
            *(table for study in self._studies.values() for table in study.tables),
        ]
        self._tables = {table.name: table for table in tables}
        self._results = {}
        prices = [{"model": model, "input_price": 0.5, "output_price": 2} for model in skills]
        self.put("models", {"models": prices})

    def put(self, name, tables):
        """`name` is the stage, then as many as apply of experiment, model and method."""
        parts = [name] if isinstance(name, str) else name
        stage = StageId(**dict(zip(StageId.model_fields, parts, strict=False)))
        calls = tables.get("llm_calls", [])
        for number, call in enumerate(calls):
            call |= {"asked_model": stage.model, "cache_key": digest([str(stage), number])}
        files = {
            table: store_rows(self.store, self._tables[table], stage, rows)
            for table, rows in tables.items()
        }
        missing = sum(call["status"] == "error" for call in calls)
        self._results[stage] = Result(id=stage, fingerprint="", files=files, missing=missing)

    def logic(self, per_scheme):
        self.samples = made_up.logic_samples(per_scheme)
        self.put(("logic.ingest", "aac"), {"logic_samples": self.samples})
        for model, skill in self.skills.items():
            for method in made_up.LOGIC_METHODS:
                self.logic_cell(model, method, skill)

    def logic_cell(self, model, method, skill, failing=0):
        tables = made_up.logic_cell(self.root, self.samples, model, method, skill, failing)
        self.put(("logic.check", "aac", model, method), tables)
        return tables

    def lean(self, theorems, file="Sequences.lean"):
        source = made_up.lean_source(theorems, file)
        self.put(("lean.ingest", "analysis"), source)
        for model, skill in list(self.skills.items())[:3]:
            tables = made_up.lean_cell(source, model, skill)
            self.put(("lean.generate", "analysis", model, "stepwise"), tables)

    def exam(self, repeats):
        source = made_up.exam_source()
        self.put(("exam.ingest", "bar"), source)
        for model, skill in list(self.skills.items())[:3]:
            for method in made_up.EXAM_METHODS:
                tables = made_up.exam_cell(source, model, method, skill, repeats)
                self.put(("exam.check", "bar", model, method), tables)

    def publish(self, days_ago=0, *, marts=True, only=None, **facts):
        """Without `marts`, those of the run before are kept, which is quicker.

        `only` names the marts to build.
        """
        run = self.store.new_manifest().model_copy(update={"proofmill_version": "0", **facts})
        run.started_at -= timedelta(days=days_ago)
        run.finished_at = run.started_at + timedelta(minutes=14)
        run.results = list(self._results.values())
        run.status = "partial" if any(each.missing for each in run.results) else "complete"
        tables = dict(self._tables)
        for mart in SqlFiles(self.root, self._studies, tables).selects if marts else ():
            if only and mart.name not in only:
                continue
            inputs = {tables[name]: files_of(self.store, run, name) for name in mart.reads}
            files = mart.build(self.store, inputs)
            tables[mart.name] = mart.describe(self.store, files[mart.name], list(inputs))
            stage = StageId(stage=f"mart.{mart.name}")
            self._results[stage] = Result(id=stage, fingerprint="", files=files)
            run.results = list(self._results.values())
        run.catalog = self.store.save_catalog(each for each in tables.values() if not each.internal)
        self.store.save_manifest(run)
