"""Who chose an address decides where it may lead."""

from enum import Enum, auto


class Chooser(Enum):
    OPERATOR = auto()  # typed at the command line or passed from Python: any host
    VISITOR = auto()  # typed into a server, the live view or an MCP client: a public host
    MODEL = auto()  # a search result or a link: a public host, if its robots.txt allows
