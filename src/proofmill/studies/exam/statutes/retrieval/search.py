"""Scores every article for each statement of a question, by BM25."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import bm25s
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from proofmill.studies.exam.statutes.retrieval.queries import Queries
from proofmill.studies.exam.statutes.retrieval.terms import terms

Scores = NDArray[np.floating[Any]]

# Beside the match of the whole statement, which counts 1. They were set on the civil exams of
# 2021 and 2022, so those years cannot measure them.
_CAPTION = 0.3
_CONCLUSION = 0.25
_NEIGHBOURS = 0.2
_CONTEXT = 0.1
_NEIGHBOURHOOD = 3
"""In articles."""

_PARAGRAPH = re.compile("\n(?!ただし|この場合)")
_CONDITION = re.compile("場合|とき")


class _Passages:
    """An index of one or more passages for each article, which scores as its best one."""

    def __init__(self, articles: Iterable[Sequence[list[str]]]) -> None:
        starts: list[int] = []
        passages: list[list[str]] = []
        for each in articles:
            starts.append(len(passages))
            passages += each
        self._starts = np.array(starts)
        self._bm25 = bm25s.BM25(k1=1.2, b=0.9)
        # BM25 divides by the mean length, which is 0 if no article has a caption.
        self._bm25.index([each or ["-"] for each in passages], show_progress=False)

    def scores(self, query: Iterable[str]) -> Scores:
        ids = self._bm25.get_tokens_ids([*dict.fromkeys(query)])
        return np.maximum.reduceat(self._bm25.get_scores_from_ids(ids), self._starts)

    def highest(self) -> Scores:
        """What each article scores for a query that has all of its terms."""
        return self.scores(sorted(filter(None, self._bm25.vocab_dict)))


class Index:
    """Articles as (caption, text), in their laws' order."""

    def __init__(self, articles: Sequence[tuple[str, str]]) -> None:
        captions = [terms(caption) for caption, _ in articles]
        bodies = [[*map(terms, _PARAGRAPH.split(text))] for _, text in articles]
        both = list(zip(captions, bodies, strict=True))
        self._wholes = _Passages([[t for each in (c, *body) for t in each]] for c, body in both)
        self._paragraphs = _Passages([caption + each for each in body] for caption, body in both)
        self._captions = _Passages([each] for each in captions)
        self._whole_captions = self._captions.highest()

    def scores(self, queries: Queries, weights: Sequence[float]) -> Iterator[Scores]:
        """For each statement, each article's score times its weight. 0 means no common term."""
        prior, context = np.array(weights), terms(queries.context)
        asked = [terms(text) + context for text in queries.statements.values()]
        matches = [
            _scaled(prior * (self._wholes.scores(each) + self._paragraphs.scores(each)))
            for each in asked
        ]
        # A question keeps to one topic, whose articles stand together. The cube leaves the peaks.
        peaks = np.mean(np.power(matches, 3), axis=0)
        shared = _NEIGHBOURS * _scaled(gaussian_filter1d(peaks, _NEIGHBOURHOOD))
        shared += _CONTEXT * _scaled(prior * self._wholes.scores(context))
        for text, query, match in zip(queries.statements.values(), asked, matches, strict=True):
            # The share of the caption that is met, so that one of a single word counts in full.
            caption = prior * self._captions.scores(query) / self._whole_captions
            conclusion = _scaled(prior * self._paragraphs.scores(terms(_CONDITION.split(text)[-1])))
            yield (match > 0) * (match + _CAPTION * caption + _CONCLUSION * conclusion + shared)


def _scaled(scores: Scores) -> Scores:
    return scores / (float(scores.max()) or 1.0)
