from proofmill.extend import Ask, Reply


async def second_look(text: str, ask: Ask) -> Reply:
    doubts = await ask(f"{text}\n\nLook for a counterexample to this argument.", purpose="doubt")
    return await ask(f"{text}\n\nA critic says: {doubts.text}\n\nIs it valid? Say True or False.")
