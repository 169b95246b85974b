"""Which language a text is in, and that language's stems and commonest words."""

import re
from functools import cache

import Stemmer  # type: ignore[import-not-found]

from research_core.text.english import STOP_WORDS

ENGLISH = "en"
_SAMPLE = 500  # characters from each of three places
_PROSE = 0.2  # prose in any language has at least this share of its stop words
_FEWEST_STOP_WORDS = 2
_LETTERS = re.compile(r"[^\W\d_]+")
# A word in one of these scripts keeps its own stems inside a text in another language.
_BY_SCRIPT = {"CYRILLIC": "ru", "GREEK": "el", "ARABIC": "ar", "DEVANAGARI": "hi"}


def language_of(text: str) -> str:
    """An ISO 639-1 code. Figures, names and other text that shows no language count as English."""
    if len(text) > 3 * _SAMPLE:
        starts = (len(text) * quarter // 4 for quarter in (1, 2, 3))
        text = " ".join(text[start : start + _SAMPLE] for start in starts)
    words = _LETTERS.findall(text.lower())
    english = sum(word in STOP_WORDS for word in words)
    if not words or english > 1.5 * _PROSE * len(words):
        return ENGLISH
    import chardet  # slow to import

    guess = chardet.detect(text.encode(errors="ignore"))["language"] or ENGLISH
    letters = "".join(words)
    is_latin = 2 * sum(letter < "\u0250" for letter in letters) > len(letters)
    own = sum(word in stop_words(guess) for word in words)
    if len({word for word in words if len(word) > 1} & stop_words(guess)) < _FEWEST_STOP_WORDS:
        own = 0  # a table repeats its few codes, such as S and C, in every row
    return guess if not is_latin or own > max(english, _PROSE * len(words), 1) else ENGLISH


@cache
def stop_words(language: str) -> frozenset[str]:
    """Outside English these lists also hold words with a meaning: weigh them low, but keep them."""
    if language == ENGLISH:
        return STOP_WORDS
    import stopwordsiso

    return frozenset(stopwordsiso.stopwords(language))


def stem(word: str, language: str, script: str) -> str:
    if language == ENGLISH:
        language = _BY_SCRIPT.get(script, language)
    if not _has_stemmer(language):
        return word
    # A stemmer is not safe to share between threads, and a new one is cheap.
    return str(Stemmer.Stemmer(language, 0).stemWord(word))


@cache
def _has_stemmer(language: str) -> bool:
    try:
        Stemmer.Stemmer(language)
    except KeyError:
        return False
    return True
