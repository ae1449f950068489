"""Notices a prompt that the server cut to fit its context, as Ollama does without a word."""

from proofmill.llm.request import Request
from proofmill.llm.responses.entry import Entry

_SMALLEST_CONTEXT = 256
# Prose takes about four bytes a token, and no tokenizer in use needs as many as this.
_IMPLAUSIBLE_BYTES_PER_TOKEN = 7
_SMALLEST_OLLAMA_CONTEXT = 2048
_OLLAMA = '"fp_ollama"'


def evidently_cut(request: Request, entry: Entry) -> bool:
    read = entry.usage.read or 0
    if read < _SMALLEST_CONTEXT or request.model.settings.local:
        return False
    # Runs of spaces take few tokens, however long they are.
    words = (word for message in request.messages for word in message["content"].split())
    size = sum(len(word.encode(errors="replace")) + 1 for word in words)
    # Ollama keeps as many tokens as its context holds or, in later versions, half and two.
    at_a_limit = read >= _SMALLEST_OLLAMA_CONTEXT and 1 in (
        read.bit_count(),
        (read - 2).bit_count(),
    )
    return size > read * _IMPLAUSIBLE_BYTES_PER_TOKEN or (at_a_limit and _OLLAMA in entry.body)
