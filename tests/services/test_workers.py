import os
from contextlib import closing

from research_services.readers.workers import Worker


def test_what_a_library_prints_is_not_taken_for_the_reply():
    with closing(Worker()) as worker:
        assert worker.run(os.write, (1, b"N."), (10, 700)) == 2
