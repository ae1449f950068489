from tests.support.inboxes import mailbox, webhook

INBOXES = []


def set_up(page):
    page.fixture("without_marts")
    hook, mail = INBOXES[:] = [page.stack.enter_context(each) for each in (webhook(), mailbox())]
    page.replacements["127.0.0.1:8080"] = f"127.0.0.1:{hook.server_port}"
    page.replacements["mailto://127.0.0.1:2525"] = mail.url.partition("?")[0]
    page.add_models("big")
    page.configure('[choice.quiz]\nmodels = "big"\nlimit = 1')


def check(page):
    assert [len(inbox.messages) for inbox in INBOXES] == [1, 1]
