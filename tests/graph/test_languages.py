"""With no model, stems and stop words follow the language of the files."""

from pathlib import Path

import pytest

from research_core.text.languages import language_of

# A text, a question in other forms of its words, the answer, and a question about something else.
CASES = {
    "es": (
        "La ciudad tiene un puerto. Los puentes fueron construidos por los romanos. "
        "El mercado abre los lunes y es el más grande de la región.",
        "¿Quién construyó el puente?",
        "romanos",
        "¿Cuál es la altura del volcán de la isla?",
    ),
    "de": (
        "Die Stadt hat einen Hafen. Die Einwohnerzahl des Ortes lag zuletzt bei 4800. "
        "Der Markt ist am Montag und wird von den Bauern aus dem Tal beliefert.",
        "Wie viele Einwohner hat der Ort?",
        "4800",
        "Wie hoch ist der Vulkan auf der Insel?",
    ),
    "ru": (
        "В городе есть порт. Каменные мосты были построены римлянами. "
        "Рынок открыт по понедельникам, и он самый большой в области.",
        "Кем был построен каменный мост?",
        "римлянами",
        "Какова высота вулкана на острове?",
    ),
    "zh": (
        "这座城市有一个港口。这座桥由罗马人在两千年前建成。市场每周一开放，是本地区最大的市场。",
        "桥是谁建的？",
        "罗马人",
        "岛上的火山有多高？",
    ),
    "th": (
        "เมืองนี้มีท่าเรือขนาดใหญ่\n\nสะพานหินถูกสร้างโดยชาวโรมัน\n\nตลาดเปิดทุกวันจันทร์",
        "ใครสร้างสะพานหิน",
        "ชาวโรมัน",
        "ภูเขาไฟบนเกาะสูงเท่าไร",
    ),
}


@pytest.mark.parametrize("language", CASES)
def test_the_answer_is_quoted_first_and_another_subject_gets_no_quote(lab, language):
    text, question, answer, off_topic = CASES[language]
    assert language_of(text) == language
    Path("docs").mkdir()
    for name, (other, *_) in CASES.items():
        Path(f"docs/{name}.txt").write_text(other, encoding="utf-8")
    quotes = lab.ask(question, docs=["docs"], model="quotes").result["claims"]
    assert answer in quotes[0]["text"]
    assert lab.ask(off_topic, docs=["docs"], model="quotes").result["claims"] == []


@pytest.mark.parametrize("text", ["", "12 400", "| Dividend per share | 0.40 |", "La Paz, Bolivia"])
def test_text_that_shows_no_language_counts_as_english(text):
    assert language_of(text) == "en"


def test_a_table_of_names_and_codes_shows_no_language():
    rows = [f"{row},Müller Schneider,S,C,{row * 7}" for row in range(40)]
    assert language_of("\n".join(["id,name,port,deck,fare", *rows])) == "en"


def test_commands_in_latin_letters_do_not_hide_the_language():
    text = (
        "使用 apt-get install openssh-server 安装软件包，然后运行 systemctl restart ssh 重启服务。"
    )
    assert language_of(text) == "zh"


def test_names_in_another_script_leave_a_table_english():
    rows = [f"| {row} | Onjo | 온조왕 | 溫祚王 | son of Daru |" for row in range(40)]
    assert language_of("\n".join(["| No | Name | Hangul | Hanja | Note |", *rows])) == "en"


def test_a_short_section_is_cut_by_the_rules_of_its_file(lab):
    Path("stadt.md").write_text(f"# Stadt\n{CASES['de'][0]}\n# Kosten\nBaukosten: 40 Mio. Euro.")
    quotes = lab.ask("Baukosten?", docs=["stadt.md"], model="quotes").result["claims"]
    assert "40 Mio. Euro." in quotes[0]["text"]


@pytest.mark.parametrize(("word", "language"), [("y", "es"), ("i", "ca")])
def test_a_word_of_one_letter_decides_between_languages_that_share_the_rest(word, language):
    assert language_of(f"Es una copia del plano de Tarn {word} el mapa de Orsk.") == language
