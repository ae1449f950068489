import asyncio
from contextlib import suppress

from proofmill.config.settings import Model
from proofmill.llm.gateway import Gateway
from proofmill.llm.identity import resolve
from proofmill.llm.missing import CollectingAsker
from proofmill.llm.reply import RequestFailed, together
from proofmill.progress import Reporter


def collected(folder, method):
    model = resolve("a", Model(model="m"), folder, folder, None)

    async def collect():
        async with Gateway(folder, folder, {"a": model.settings}, Reporter()) as gateway:
            asker = CollectingAsker(gateway, [model])
            await asker.each({"item": None}, method)
            return sorted(each.messages[0]["content"] for each in asker.missing.values())

    return asyncio.run(collect())


def test_what_a_method_asks_in_place_of_a_missing_reply_is_not_kept(tmp_path):
    async def method(item, ask):
        hint = "none"
        with suppress(RequestFailed):
            hint = (await ask("A hint?")).text
        return await ask(f"Hint: {hint}")

    assert collected(tmp_path, method) == ["A hint?"]


def test_branches_are_kept_however_late_they_start(tmp_path):
    async def branch(ask, depth):
        await together([ask(str(depth)), branch(ask, depth + 1)] if depth < 5 else [ask("5")])

    assert collected(tmp_path, lambda item, ask: branch(ask, 0)) == [*"012345"]
