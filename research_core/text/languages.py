"""Which language a text is in, and that language's stems and commonest words."""

import re
from collections import Counter, defaultdict
from functools import cache

import Stemmer  # type: ignore[import-not-found]

from research_core.text.english import STOP_WORDS

ENGLISH = "en"
_SAMPLES, _SAMPLE = 16, 200  # places in a long text, and characters from each
_PROSE = 0.16  # prose in any language has at least this share of its stop words
_SURELY_ENGLISH = 0.3
# Different ones, as a table repeats its few codes. Many show prose among tables and commands too.
_FEW_STOP_WORDS, _MANY_STOP_WORDS = 2, 15
# The share of bytes that another script must have. Its prose keeps names and commands in Latin
# letters, while an English table may list names in any script.
_IN_PROSE, _IN_A_TABLE = 0.3, 0.7
_ONE_LETTER = 0.001  # its vote only breaks a tie, as "y" does between Spanish and Catalan
_ROW = re.compile(r"^\|.*\n?", re.MULTILINE)
_LATIN = re.compile("[\x21-\u024f\u1e00-\u1eff]+")
_LETTERS = re.compile(r"[^\W\d_]+")
# A word in one of these scripts keeps its own stems inside a text in another language.
_BY_SCRIPT = {"CYRILLIC": "ru", "GREEK": "el", "ARABIC": "ar", "DEVANAGARI": "hi"}


def language_of(text: str) -> str:
    """An ISO 639-1 code. Figures, names and other text that shows no language count as English."""
    prose = _ROW.sub("", text)
    text, least = (
        (prose, _IN_PROSE) if len(prose) > min(_SAMPLE, len(text) / 2) else (text, _IN_A_TABLE)
    )
    if len(text) > _SAMPLES * _SAMPLE:
        starts = (len(text) * place // _SAMPLES for place in range(_SAMPLES))
        text = " ".join(text[start : start + _SAMPLE] for start in starts)
    words = _LETTERS.findall(text.lower())
    english = sum(word in STOP_WORDS for word in words)
    if not words or english > _SURELY_ENGLISH * len(words):
        return ENGLISH
    letters = "".join(words)
    if len(_LATIN.sub("", letters).encode()) > least * len(letters.encode()):
        import chardet  # slow to import

        return chardet.detect(_LATIN.sub("", text).encode(errors="ignore"))["language"] or ENGLISH
    small = [word for word in _LETTERS.findall(text) if word.islower()]  # no names and no codes
    guess = _by_stop_words(small)
    own = [word for word in small if word in stop_words(guess)]
    different = len({word for word in own if len(word) > 1} - STOP_WORDS)
    is_prose = different >= _FEW_STOP_WORDS and len(own) > _PROSE * len(words)
    return guess if len(own) > english and (is_prose or different >= _MANY_STOP_WORDS) else ENGLISH


def _by_stop_words(words: list[str]) -> str:
    """Surer than pairs of letters among languages in Latin script. Shared words count for less."""
    import stopwordsiso

    votes = defaultdict[str, float](float)
    lists = [(code, stop_words(code)) for code in sorted(stopwordsiso.langs())]
    for word, count in Counter(words).items():
        codes = [code for code, listed in lists if word in listed]
        for code in codes:
            votes[code] += (count / len(codes)) ** 0.5 * (1 if len(word) > 1 else _ONE_LETTER)
    return max(votes, key=votes.__getitem__, default=ENGLISH)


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
