"""Folders of text to read, and what a reader was shown of them."""

from pathlib import Path

from tests.lab import lines


def folder(**files):
    Path("files").mkdir(exist_ok=True)
    for name, text in files.items():
        path = Path("files", name.replace("__", "/") + ("" if "." in name else ".md"))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return [str(Path("files").resolve())]


def filler(topic, sentences=40):
    return " ".join(
        f"The {topic} log notes routine entry {n} without remark." for n in range(sentences)
    )


def long_file(**sections):
    """Too long for one read, with these sections in the middle."""
    padding = [(f"Annex {n}", filler(f"annex{n}")) for n in range(12)]
    parts = [*padding[:6], *sections.items(), *padding[6:]]
    return "# Rules\n\n" + "\n\n".join(f"## {heading}\n\n{text}" for heading, text in parts)


def leases(count=24):
    return folder(
        **{
            f"unit{n:02}": f"# Lease\n\nThe monthly rent is ${700 + n}. {filler('upkeep', 30)}"
            for n in range(count)
        }
    )


def shown(call):
    return " ".join(lines(call).values())
