import traceback

import pytest

from proofmill.errors import BadFile
from proofmill.extend.sources import find_files
from tests.support.dataset_hub import NEW, OLD, dataset_hub
from tests.support.workbooks import workbook

DATA_SET = "hf://datasets/lab/arguments"


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    with dataset_hub(monkeypatch, tmp_path / "home") as server:
        server.files[OLD] = {"a.csv": b"old a", "data/論 理#1.csv": b"old b"}
        server.files[NEW] = {"a.csv": b"new a", "data/論 理#1.csv": b"new b", "c.csv": b"new c"}
        yield server


@pytest.fixture
def content(tmp_path):
    def content(address, workspace="one", **options):
        address = address if address.startswith("hf:") else DATA_SET + address
        [file] = find_files([address], tmp_path / workspace, (), None, **options)
        assert file.name == address
        return file.path.read_bytes()

    return content


def test_a_workspace_keeps_the_commit_of_its_first_file(hub, content):
    assert content("/a.csv") == b"old a"
    hub.branches["main"] = NEW
    assert content("@main/a.csv") == b"old a"
    assert content("/data/論 理#1.csv") == b"old b"
    assert content("/a.csv", workspace="two") == content(f"@{NEW}/a.csv") == b"new a"
    with pytest.raises(BadFile, match=f"at revision '{OLD}'.* keeps that commit for 'main'"):
        content("/c.csv")


@pytest.mark.parametrize("revision", ["v2", "refs/convert/parquet", "refs%2Fconvert%2Fparquet"])
def test_a_tag_or_a_branch_can_be_named(hub, content, revision):
    hub.branches |= {"v2": NEW, "refs/convert/parquet": NEW}
    assert content(f"@{revision}/a.csv") == b"new a"


def test_a_fetched_file_needs_no_network_and_offline_none_is_fetched(hub, content):
    with pytest.raises(BadFile, match="not downloaded yet"):
        content("/a.csv", offline=True)
    assert not hub.requests
    content("/a.csv")
    hub.requests.clear()
    assert content("/a.csv") == content("/a.csv", offline=True) == b"old a"
    assert content(f"@{OLD}/a.csv", workspace="two") == b"old a"
    assert not hub.requests


def test_a_failed_first_use_keeps_no_commit(hub, content):
    with pytest.raises(BadFile, match="no such file"):
        content("/c.csv")
    hub.branches["main"] = NEW
    assert content("/c.csv") == b"new c"


@pytest.mark.parametrize(
    ("address", "state", "message"),
    [
        ("/aa.csv", {}, r"no such file at revision 'main'\. Did you mean 'a\.csv'"),
        ("@v9/a.csv", {}, r"at revision 'v9'\. Check the name, the path and the revision"),
        ("x/a.csv", {}, "no data set 'lab/argumentsx'.* HF_TOKEN"),
        ("/a.csv", {"token": "another"}, "is gated.* HF_TOKEN"),
        ("/a.csv", {"down": True}, r"from 127\.0\.0\.1:.* Check the network"),
        ("/a.csv", {"headers": {"Content-Length": 10**9}}, "over the limit of 512 MB"),
        ("/a.csv", {"headers": {"X-Repo-Commit": "../.."}}, "another mirror"),
        (f"@{OLD}/a.csv", {"headers": {"X-Repo-Commit": NEW}}, "another mirror"),
    ],
)
def test_a_failure_gets_one_message_without_the_token(hub, content, address, state, message):
    vars(hub).update(state)
    with pytest.raises(BadFile, match=message) as failure:
        content(address)
    assert "hf_made_up" not in "".join(traceback.format_exception(failure.value))
    assert not [each for each in hub.requests if each.startswith("GET /datasets")]


@pytest.mark.parametrize(
    "address",
    ["", "@main", "/data/", "/*.csv", "/../a.csv", "//a.csv", "/a\\b.csv", "hf://lab/model/a.csv"],
)
def test_an_address_must_name_one_file(hub, content, address):
    with pytest.raises(BadFile, match="Write hf://datasets/OWNER/NAME@REVISION/PATH"):
        content(address)
    assert not hub.requests


def test_a_token_opens_a_gated_data_set_and_is_stored_nowhere(tmp_path, hub, content):
    hub.token = "hf_made_up"
    assert content("/a.csv") == b"old a"
    stored = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert not any(b"hf_made_up" in each for each in stored)


def arguments(*numbers):
    return [[each, f"All As are Bs. No. {each} is an A.", "It is a B.", "yes"] for each in numbers]


HEADER = ["No.", "Premises", "Hypothesis", "Follows?"]


def test_examples_and_replies_may_be_workbooks_on_the_hub(project, hub, server):
    hub.files[OLD] = {
        "test.xlsx": workbook([HEADER, *arguments(1, 2)]),
        "train.xlsx": workbook([HEADER, *arguments(77)]),
        "replies.xlsx": workbook([["id", "reply"], [1, True], [2, False]]),
    }
    project.config["models.made"] = {"replies": f"{DATA_SET}/replies.xlsx"}
    shots = {"like": "naive", "shots": 1, "examples": f"{DATA_SET}/train.xlsx"}
    project.config["methods.shown"] = shots
    project.config["logic.aac"] = {
        "source": f"{DATA_SET}/test.xlsx",
        "columns": dict(zip(["id", "premises", "conclusion", "label"], HEADER, strict=True)),
        "models": ["a", "made"],
        "methods": ["shown"],
    }
    project.run()
    accuracy = project.rows("select model, overall_accuracy from logic_accuracy order by 1")
    assert accuracy == [("a", 1), ("made", 0.5)]
    assert project.value("select count(*) from llm_calls where messages like '%No. 77%'") == 2

    hub.requests.clear()
    unchanged = project.spawn("run", env={"PYTHONPROFILEIMPORTTIME": 1})
    assert (unchanged.status, hub.requests) == (0, [])
    assert "huggingface_hub" not in unchanged.err
    assert "openpyxl" not in unchanged.err


@pytest.mark.parametrize("command", [["doctor"], ["run", "--offline"]])
def test_doctor_and_an_offline_run_download_nothing(project, hub, command):
    project.config["logic.aac"]["source"] = f"{DATA_SET}/a.csv"
    finished = project.call(*command)
    assert "downloaded" in finished.out + finished.err
    assert not hub.requests
