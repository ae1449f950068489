"""Finds SQL's keywords and the end of a statement, as DuckDB itself reads them."""

import duckdb


def keywords() -> list[str]:
    with duckdb.cursor() as database:
        database.execute("select keyword_name from duckdb_keywords() order by all")
        return [word for (word,) in database.fetchall()]


def without_semicolon(sql: str) -> str:
    """Return `sql` without its closing semicolon. One in a string or a comment is left alone."""
    encoded = sql.encode(errors="replace")  # Tokens are placed by the byte.
    starts = [at for at, kind in duckdb.tokenize(encoded.decode()) if kind.name != "comment"]
    if starts and encoded.startswith(b";", starts[-1]):
        return encoded[: starts[-1]].decode()
    return sql
