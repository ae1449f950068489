"""A toy study: can the model add two numbers?"""

from proofmill.extend import Dataset, Evaluation, Item, Method, Scorer


def load(job):
    for n in range(100):
        a = 7 ** (n + 20) % 1000
        yield Item(f"sum-{n}", input=f"{a} + {n}", target=a + n)


async def direct(item, ask):
    return await ask(f"What is {item.input}? Reply with the number alone.")


def read_number(reply, item):
    return int(reply)  # A ValueError makes the answer `unparsed`.


def is_right(item, number):
    return number == item.target


METHODS = {"direct": Method(direct, reader=read_number)}
STUDY = Evaluation("sum", Dataset(load), METHODS, Scorer(is_right)).study()
