"""LangGraph's SQLite checkpointer, made smaller on disk and cheaper to call."""

import asyncio
import sqlite3
import zlib
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver

T = TypeVar("T")

_PACKED = "+zlib"
_WORTH_PACKING = 512  # bytes


class _Packing(JsonPlusSerializer):
    """A checkpoint is mostly channel names and versions, which compress well."""

    def dumps_typed(self, obj: Any) -> tuple[str, bytes]:
        kind, data = super().dumps_typed(obj)
        if len(data) < _WORTH_PACKING:
            return kind, data
        return kind + _PACKED, zlib.compress(data, level=1)

    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        kind, content = data
        if kind.endswith(_PACKED):
            kind, content = kind.removesuffix(_PACKED), zlib.decompress(content)
        return super().loads_typed((kind, content))


class Saver(SqliteSaver):
    """Runs each call, in order, on a worker thread of its own.

    `AsyncSqliteSaver` changes threads for every statement, which was a quarter of a run's CPU time.
    """

    def __init__(self, path: Path) -> None:
        connection = sqlite3.connect(path, timeout=60, check_same_thread=False)
        super().__init__(connection, serde=_Packing())
        self._worker = ThreadPoolExecutor(1)

    async def rows(self, statement: str) -> list[Any]:
        def fetch() -> list[Any]:
            with self.cursor(transaction=False) as cursor:
                return cursor.execute(statement).fetchall()

        return await self._call(fetch)

    async def aclose(self) -> None:
        await self._call(self.conn.close)
        self._worker.shutdown(wait=False)

    async def aput(self, *arguments: Any, **options: Any) -> Any:
        return await self._call(self.put, *arguments, **options)

    async def aput_writes(self, *arguments: Any, **options: Any) -> None:
        await self._call(self.put_writes, *arguments, **options)

    async def aget_tuple(self, *arguments: Any, **options: Any) -> Any:
        return await self._call(self.get_tuple, *arguments, **options)

    async def aget_delta_channel_history(self, **options: Any) -> Any:
        return await self._call(self.get_delta_channel_history, **options)

    async def alist(self, *arguments: Any, **options: Any) -> AsyncIterator[Any]:
        for checkpoint in await self._call(lambda: list(self.list(*arguments, **options))):
            yield checkpoint

    async def _call(self, work: Callable[..., T], *arguments: Any, **options: Any) -> T:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._worker, partial(work, *arguments, **options))
