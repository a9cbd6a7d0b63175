import pytest
import torch


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No test opens a window on the user's screen, or writes to their cache."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("HOME", str(tmp_path))  # the Flatpak keeps its cache there
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    torch.manual_seed(0)


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "error::tensorscope.Notice")
