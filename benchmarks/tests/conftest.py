from tests.conftest import anyio_backend, isolated, lab  # noqa: F401 (fixtures)
