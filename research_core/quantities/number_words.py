"""The words and signs that go with figures. Teach tracing another language here."""

import re
from collections.abc import Iterable

from research_core.text import english


def any_of(words: Iterable[str]) -> str:
    """A pattern for any of these words, the longest first."""
    return "(?:" + "|".join(map(re.escape, sorted(words, key=lambda word: -len(word)))) + ")"


def _listed(words: str) -> list[str]:
    return [word.replace("_", " ") for word in words.split()]


# Chinese, Japanese and Korean put no space around a figure, so their letters end no word.
LETTER = "[A-Za-zÀ-ÖØ-öø-ɏΑ-ωЀ-ӿḀ-ỿ]"
WORD_END = rf"(?!(?<={LETTER}){LETTER})"  # not in the middle of a word
WORD_START = rf"(?<!{LETTER}(?={LETTER}))"

# One character for another, so that positions stay the same.
PLAIN_SIGNS = str.maketrans("−﹣－‐‑％٪．٫٬’＄￥（）\u202f\u2009ſİı", "-----%%..,'$¥()\xa0\xa0sii")

_POWER_WORDS = {
    2: "hundred trăm 百 백",
    3: "thousand thousands tausend tsd mil mille milliers miles_de mila duizend nghìn ngàn ribu"
    " tys tysięcy тыс тысяч тысячи тысяча हज़ार हजार ألف آلاف 千 천",
    4: "万 萬 만",
    5: "lakh lakhs लाख",
    6: "million millions mn mln mio millionen millón millones milhão milhões milione milioni"
    " miljoen miljoner millioner milionów miliony milyon juta triệu млн миллион миллиона"
    " миллионов मिलियन مليون ملايين",
    7: "crore crores करोड़",
    8: "亿 億 억",
    9: "billion billions bn bln mrd mld mds milliarde milliarden milliard milliards millardos"
    " bilhão bilhões miliardo miliardi miljard miljarder milliarder miliardów miliardy milyar"
    " miliar tỷ tỉ млрд миллиард миллиарда миллиардов अरब बिलियन مليار مليارات",
    12: "trillion trillions tn trn billionen billón billones biliões trilhão trilhões biljoen"
    " trilyon triliun трлн триллион триллиона триллионов تريليون 兆 조",
    15: "quadrillion",
}
POWERS = {word: power for power, words in _POWER_WORDS.items() for word in _listed(words)}
# "5m" may be metres, so these are a scale for certain only beside a currency.
SHORT_POWERS = {"k": 3, "m": 6, "mm": 6, "b": 9, "md": 9, "t": 12}

_CURRENCY_WORDS = {
    "$": "$ dollar dollars dólares đô_la",
    "US$": "us$ u.s.$ usd us_dollars u.s._dollars us-dollar 美元",
    "€": "€ eur euro euros 欧元",
    "£": "£ gbp",
    "¥": "¥ jpy yen 円",
    "CN¥": "cn¥ cny rmb yuan",
    "₹": "₹ inr rs rs. rupees",
    "₩": "₩ krw",
    "₫": "₫ vnd đồng",
    "₽": "₽",
    "A$": "a$ au$ aud australian_dollars",
    "C$": "c$ ca$ cad canadian_dollars",
    "HK$": "hk$ hkd hong_kong_dollars",
    "NZ$": "nz$ nzd new_zealand_dollars",
    "R$": "r$ brl",
    "S$": "s$ sgd singapore_dollars",
} | {
    code: code.lower()
    for code in _listed("AED CHF CZK DKK HUF IDR ILS MXN MYR NGN NOK PLN SEK THB TWD UAH ZAR")
}
CURRENCIES = {word: sign for sign, words in _CURRENCY_WORDS.items() for word in _listed(words)}

POWER = any_of(POWERS)
SHORT_POWER = any_of(SHORT_POWERS)
CURRENCY = any_of(CURRENCIES)
PERCENT = any_of(
    _listed(
        "% percent per_cent per-cent pct percentage percentage_point percentage_points pp prozent"
        " prozentpunkte pour_cent por_ciento por_cento per_cento procent persen phần_trăm"
        " процент процента процентов प्रतिशत パーセント 퍼센트 个百分点"
    )
)
ROUGHLY = any_of(
    _listed(
        "~ ≈ about around roughly approximately approx. nearly almost some circa ca. c. close_to"
        " estimated over under more_than less_than etwa rund ungefähr knapp fast environ près_de"
        " unos unas casi aproximadamente cerca_de alrededor_de ongeveer sekitar khoảng gần hơn"
        " около примерно लगभग حوالي 约 約 近 약"
    )
)

# How the words begin with which a text may state a negative figure without its minus sign.
DECLINE = any_of(
    _listed(
        "fell fall drop declin decreas down low less fewer below shr contract reduc loss lost"
        " deficit negativ négati outflow short smaller behind sank rückgang verlust baiss perte"
        " cay pérdid queda giảm сниз убыт"
    )
)

# The spans of time that an amount can be for, with the words that say so by themselves.
RATES = {
    "hour": "hourly",
    "day": "daily",
    "week": "weekly",
    "month": "monthly",
    "quarter": "quarterly",
    "year": "yearly|annual(?:ly)?|per annum",
}

_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
    " fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINAL_UNITS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth"
    " fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"
)
UNITS = {word: number for number, word in enumerate(_listed(_UNITS))}
TENS = {word: 10 * number for number, word in enumerate(_listed(_TENS), 2)}
ORDINALS = {word: number for number, word in enumerate(_listed(_ORDINAL_UNITS), 1)} | {
    word[:-1] + "ieth": number for word, number in TENS.items()
}
# One to ten. Many are also everyday words, so they count only before a scale: "fünf Millionen".
_BEFORE_A_SCALE = (
    "eine zwei drei vier fünf sechs sieben acht neun zehn",
    "un deux trois quatre cinq six sept huit neuf dix",
    "un dos tres cuatro cinco seis siete ocho nueve diez",
    "um dois três quatro cinco seis sete oito nove dez",
    "un due tre quattro cinque sei sette otto nove dieci",
    "một hai ba bốn năm sáu bảy tám chín mười",
    "один два три четыре пять шесть семь восемь девять десять",
    "一 二 三 四 五 六 七 八 九 十",
)
FOREIGN_UNITS = {
    word: number for units in _BEFORE_A_SCALE for number, word in enumerate(units.split(), 1)
}
MONTHS = english.MONTHS.split("|")
MONTH = "|".join(f"{month[:3]}(?:{month[3:]})?" for month in MONTHS)  # whole, or as "Jan"

# Common words that tell whether "1.234" is a thousand and more, or one and a bit.
ENGLISH = frozenset(
    _listed(
        "the and of with were was is are from by for to had has at about it that than"
        " thousand million billion trillion"
    )
)
DECIMAL_COMMA_LANGUAGES = frozenset(
    _listed(
        "der die das und von mit ist sind hat im auf betrug einwohner le les des et est une du"
        " el los las del y en una fue es tiene de em uma foi il di della è het een van và của là"
        " có năm người dan yang ve bir och är się jest и в на года"
    )
)
