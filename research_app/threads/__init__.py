"""Threads on disk. These exports load no graph engine, so listing and showing are fast."""

from research_app.threads.thread import Thread, new_thread_name

__all__ = ["Thread", "new_thread_name"]
