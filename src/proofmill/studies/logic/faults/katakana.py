"""Spells katakana in Latin letters, so that ヴァリコーン can be recognised as "varikorn"."""

import unicodedata

from proofmill.reading.patterns import regex

# Unicode names each letter by its sound, as in KATAKANA LETTER KA.
_SOUNDS = {
    code: unicodedata.name(chr(code)).split()[-1].lower()
    for code in range(ord("ァ"), ord("ヴ") + 1)
} | {ord("フ"): "fu", ord("ッ"): "", ord("ー"): ""}
_BEFORE_SMALL_VOWEL = regex("([ァ-ヴ])(?=[ァィゥェォャュョ])")


def romanised(name: str) -> str:
    """Long sounds become short. A small vowel replaces the vowel before it."""
    joined = _BEFORE_SMALL_VOWEL.sub(lambda letter: _SOUNDS[ord(letter[1])][:-1], name)
    return joined.translate(_SOUNDS)
