"""Runs statements over CSV text in this process, which is many times faster than the capped one."""

from research_core.tables.describe import described, tables_in
from research_services.readers import formats
from research_services.tables import loading, running


class Tables:
    def __init__(self, folder, **texts):
        self.entries, self.files = {}, {}
        for name, text in texts.items():
            sections = formats.read(text.encode(), "t.csv").sections
            (placed,), (self.entries[name],) = tables_in(sections), described(sections, name)
            self.files[name] = folder / f"{self.entries[name].key}.duckdb"
            loading.load_tables({self.files[name]: placed.table})

    def outcome(self, statement, request=""):
        return running.run(statement, self.files, [request])

    def query(self, statement, request=""):
        return self.outcome(statement, request)["query"]

    def rows(self, statement, request=""):
        return self.query(statement, request)["rows"]
