r"""Rewrites an untrusted formula from known parts only, so that TeX can be given it.

Nothing is passed through unread: the formula is parsed, and each part is written anew. So `^^`,
`%`, `\csname` and a stray brace or `\end` never reach TeX, and neither do most mistakes.
"""

import re
import unicodedata
from itertools import groupby

from proofmill.studies.lean.book import tex_vocabulary as known

_TOKEN = re.compile(r"\\(?:begin|end) ?\{[A-Za-z*]+\}|\\[A-Za-z]+|\\.|.")
_ROW_GAP = re.compile(r"(?<=\\\\)\[[\d.]+(?:pt|mm|em|ex)\]")
_SCRIPTS = {"<super>": "^", "<sub>": "_"}
_MAX_LENGTH = 4000
_MAX_DEPTH = 24


class _Refused(Exception):
    pass


def safe_formula(tex: str) -> str | None:
    """The formula, to be put between math delimiters, or None if a part of it is not known."""
    tex = " ".join(tex.split())
    if not tex or len(tex) > _MAX_LENGTH or not tex.isprintable():
        return None
    tex = _ROW_GAP.sub("", _with_plain_scripts(tex)).replace(r"\operatorname*", r"\operatorname")
    # Models write rows without an environment too.
    for attempt in (tex, rf"\begin{{aligned}}{tex} \end{{aligned}}"):
        try:
            return _Parser(attempt).sequence("")[0] or None
        except _Refused:
            continue
    return None


def _with_plain_scripts(tex: str) -> str:
    """Writes `x₁²` as `x_{1}^{2}`."""
    runs = groupby(tex, lambda each: _SCRIPTS.get(unicodedata.decomposition(each).split(" ")[0]))
    return "".join(
        f"{mark}{{{unicodedata.normalize('NFKC', ''.join(run))}}}" if mark else "".join(run)
        for mark, run in runs
    )


class _Parser:
    def __init__(self, tex: str) -> None:
        self._tokens = [each[0] + each[1:].replace(" {", "{") for each in _TOKEN.findall(tex)][::-1]
        self._depth = 0

    def sequence(self, *ends: str) -> tuple[str, str]:
        """What comes before one of `ends`, and that end. The empty token ends the formula."""
        parts: list[str] = []
        scripts = ""
        while (token := self._next()) not in ends:
            if token in ("^", "_", "'"):
                # TeX stops at a second script of one kind. Primes may lead a superscript.
                primed = token != "_" and "'" in scripts and not scripts.endswith("'")
                if primed or token.replace("'", "^") in scripts:
                    raise _Refused
                scripts += token
                script = token if token == "'" else token + self._argument()
                parts[-1:] = ["".join(parts[-1:]) + script]
            elif token in (r"\limits", r"\nolimits") and parts and parts[-1] in known.OPERATORS:
                parts.append(token)
            elif token == r"\middle" and r"\right" in ends:
                parts.append(f"{token} {self._delimiter()}")
                scripts = ""
            elif token not in known.IGNORED:
                parts.append(self._atom(token))
                scripts = ""
        return " ".join(parts), token

    def _next(self) -> str:
        while self._tokens and self._tokens[-1] == " ":
            self._tokens.pop()
        return self._tokens.pop() if self._tokens else ""

    def _takes(self, wanted: str) -> bool:
        if (token := self._next()) != wanted:
            self._tokens.append(token)
        return token == wanted

    def _atom(self, token: str) -> str:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise _Refused
        written = self._written(known.SYNONYMS.get(token, token))
        self._depth -= 1
        return written

    def _written(self, token: str) -> str:
        if token in known.SYMBOLS or (len(token) == 1 and token not in "\\{}$&#%^_'"):
            return token
        if token == "{":
            return f"{{{self.sequence('}')[0]}}}"
        if token == r"\sqrt" and self._takes("["):
            index, _ = self.sequence("]")
            if "[" in index or "]" in index:
                raise _Refused
            return f"{token}[{{{index}}}]{self._argument()}"
        if token in known.ARGUMENTS:
            return token + "".join(self._argument() for _ in range(known.ARGUMENTS[token]))
        if token in known.TEXTS:
            return f"{token}{{{self._text()}}}"
        if token == r"\tag":
            return rf"\qquad \text{{({self._text()})}}"
        if token in known.SIZES:
            return f"{token} {self._delimiter()}"
        if token == r"\not" and (negated := self._next()) in known.NEGATABLE:
            return f"{token} {negated}"
        if token == r"\left":
            opening, (inner, _) = self._delimiter(), self.sequence(r"\right")
            return rf"\left {opening} {inner} \right {self._delimiter()}"
        if token.startswith(r"\begin{") and token[7:-1] in known.ENVIRONMENTS:
            return self._environment(token[7:-1])
        raise _Refused

    def _argument(self) -> str:
        token = self._next()
        return self._atom(token) if token == "{" else f"{{{self._atom(token)}}}"

    def _delimiter(self) -> str:
        if (token := self._next()) not in known.DELIMITERS:
            raise _Refused
        return token

    def _text(self) -> str:
        if not self._takes("{"):
            raise _Refused
        parts = []
        while (token := self._tokens.pop() if self._tokens else "") != "}":
            if token == "$":
                parts.append(f"${self.sequence('$')[0] or '{}'}$")
            elif token in known.IN_TEXT:
                parts.append(known.IN_TEXT[token])
            elif len(token) == 1 and token not in "\\{&#%^<>":
                parts.append(token)
            else:
                raise _Refused
        return "".join(parts)

    def _environment(self, name: str) -> str:
        written, most_columns = known.ENVIRONMENTS[name]
        parts = [rf"\begin{{{written}}}"]
        if name == "array":
            layout = self._text().replace(" ", "")
            if not re.fullmatch(r"\|?(?:[lcr]\|?)+", layout):
                raise _Refused
            parts[0] += f"{{{layout}}}"
            most_columns = len(layout.replace("|", ""))
        columns, last = 1, rf"\end{{{name}}}"
        while True:
            cell, end = self.sequence("&", r"\\", last)
            # After `\\` or `\begin`, either of these would be read as an option.
            parts.append(f"{{}}{cell}" if cell.startswith(("[", "*")) else cell)
            if end == last:
                return " ".join(filter(None, [*parts, rf"\end{{{written}}}"]))
            parts.append(end)
            columns = columns + 1 if end == "&" else 1
            if columns > most_columns:
                raise _Refused
