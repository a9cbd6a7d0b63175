"""Finding the installed app or its Flatpak, and handing files to it."""

import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

APP_ID = "io.github.tensorscope.Tensorscope"
WINDOW, CLI = "tensorscope", "tensorscope-cli"


def _has_flatpak() -> bool:
    info = ["flatpak", "info", APP_ID]
    return (
        bool(shutil.which("flatpak")) and not subprocess.run(info, capture_output=True).returncode
    )


def find_command(program: str) -> list[str] | None:
    """The variables TENSORSCOPE and TENSORSCOPE_CLI name programs that are not on the PATH."""
    if path := os.environ.get(program.upper().replace("-", "_")) or shutil.which(program):
        return [path]
    return ["flatpak", "run", f"--command={program}", APP_ID] if _has_flatpak() else None


def get_folder(purpose: str) -> Path:
    """A folder in the app's own cache, which is all that its Flatpak may write to."""
    if (find_command(WINDOW) or [""])[0] == "flatpak":
        cache = Path.home() / ".var/app" / APP_ID / "cache"
    else:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = cache / "tensorscope" / purpose
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def keep_newest(folder: Path, count: int) -> None:
    with os.scandir(folder) as found:
        entries = [entry for entry in found if not entry.name.startswith(".")]
    try:
        for old in sorted(entries, key=lambda entry: -entry.stat().st_mtime_ns)[count:]:
            (shutil.rmtree if old.is_dir() else os.remove)(old.path)
    except FileNotFoundError:
        pass  # another process is clearing up too


def open_in_window(paths: list[Path]) -> None:
    """Returns at once. The window has a session of its own, so it outlives the script."""
    command = find_command(WINDOW)
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if not command or not has_display:
        reason = "Tensorscope is not installed" if has_display else "there is no display"
        for path in paths:
            print(f"tensorscope: {reason}, so open this file yourself: {path}", file=sys.stderr)
        return
    null = subprocess.DEVNULL
    process = subprocess.Popen(
        [*command, *paths], stdin=null, stdout=null, stderr=null, start_new_session=True
    )
    threading.Thread(target=process.wait, daemon=True).start()
