import logging
import socket

import pytest

from proofmill.config.settings import Notify
from proofmill.notify import delivery
from proofmill.notify.message import Message
from tests.support.inboxes import TOKEN, mailbox, webhook
from tests.support.project import Project, endpoint

pytestmark = pytest.mark.slow


def test_each_address_gets_one_message_and_a_failed_one_is_a_warning(
    tmp_path, server, monkeypatch, caplog, without_marts
):
    caplog.set_level(logging.DEBUG)
    with webhook() as hook, webhook(500) as broken, mailbox() as mail:
        monkeypatch.setenv("MAIL", f"{mail.url}&format=html")
        urls = [hook.url, broken.url, f"nothing://{TOKEN}"]
        config = {
            'models."<b>a"': endpoint(server),
            "choice.quiz": {"models": ["<b>a"], "limit": 2},
            "notify": {"urls": urls, "urls_env": ["MAIL", "UNSET"], "on": "always"},
        }
        project = Project(tmp_path / "夜", config)
        finished = project.run()

    [posted], [letter] = hook.messages, mail.messages
    assert posted["title"] == letter["Subject"] == "Proofmill, 夜: complete"
    assert "sent 2 requests" in posted["message"]
    html = letter.get_body(["html"]).get_content()
    assert "&lt;b&gt;a" in html
    assert "<b>" not in html
    assert "Address 2 of `urls` did not take the message" in finished.err
    assert "Address 3 of `urls` is not a URL" in finished.err
    assert "The address in UNSET is empty" in finished.err
    assert TOKEN not in finished.out + finished.err + caplog.text
    stored = (path for path in project.root.glob("*/**/*") if path.is_file())
    assert not any(TOKEN.encode() in path.read_bytes() for path in stored)


def test_a_server_that_never_answers_is_given_up(monkeypatch):
    monkeypatch.setattr(delivery, "WAIT_SECONDS", 1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"json://127.0.0.1:{silent.getsockname()[1]}/?rto=600"
        [fault] = delivery.deliver(Notify(urls=[url]), Message("Title", "Body", True))
    assert "gave no answer in time" in fault


def test_doctor_parses_the_addresses_and_sends_nothing(tmp_path):
    with webhook() as hook:
        notify = {"urls": [hook.url, f"jsno://127.0.0.1/{TOKEN}"]}
        config = {"notify": notify}
        finished = Project(tmp_path, config).call("doctor")
    said = " ".join((finished.out + finished.err).split())
    assert "Address 2 of `urls` is not a URL" in said
    assert "Address 1" not in said
    assert TOKEN not in said
    assert (finished.status != 0, hook.messages) == (True, [])
