"""Start the program, visit its pages over D-Bus, and check through AT-SPI that every control on
screen has a name."""

import os
import subprocess
import sys
import tempfile
import time

import pyatspi
from gi.repository import Gio, GLib

APP_ID = "io.github.tensorscope.Tensorscope"
WINDOW = "/io/github/tensorscope/Tensorscope/window/1"
CONTROLS = {
    "check box",
    "combo box",
    "entry",
    "page tab",
    "push button",
    "radio button",
    "slider",
    "spin button",
    "text",
    "toggle button",
}


def wait_for(what, find):
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        try:
            if found := find():
                return found
        except GLib.Error:
            pass  # the tree changed under the walk
        GLib.MainContext.default().iteration(False)
        time.sleep(0.2)
    sys.exit(f"never found {what}")


def activate(action, text):
    arguments = GLib.Variant("(sava{sv})", (action, [GLib.Variant("s", text)], {}))
    bus = Gio.bus_get_sync(Gio.BusType.SESSION)
    bus.call_sync(APP_ID, WINDOW, "org.gtk.Actions", "Activate", arguments, None, 0, -1)


def walk(node, path=()):
    """Yield (role, name, path). The parts of a control are GTK's own, and are not entered."""
    node.clearCache()
    role = node.getRoleName()
    yield role, node.name, path
    if role not in CONTROLS:
        for child in filter(None, node):
            yield from walk(child, (*path, node.name or role))


def check_page(application, title, landmark):
    def find():
        nodes = list(walk(application))
        return nodes if any(landmark in name for _, name, _ in nodes) else None

    controls = [node for node in wait_for(landmark, find) if node[0] in CONTROLS]
    unnamed = [node for node in controls if not node[1] or node[1].startswith(("Gtk", "Adw", "Ts"))]
    for role, name, path in unnamed:
        print(f"{title}: a {role} is named {name!r}, in {' > '.join(path[-6:])}")
    print(f"{title}: {len(controls)} controls")
    return len(controls) > 5 and not unnamed


def main(program):
    with tempfile.TemporaryDirectory() as home:
        settings = {"XDG_DATA_HOME": home, "GSETTINGS_BACKEND": "memory", "LC_ALL": "C.UTF-8"}
        process = subprocess.Popen([program], env=os.environ | settings)
        try:
            desktop = pyatspi.Registry.getDesktop(0)
            application = wait_for(
                "the program",
                lambda: next((a for a in desktop if a and a.get_process_id() == process.pid), None),
            )
            good = check_page(application, "Welcome", "Examples")
            activate("example", "simulation")
            good &= check_page(application, "Explore", "8×512×512")
            activate("example", "convolution")
            good &= check_page(application, "Graph", "features")
            activate("train-example", "spirals")
            good &= check_page(application, "Train", "Pause")
        finally:
            process.kill()
            process.wait()
    sys.exit(0 if good else 1)


if __name__ == "__main__":
    main(sys.argv[1])
