"""Do the rows of financial statements keep their years and their scale?

    python -m benchmarks.pdf_tables --data DATA [--neighbours] [--misses]

A row is a line of PDFium's plain text, on a gold page of `filings`, that ends in two or more
amounts. It is looked for among the lines that a reader can quote from that page.
"""

import argparse
import json
import re
from collections import Counter
from pathlib import Path

import pypdfium2

from research_core.pages import Page, Table
from research_core.pages.blocks import blocks
from research_core.quantities.scales import stated_powers
from research_services.readers import formats

AMOUNT = r"\d{1,3}(?:,\d{3})*(?:\.\d+)?"
ROW = re.compile(rf"[A-Za-z].*?((?:[\s$()%—]+{AMOUNT}){{2,}})[\s$()%—]*")
YEAR = re.compile(r"\b(?:19|20)\d\d\b")


def gold_pages(folder, neighbours):
    questions = map(json.loads, (folder / "questions.jsonl").read_text().splitlines())
    gold = {(question["file"], page) for question in questions for page in question["pages"]}
    near = {(name, page + step) for name, page in gold for step in (-2, -1, 1, 2) if page > 2}
    return sorted(near - gold if neighbours else gold)


def judged_rows(path, number):
    """Each row's text, and what it keeps."""
    pdf = pypdfium2.PdfDocument(path)
    if number > len(pdf):
        return
    plain = pdf[number - 1].get_textpage().get_text_range()
    page = Page.of(formats.lay_out(path.read_bytes(), path.name, [number]), address="", title="")
    lines = [block.line(at) for block in blocks([page]) for at in range(len(block.lines))]
    for row in filter(None, map(ROW.fullmatch, plain.splitlines())):
        amounts = re.findall(AMOUNT, row[1])[-2:]
        kept = {"in a table": False} | ({"under a year": False} if YEAR.search(plain) else {})
        if stated_powers(plain):
            kept["with its scale"] = False
        for line in lines:
            table = Table.quoted(line["text"], line["context"])
            cells = [re.findall(AMOUNT, cell) for cell in table.rows[0]] if table else []
            columns = [at for at, cell in enumerate(cells) if cell]
            if [cells[at] for at in columns[-2:]] == [[amount] for amount in amounts]:
                named = f"{table.rows[0][0]} {table.about}"
                dated = all(YEAR.search(" ".join([named, *table.over(at)])) for at in columns[-2:])
                scaled = bool(stated_powers(f"{line['context']}\n{line['text']}"))
                found = {"in a table": True, "under a year": dated, "with its scale": scaled}
                kept = {name: found[name] for name in ("in a table", *kept)}
                break
        yield row[0], kept


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--neighbours", action="store_true", help="the pages around the gold ones")
    parser.add_argument("--misses", action="store_true", help="print the rows that lose something")
    options = parser.parse_args()
    pages = gold_pages(options.data / "filings", options.neighbours)
    due, kept = Counter(), Counter()
    for name, number in pages:
        for text, row in judged_rows(options.data / "filings" / "files" / name, number):
            due.update(list(row))
            kept.update(what for what, is_kept in row.items() if is_kept)
            if options.misses and (lost := [what for what in row if not row[what]]):
                print(f"{name}:{number}", lost, text[-70:], sep="\t")
    for what, count in due.items():
        print(f"{len(pages)} pages, rows {what}: {kept[what]} of {count}, {kept[what] / count:.1%}")


if __name__ == "__main__":
    main()
