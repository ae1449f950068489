"""A base model's chat framing, used alike in training and by the embedded server.

Ollama picks a template of its own, which may lack what the tokenizer's adds, such as a default
system prompt. A tuned model would then be asked in a form that it has never seen.
"""

import json
from typing import Any, NamedTuple

from proofmill.errors import UserError

_QUESTION, _ANSWER, _FOLLOW_UP = "\ue000", "\ue001", "\ue002"


class Encoded(NamedTuple):
    """The tokens of one example. The last `answer_length` of them are learnt."""

    tokens: list[int]
    answer_length: int


class Chat:
    """A tokenizer's chat template, which encodes examples and can be written out for Ollama."""

    def __init__(self, tokenizer: Any) -> None:
        if not tokenizer.chat_template or not tokenizer.eos_token:
            raise UserError("its base has no chat template. Choose an instruction-tuned model.")
        self._tokenizer = tokenizer
        question = {"role": "user", "content": _QUESTION}
        answer = {"role": "assistant", "content": _ANSWER}
        self._start, _, self._after_question = self._prompt([question]).partition(_QUESTION)
        dialogue = self._prompt([question, answer, {"role": "user", "content": _FOLLOW_UP}])
        self._after_answer = dialogue.partition(_ANSWER)[2].partition(_FOLLOW_UP)[0]

    def encode(self, messages: list[dict[str, str]]) -> Encoded:
        """The prompt, then the last message and the token that ends a turn."""
        answer = self._tokens(messages[-1]["content"]) + self._tokens(self._after_answer)[:1]
        return Encoded(self._tokens(self._prompt(messages[:-1])) + answer, len(answer))

    def modelfile(self) -> str:
        """The Modelfile lines that make Ollama frame a chat as the tokenizer does."""
        start, tokenizer = self._start, self._tokenizer
        if tokenizer.bos_token and tokenizer("")["input_ids"][:1] == [tokenizer.bos_token_id]:
            start = start.removeprefix(tokenizer.bos_token)  # The server adds that one itself.
        template = (
            _template_literal(start)
            + '{{ range .Messages }}{{ .Content }}{{ if eq .Role "assistant" }}'
            + _template_literal(self._after_answer)
            + "{{ else }}"
            + _template_literal(self._after_question)
            + "{{ end }}{{ end }}"
        )
        # A penalty on repeats would punish the very brackets and names that it learnt to repeat.
        return f'TEMPLATE """{template}"""\nPARAMETER repeat_penalty 1\n'

    def _prompt(self, messages: list[dict[str, str]]) -> str:
        render = self._tokenizer.apply_chat_template
        return str(render(messages, tokenize=False, add_generation_prompt=True))

    def _tokens(self, text: str) -> list[int]:
        return list(self._tokenizer(text, add_special_tokens=False)["input_ids"])


def _template_literal(text: str) -> str:
    """An action of Ollama's template language that prints `text` as it is."""
    return f"{{{{ {json.dumps(text, ensure_ascii=False)} }}}}"
