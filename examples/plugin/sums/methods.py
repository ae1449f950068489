"""A method for the logic study."""

from proofmill.extend import Ask, Item, Method, Reply


async def second_look(item: Item, ask: Ask) -> Reply:
    argument = item.input
    doubts = await ask(f"{argument}\n\nLook for a counterexample.", purpose="doubt")
    return await ask(f"{argument}\n\nA critic says: {doubts.text}\n\nIs it valid, True or False?")


SECOND_LOOK = Method(second_look, reader="cot")
