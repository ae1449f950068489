"""Notices a server that ignores the token cap, or that cuts a prompt without saying so.

An Ollama server of your own cuts a prompt that exceeds its context, and answers what is left.
Proofmill warns when the token counts reveal this. They may not reveal a small cut, so set
`OLLAMA_CONTEXT_LENGTH` generously.
"""

from collections.abc import Iterator

from proofmill.llm.request import Request
from proofmill.llm.responses.entry import MIN_BYTES_PER_TOKEN, CacheEntry
from proofmill.llm.tokens import cap_field, token_cap

# Some servers count an end token or two beyond the cap.
CAP_SLACK = 8
_SMALLEST_CONTEXT = 256
# Prose takes about four bytes a token, and no tokenizer in use needs as many as this.
_IMPLAUSIBLE_BYTES_PER_TOKEN = 7
_SMALLEST_OLLAMA_CONTEXT = 2048
_OLLAMA = '"fp_ollama"'


def warnings_about(request: Request, entry: CacheEntry) -> Iterator[tuple[str, str]]:
    """Yield the topic and the text of each warning that the reply calls for."""
    name = request.model.name
    if exceeds_cap(request, entry):
        field = cap_field(request.params)
        message = (
            f"Model '{name}' wrote {entry.tokens_written:,} tokens under {field} = "
            f"{request.params[field]}, so that cap does not bound its cost. The server may "
            "want the cap under another name, or leave reasoning out of it."
        )
        yield "cap", message
    if _was_cut(request, entry):
        message = (
            f"Model '{name}' read only {entry.usage.read:,} tokens of a longer prompt, so its "
            "server has evidently cut it, and such answers are unsound. Raise the server's "
            "context (for Ollama, OLLAMA_CONTEXT_LENGTH), and give the model a new `cache_as` "
            "to ask again."
        )
        yield "cut", message


def exceeds_cap(request: Request, entry: CacheEntry) -> bool:
    if not (cap := token_cap(request.params)):
        return False
    margin = 1 if entry.usage.written is not None else MIN_BYTES_PER_TOKEN
    return (entry.tokens_written or 0) > margin * cap + CAP_SLACK


def _was_cut(request: Request, entry: CacheEntry) -> bool:
    read = entry.usage.read or 0
    if read < _SMALLEST_CONTEXT or request.model.settings.local:
        return False
    # Runs of spaces take few tokens, however long they are.
    words = (word for message in request.messages for word in message["content"].split())
    size = sum(len(word.encode(errors="replace")) + 1 for word in words)
    # Ollama keeps as many tokens as its context holds or, in later versions, half and two.
    is_power_of_two = read.bit_count() == 1 or (read - 2).bit_count() == 1
    at_a_limit = read >= _SMALLEST_OLLAMA_CONTEXT and is_power_of_two
    return size > read * _IMPLAUSIBLE_BYTES_PER_TOKEN or (at_a_limit and _OLLAMA in entry.body)
