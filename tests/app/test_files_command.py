"""`research files`."""

from tests.processes import run
from tests.services.samples import drawn, pdf
from tests.services.test_file_source import write

FIXED = ("path", "kind", "pages", "tables")


def test_the_catalogue_lists_read_and_skipped_files():
    write(
        {"sub/a.pdf": pdf(drawn("One."), drawn("Two.")), "empty.txt": "", "b.md": "# Tolls\n\nLow."}
    )
    listed = run("files", "--docs", "docs", "--json").json
    assert [[file[name] for name in (*FIXED, "problem")] for file in listed] == [
        ["b.md", "md", None, [], None],
        ["empty.txt", "txt", None, [], "it is empty"],
        ["sub/a.pdf", "pdf", 2, [], None],
    ]
    assert "D2    sub/a.pdf · 2 pages" in run("files", "--docs", "docs").out


def test_a_file_is_outlined_by_its_name_or_its_path():
    write({"sub/a.md": "# Tolls\n\n## Cars\n\nLow.\n\n## Vans\n\nHigh."})
    for name in ("a.md", "docs/sub/a.md", "D1"):
        assert "Tolls > Vans" in run("files", name, "--docs", "docs").out


def test_wrong_calls_say_what_to_do():
    write({"one/a.md": "One.", "two/a.md": "Two."})
    for arguments, advice in [
        ((), "with --docs"),
        (("b.md", "--docs", "docs"), "No file under --docs is called b.md"),
        (("a.md", "--docs", "docs"), "one/a.md or two/a.md"),
    ]:
        done = run("files", *arguments)
        assert (done.status, advice in done.err) == (2, True)
