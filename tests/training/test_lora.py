"""Really trains SmolLM2-135M for a few steps. `make test-train` runs it."""

import json
import shlex
import time

import pytest

from tests.support.manual import block_in, config_in
from tests.support.project import Project

pytestmark = [pytest.mark.slow, pytest.mark.train]

PAGE = "how-to/finetune.md"
STEPS = 6
REPLY_TOKENS = 24


@pytest.fixture(scope="module")
def resumed(tmp_path_factory, prefect_api):
    """The manual's workspace, made small. Its training was killed, and then it ran to its end."""
    project = Project(tmp_path_factory.mktemp("tuning"))
    project.config = config_in(PAGE)
    project.config["models.tiny"] |= {
        "context": 300,
        "threads": 1,  # More would wait on each other wherever the cores are shared.
        "params": {"temperature": 0, "max_tokens": REPLY_TOKENS},
    }
    project.config["finetune.tuned"] |= {
        "max_examples": STEPS,
        "batch_size": 1,
        "learning_rate": 2e-3,
    }
    project.config["logic.aac"] |= {"models": ["tuned"], "limit": 2, "train_per_scheme": 1}
    with project.start("finetune", "tuned") as process:
        while not list(project.root.glob("cache/tuned/*/checkpoint.pt")):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.1)
        process.kill()
    return project, project.run()


def test_a_killed_training_goes_on_and_learns(resumed):
    project, finished = resumed
    assert "resuming from step 1" in finished.err
    steps = project.rows("select step from training_loss where split = 'train' order by step")
    assert steps == [(step,) for step in range(1, STEPS + 1)]
    held_out = project.rows("select loss from training_loss where split != 'train' order by step")
    assert held_out[-1][0] < held_out[0][0] * 0.8


def test_examples_beyond_the_context_are_named(resumed):
    project, finished = resumed
    assert "exceed the context of 300" in finished.err
    assert 0 < project.value("select count(*) from input_problems") < 71


def test_the_served_reply_is_the_one_that_transformers_gives(resumed):
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    project, _ = resumed
    [folder] = project.root.glob("cache/tuned/*")
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    calls = project.sql("select messages, reply, input_tokens from llm_calls")
    assert len(calls) == 2
    for call in calls:
        prompt = tokenizer.apply_chat_template(
            json.loads(call["messages"]), add_generation_prompt=True, return_tensors="pt"
        )
        length = prompt["input_ids"].shape[1]
        [tokens] = model.generate(**prompt, do_sample=False, max_new_tokens=REPLY_TOKENS)
        assert call["input_tokens"] == length
        assert call["reply"] == tokenizer.decode(tokens[length:], skip_special_tokens=True)


def test_the_manuals_commands_that_train_work(resumed):
    project, _ = resumed
    for line in block_in(PAGE, "sh").splitlines():
        _, *arguments = shlex.split(line, comments=True)
        finished = project.call(*arguments)
        assert finished.status == 0, finished.err


def test_only_a_change_of_data_or_settings_trains_again(resumed):
    project, _ = resumed
    assert "Up to date: nothing was sent" in project.run().err

    project.config["finetune.renamed"] = project.config.pop("finetune.tuned")
    project.config["logic.aac"]["models"] = ["renamed"]
    finished = project.run()
    assert "nothing was sent" in finished.err
    assert "examples on the" not in finished.err

    project.config["finetune.renamed"]["rank"] = 4
    assert "setting rank changed" in project.call("plan").out
