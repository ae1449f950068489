"""The script that one writes without a harness. It keeps nothing but the accuracy."""

import asyncio
import json
import sys
from pathlib import Path

from openai import AsyncOpenAI


async def accuracy(url: str, model: str, concurrency: int) -> float:
    rows = [json.loads(line) for line in Path("prompts.jsonl").read_text("utf-8").splitlines()]
    slots = asyncio.Semaphore(concurrency)

    async def is_right(row: dict[str, str]) -> bool:
        async with slots:
            completion = await client.chat.completions.create(
                model=model, messages=[{"role": "user", "content": row["prompt"]}], temperature=0
            )
        return completion.choices[0].message.content == row["label"]

    async with AsyncOpenAI(base_url=url, api_key="unused") as client:
        return sum(await asyncio.gather(*map(is_right, rows))) / len(rows)


if __name__ == "__main__":
    url, model, concurrency = sys.argv[1:]
    Path("accuracy.txt").write_text(str(asyncio.run(accuracy(url, model, int(concurrency)))))
