"""The database works in a process of its own, since its own limit does not bound all its memory."""

import errno
import os
from pkgutil import resolve_name
from typing import Any

from research_core.errors import ResearchError
from research_services.readers.parsed import Unreadable

MAX_MEMORY_MB = 2048
# The rest is for what the database does not count.
DATABASE_SETTINGS: dict[str, Any] = {
    "memory_limit": f"{MAX_MEMORY_MB // 2}MiB",
    "threads": min(4, os.cpu_count() or 1),
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}


def in_database(name: str, *arguments: object) -> Any:
    """Calls "module.function" of this package. Returns its failure, for the parent to raise."""
    import duckdb

    try:
        return resolve_name(f"{__package__}.{name}")(*arguments)
    except (MemoryError, duckdb.OutOfMemoryException):
        return MemoryError()
    except (duckdb.IOException, duckdb.SerializationException) as error:
        return OSError(errno.EIO, str(error).partition("\n")[0])
    except (ResearchError, Unreadable, OSError) as error:
        return error
    except Exception as error:
        return ResearchError(f"The database failed: {str(error).partition(chr(10))[0]}")
