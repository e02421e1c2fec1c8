import pytest

from tests.format_1.kit import restore

# The stored course has suites of its own.
collect_ignore = ["stored"]


@pytest.fixture
def root(tmp_path, monkeypatch):
    """A copy of the stored data, and Jupyter folders that hold nobody's own settings."""
    for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(tmp_path / name.lower()))
    return restore(tmp_path / "stored")
