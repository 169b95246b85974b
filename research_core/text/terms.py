"""Turn text in any script into the terms that searching and ranking compare."""

import re
import unicodedata
from functools import cache
from itertools import zip_longest
from statistics import mode
from typing import NamedTuple

import regex  # type: ignore[import-untyped]

from research_core.text.english import BASE_FORMS, QUESTION_WORDS, STOP_WORDS
from research_core.text.languages import ENGLISH, stem, stop_words

# Marks that writers often leave out: Latin, Greek and Cyrillic accents, Hebrew and Arabic vowels,
# and the soft hyphen. The marks of Hindi or Thai make letters of their own, as й's does.
_ACCENT = re.compile("(?!(?<=и)\u0306)[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u00ad]")
UNDECOMPOSED = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}

# Thai, Lao, Myanmar, Khmer, kana and Han put no space between words. Korean joins its particles.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff\uac00-\ud7af"
_UNSPACED_RUN = re.compile(f"([{_UNSPACED}]+)")
_HAN = re.compile("[\u3400-\u9fff]")
_LETTER = regex.compile(r"[\u0e40-\u0e44]?\X")  # with its marks, and a Thai vowel written before it
# "6.2" is one word, and so are "C#" and "C++".
_SPECIAL_WORD = r"\d{1,9}(?:\.\d{1,9}){1,5}|[a-z](?:#|\+\+)(?![a-z])"
_WORD = regex.compile(_SPECIAL_WORD + r"|[\p{L}\p{M}\p{N}]{1,64}")
_ASCII_WORD = re.compile(_SPECIAL_WORD + "|[a-z0-9]{1,64}")
# "1,200" equals "1200", "U.S." equals "US", and "AT&T" equals "ATT".
_INNER_MARK = re.compile(
    r"[,.&](?:(?<=\d,)(?=\d{3}\b)|(?<=\b[a-z]\.)(?=[a-z]\b)|(?<=[a-z]&)(?=[a-z]{1,2}\b))"
)
_MOST_KEPT = 100_000
_SAMPLE = 1000  # characters that are enough to tell a language


def fold(text: str) -> str:
    """Drop case and accents, so that "Zürich" equals "zurich"."""
    if text.isascii():
        return text.lower()
    text = _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())
    for letter, plain in UNDECOMPOSED.items():
        text = text.replace(letter, plain)
    return unicodedata.normalize("NFC", text)


def terms(text: str, language: str = ENGLISH) -> list[str]:
    """The folded, stemmed words of `text` in order; in English, without its stop words.

    Terms can be compared only with others that were made for the same language.
    """
    return _terms_in(language).of(text).split()


def terms_by_line(text: str, language: str) -> str:
    """With spaces between them. Indexing spends most of its own time here."""
    return "\n".join(map(_terms_in(language).of, text.splitlines()))


class _Terms(dict[str, str]):
    """Those of what stands between two spaces, which mostly stood there before."""

    def __init__(self, language: str) -> None:
        self._language = language

    def of(self, text: str) -> str:
        pieces = (text.title() if text.isupper() else text).split()
        return " ".join(filter(None, map(self.__getitem__, pieces)))

    def __missing__(self, piece: str) -> str:
        found = words(piece)
        is_name = piece.isupper() and len(found) == 1 and found != ["i"]  # "IT", "Schedule A"
        if self._language == ENGLISH and not is_name:
            found = [BASE_FORMS.get(word, word) for word in found if word not in STOP_WORDS]
        if len(self) > _MOST_KEPT:
            self.clear()
        stems = (stem(w, self._language, _script_of(w)) if w[0] > "9" else w for w in found)
        self[piece] = made = " ".join(stems)
        return made


_terms_in = cache(_Terms)


def is_stop_term(term: str, language: str) -> bool:
    """Outside English stop words are terms too, and should count for little."""
    pieces = [term, *term] if _HAN.match(term) else [term]  # a pair may join a word to a particle
    return language != ENGLISH and not _stop_terms(language).isdisjoint(pieces)


@cache
def _stop_terms(language: str) -> frozenset[str]:
    """Not the single characters of a longer word."""
    return frozenset(
        term
        for word in stop_words(language)
        for term in terms(word, language)
        if len(term) > 1 or len(word) == 1
    )


def words(text: str) -> list[str]:
    """Folded words. Pairs of characters stand in for them in scripts without spaces."""
    text = _INNER_MARK.sub("", fold(text))
    if text.isascii():  # the same result, sooner
        return _ASCII_WORD.findall(text)
    return list(_WORD.findall(_UNSPACED_RUN.sub(_pairs, text)))


class Sought(NamedTuple):
    """A word for a search of text that was never turned into terms."""

    text: str
    start: str  # what its other forms begin with
    is_spaced: bool


def sought_words(text: str, language: str) -> list[Sought]:
    telling = {term for term in terms(text, language) if not is_stop_term(term, language)}
    found = []
    for word in dict.fromkeys(words(text)):
        if (term := "".join(terms(word, language)) or word) in telling:
            start = term.removesuffix("i")  # "citi" stands for "city" too
            start = start if len(start) > 2 and word.startswith(start) else word
            found.append(Sought(word, start, is_spaced=not _UNSPACED_RUN.match(word)))
    return found


def spaced_words(text: str) -> str:
    """Its words between spaces, so that `in` finds only whole ones."""
    return f" {' '.join(words(text))} "


def _pairs(match: re.Match[str]) -> str:
    """A Han character is often a word, so it stands alone too."""
    letters = _LETTER.findall(match[0])
    pieces = []
    for letter, following in zip_longest(letters, letters[1:]):
        if len(letters) == 1 or _HAN.match(letter):
            pieces.append(letter)
        if following:
            pieces.append(letter + following)
    return f" {' '.join(pieces)} "


def names(text: str, language: str = ENGLISH) -> set[str]:
    """The terms of the capitalised words after the first: in a question, what it is about."""
    return set(terms(" ".join(w.lower() for w in text.split()[1:] if w != w.lower()), language))


def is_english(question: str) -> bool:
    """Whether it opens as only an English question does."""
    return "".join(words(question)[:1]) in QUESTION_WORDS


def is_foreign(text: str, query: str) -> bool:
    """Whether `text` may be in another language than `query`, so that no term could match."""
    sample = [word for word in words(text[:_SAMPLE]) if word.isalpha()]
    asked = [word for word in words(query) if word.isalpha()]
    if not sample or not asked:
        return False
    if _script(sample) not in {_script_of(word) for word in asked}:
        return True
    # A third of English prose is stop words. Tables have none in any language.
    prose = len(sample) >= 10 and "|" not in text[:_SAMPLE]
    english = sum(word in STOP_WORDS for word in sample) > 0.12 * len(sample)
    return prose and not english and _script(sample) == "LATIN"


def _script(sample: list[str]) -> str:
    return mode(map(_script_of, sample))


def _script_of(word: str) -> str:
    return unicodedata.name(word[0], "").partition(" ")[0]
