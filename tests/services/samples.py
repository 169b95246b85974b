"""Small PDF, Word and Excel files, built in memory."""

import io
import zipfile

import openpyxl

SCANNED_PAGE = "612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"
ENCRYPTION = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>"


def drawn(*rows):
    """A page's drawing commands. A row is a line of text, or a list of cells."""
    return "".join(
        f"BT /F 10 Tf {50 + 120 * column} {750 - 13 * number} Td ({cell}) Tj ET\n"
        for number, row in enumerate(rows)
        for column, cell in enumerate([row] if isinstance(row, str) else row)
    )


def placed(*pieces):
    """Drawing commands for each (x, y, text), in this order. A fourth item is a font and size."""
    return "".join(
        f"BT /{font[0] if font else 'F 10'} Tf {x} {y} Td ({text}) Tj ET\n"
        for x, y, text, *font in pieces
    )


def pdf(*pages, trailer="", catalog="", first_page="", more=()):
    """The pages are objects 3, 5 and so on, and `more` are objects 100, 101 and so on."""
    kids = " ".join(f"{2 * number + 3} 0 R" for number in range(len(pages)))
    face = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica{}>>".format
    fonts = f"<</Font<</F{face('')}/B{face('-Bold')}>>>>"
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
    ]
    for number, page in enumerate(pages):
        own = f"/Contents {len(objects) + 2} 0 R{'' if number else first_page}"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources{fonts}{own}>>")
        objects.append(f"<</Length {len(page)}>>\nstream\n{page}\nendstream")
    numbered = [*enumerate(objects, 1), *enumerate(more, 100)]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in numbered)
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF".encode()


def paragraph(text, style="Normal"):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>'


def zipped(parts):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml)
    return stream.getvalue()


def docx(*body, **parts):
    """Each of `parts`, such as `footnotes`, is the XML inside that part's root."""
    spaces = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:m="m"'
    inside = {"document": f"<w:body>{''.join(body)}</w:body>", **parts}
    files = {
        f"word/{name}.xml": f"<w:{name} {spaces}>{xml}</w:{name}>" for name, xml in inside.items()
    }
    links = "".join(
        f'<Relationship Id="{name}" Type="/{name}" Target="{name}.xml"/>' for name in parts
    )
    return zipped(
        files | {"word/_rels/document.xml.rels": f"<Relationships>{links}</Relationships>"}
    )


def open_document(body, styles=""):
    spaces = " ".join(f'xmlns:{name}="{name}"' for name in ("office", "text", "table", "style"))
    inside = f"<office:styles>{styles}</office:styles><office:body>{body}</office:body>"
    return zipped(
        {"content.xml": f"<office:document-content {spaces}>{inside}</office:document-content>"}
    )


def xlsx(rows, formats=(), merged=(), cells=(), change=lambda book: None):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Sales"
    for row in rows:
        sheet.append(row)
    for place, value in dict(cells).items():
        sheet[place] = value
    for place, number_format in dict(formats).items():
        sheet[place].number_format = number_format
    for span in merged:
        sheet.merge_cells(span)
    change(book)
    book.save(stream := io.BytesIO())
    return stream.getvalue()
