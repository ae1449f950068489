"""The tables that every study's requests leave behind."""

from proofmill.warehouse.schema import CELL, INTEGER, MODEL, REAL, REPEAT, TEXT, Column, Table

LLM_CALLS = Table(
    "llm_calls",
    "One row per request behind a result, whether it was sent in this run or found in the cache.",
    (
        *CELL,
        REPEAT,
        Column("item_id", TEXT, "The item that was asked about, such as a sample_id."),
        Column("purpose", TEXT, "The request's step within the method."),
        Column(
            "asked_model", TEXT, "The model that got the request: the cell's, a role's or a judge."
        ),
        Column("messages", TEXT, "The chat messages as sent, in JSON; null for a recorded reply."),
        Column("params", TEXT, "The other request fields as sent, in JSON."),
        Column(
            "status",
            TEXT,
            "ok, truncated, refused, too_long, unparsed (the server found the schema not met), "
            "or error (no reply was had).",
        ),
        Column("reply", TEXT, "The reply's text, without reasoning."),
        Column("reasoning", TEXT, "Reasoning that came with the reply. It is never scored."),
        Column("finish_reason", TEXT, "Why the reply ended, in the server's word."),
        Column("input_tokens", INTEGER, "Tokens read, as the server counted them."),
        Column("output_tokens", INTEGER, "Tokens written, reasoning included."),
        Column("seconds", REAL, "How long the request took when it was really sent."),
        Column("error", TEXT, "Why the request failed, if it did."),
        Column("period", TEXT, "The refresh period that the reply belongs to, if any."),
        Column("cache_key", TEXT, "The reply's key in the cache. Equal requests share it."),
        Column(
            "served_model",
            TEXT,
            "The model that the server named, else the one asked for; a local model's source.",
        ),
        Column("reasoning_tokens", INTEGER, "The part of output_tokens that was reasoning."),
        Column("cached_tokens", INTEGER, "The part of input_tokens from the provider's cache."),
        Column(
            "cost_usd",
            REAL,
            "Every try that may have been billed, at today's prices or as the provider stated.",
        ),
        Column("failed_tries", INTEGER, "Of an error: how often the request was sent, from 0."),
    ),
    key=("experiment", "model", "method", "repeat", "item_id", "purpose", "cache_key"),
    split_by="item_id",
)

MODELS = Table(
    "models",
    "One row per model in the config. Each field that a `sweep` names is a further column.",
    (
        MODEL,
        Column("served_name", TEXT, "The name on the server, or the local model's source."),
        Column("base_url", TEXT, "The endpoint; null for a model that has none."),
        Column("input_price", REAL, "USD per million input tokens; null if not given."),
        Column("output_price", REAL, "USD per million output tokens; null if not given."),
    ),
    key=("model",),
)
