"""The stored format. It stands apart from the records, which are slow to import."""

FORMAT_VERSION = 2  # it only adds to format 1, which therefore opens as it is
