import json


def check(page):
    [run] = json.loads(page.printed["select run_id, requests_sent, cost_usd from runs\n"])
    assert run["requests_sent"] == 4 and run["cost_usd"] > 0

    page.monkeypatch.setenv("AZURE_OPENAI_KEY", "key-of-the-gateway")
    page.configure('[logic.trial]\nmodels = ["azure", "lab"]')
    page.shell("proofmill run")
    assert "key-of-the-gateway" in {each.get("api-key") for each in page.server.headers}
