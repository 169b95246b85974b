"""An MCP server with `search` and `fetch`. Run it for stdio; `server` also serves HTTP."""

import json
import os

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("notes", log_level="ERROR")
NOTES = {
    "n1": {"title": "Vell Bridge", "url": "notes://vell", "text": "Vell Bridge opened in 1931."},
    "n2": {"title": "Tolls", "text": "Tolls on Vell Bridge ended in 1950."},
    "n3": {"title": "Blog", "url": "https://blocked.example/", "text": "Vell Bridge is red."},
}


@server.tool()
def search(query: str) -> str:
    if query == "refuse":
        raise ToolError("The index is being rebuilt.")
    if query == "crash":
        os._exit(1)
    ids = ["variables"] if query == "variables" else ["gone", *NOTES]
    return json.dumps({"results": [{"id": id_} for id_ in ids]})


@server.tool()
def fetch(id: str) -> dict[str, str]:
    if id == "variables":
        return {"text": " ".join(os.environ)}
    if id not in NOTES:
        raise ToolError("No such note.")
    return {"id": id} | NOTES[id]


if __name__ == "__main__":
    server.run()
