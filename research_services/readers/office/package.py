"""An Office or OpenDocument file: a zip archive of XML parts that refer to one another."""

import posixpath
from functools import cache
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from research_services.readers.parsed import Unreadable, open_office_file

NOTHING = Element("nothing")
DEEPEST_STYLE = 20  # of those that are based on one another
WIDEST_ICON = 3 * 914_400  # three inches


class Relation(NamedTuple):
    kind: str  # "slide", "footnotes", ...
    part: str


class Package:
    def __init__(self, data: bytes, max_xml_mb: int) -> None:
        self._archive = ZipFile(open_office_file(data, max_xml_mb))
        self._names = set(self._archive.namelist())
        self._parts: dict[str, Element] = {}
        if self.xml("META-INF/manifest.xml").find(".//encryption-data") is not None:
            raise Unreadable("it is encrypted; save a copy without the password")

    def xml(self, part: str) -> Element:
        """Names lose their namespaces, which differ between versions; a relation's gets "r:"."""
        if part not in self._names or not part.endswith((".xml", ".rels")):
            return NOTHING
        if part not in self._parts:
            self._parts[part] = fromstring(self._archive.read(part))
            for element in self._parts[part].iter():
                element.tag = _local(element.tag)
                element.attrib = {_local(name): value for name, value in element.items()}
        return self._parts[part]

    def relations(self, part: str) -> dict[str, Relation]:
        folder, name = posixpath.split(part)
        return {
            link.get("Id", ""): Relation(
                link.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join("/", folder, link.get("Target", "")))[1:],
            )
            for link in self.xml(posixpath.join(folder, "_rels", f"{name}.rels"))
        }

    def related(self, part: str, *kinds: str) -> list[str]:
        return [link.part for link in self.relations(part).values() if link.kind in kinds]


def child(element: Element, path: str) -> Element:
    found = element.find(path)
    return NOTHING if found is None else found


def number(element: Element, attribute: str, default: int = 1) -> int:
    stated = element.get(attribute, "")
    return int(stated) if stated.isdecimal() else default


@cache
def _local(name: str) -> str:
    space, _, local = name.rpartition("}")
    return f"r:{local}" if space.endswith("relationships") and "officeDocument" in space else local
