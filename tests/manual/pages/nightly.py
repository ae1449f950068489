import sys
from pathlib import Path

from proofmill.toolchain.home import home
from tests.flows import test_run_workspace, test_schedule
from tests.support.batch_server import BatchServer
from tests.support.manual import DOCS


def set_up(page):
    page.server = page.stack.enter_context(BatchServer(lambda body: "True"))
    page.monkeypatch.setattr("proofmill.llm.batch.waves.QUIET_SECONDS", 0.05)
    page.add_models("big")
    page.configure("[models.big]\nprice = { input = 2.0, output = 8.0 }")
    page.configure("[models.big]\nparams = { max_tokens = 2000 }")
    page.configure('[logic.trial]\nmodels = ["big"]\nmethods = ["naive"]\nlimit = 4')
    page.leave_to(test_schedule.test_a_schedule_fires_again_and_again_on_its_own_server)
    page.leave_to(test_run_workspace.test_a_process_worker_runs_it_from_a_deployment)


def check(page):
    workflow = (DOCS.parent / "examples/github-actions.yml").read_text().splitlines()
    [command] = [line.partition("- run: ")[2] for line in workflow if "- run: proofmill" in line]
    page.shell(command)
    assert page.server.sizes == [4], "`refresh` asks again, and `batch` sends one batch"

    user = Path.cwd().parent
    (user / "keys.sh").touch()
    (user / "venv").symlink_to(sys.prefix)
    (user / "evals").symlink_to(Path.cwd())
    page.monkeypatch.setenv("PROOFMILL_HOME", str(home()))
    page.monkeypatch.setenv("HOME", str(user))
    page.shell(Path("crontab").read_text().split(maxsplit=5)[5])
    assert "logic_accuracy" in (user / "evals.log").read_text()
