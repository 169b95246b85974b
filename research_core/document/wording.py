"""A finding in words that no model wrote: its quote, or code's sentence for a calculation."""

from research_core.document.names import working_of
from research_core.document.records import Finding


def own_words(finding: Finding) -> str:
    return finding["quote"] or finding["content"]


def setting_of(finding: Finding) -> str:
    """A quote's source, then the sentence before it or its table's caption and header."""
    if not (source := finding["source"]):
        return ""
    label = dict.fromkeys([source["title"], source["locator"], source["date"]])
    above = [line for line in finding["context"].splitlines() if line not in label]
    return "\n".join([f"# {' | '.join(filter(None, label))}", *above])


def in_context(finding: Finding) -> str:
    """All that a claim on this finding is judged by. A merge adds nothing to its inputs."""
    if calculation := finding.get("calculation"):
        return f"{finding['content']} (Computed as {working_of(calculation)}.)"
    if query := finding.get("query"):
        counted = sum(use["counted"] for use in query["tables"])
        return f"{finding['content']} (Computed over {counted:,} rows as {query['statement']}.)"
    return f"{setting_of(finding)}\n{finding['quote']}" if finding["quote"] else ""
