"""Start the program, fill its pages over D-Bus, and check through AT-SPI that every control has a
name, and that Ctrl+Tab goes round each page by stops that have names too."""

import os
import subprocess
import sys
import tempfile
import time

import pyatspi
from gi.repository import Gio, GLib

APP_ID = "io.github.tensorscope.Tensorscope"
WINDOW = "/io/github/tensorscope/Tensorscope/window/1"
LANDMARKS = {"explore": "wave", "graph": "Gradient", "train": "Timeline"}
STOPS = {"explore": "wave", "graph": "Autograd graph", "train": "Timeline"}
TAB, CONTROL_MASK = 0xFF09, 4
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


def poll(find, seconds):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if found := find():
                return found
        except GLib.Error:
            pass  # the tree changed under the walk
        time.sleep(0.02)
        while GLib.MainContext.default().iteration(False):
            pass
    return None


def wait_for(what, find):
    return poll(find, 90) or sys.exit(f"never found {what}")


def call(method, arguments, group=""):
    bus = Gio.bus_get_sync(Gio.BusType.SESSION)
    return bus.call_sync(APP_ID, WINDOW + group, "org.gtk.Actions", method, arguments, None, 0, -1)


def activate(action, *texts):
    parameters = [GLib.Variant("s", text) for text in texts]
    call("Activate", GLib.Variant("(sava{sv})", (action, parameters, {})))


def is_enabled(action, group=""):
    return call("Describe", GLib.Variant("(s)", (action,)), group)[0][0]


def walk(node, path=()):
    """Yield (role, name, path). The parts of a control are GTK's own, and are not entered."""
    node.clearCache()
    role = node.getRoleName()
    yield role, node.name, path
    if role not in CONTROLS:
        for child in filter(None, node):
            yield from walk(child, (*path, node.name or role))


def find_with(application, landmark):
    nodes = list(walk(application))
    return nodes if any(name == landmark for _, name, _ in nodes) else None


def is_named(name):
    return name and not name.startswith(("Gtk", "Adw", "Ts"))


def press_tab(focused):
    """Press Ctrl+Tab, which also leaves an editor. A press may be lost while a page changes."""
    focused.clear()
    pyatspi.Registry.generateKeyboardEvent(CONTROL_MASK, None, pyatspi.KEY_LOCKMODIFIERS)
    pyatspi.Registry.generateKeyboardEvent(TAB, None, pyatspi.KEY_SYM)
    pyatspi.Registry.generateKeyboardEvent(CONTROL_MASK, None, pyatspi.KEY_UNLOCKMODIFIERS)
    return poll(lambda: focused[-1:], 5)


def go_round(focused):
    """The role and name of each stop, until one comes again."""
    stops = []
    while True:
        [stop] = wait_for(f"the stop after {len(stops)} others", lambda: press_tab(focused))
        if stop in stops:
            return [(s.getRoleName(), s.name) for s in stops[stops.index(stop) :]]
        stops.append(stop)


def round_with(focused, landmark):
    stops = go_round(focused)
    return stops if any(name == landmark for _, name in stops) else None


def check_focus():
    focused = []
    good = True
    pyatspi.Registry.registerEventListener(
        lambda event: event.detail1 and focused.append(event.source), "object:state-changed:focused"
    )
    for page, landmark in STOPS.items():
        activate("page", page)
        stops = wait_for(f"{landmark} by Tab", lambda name=landmark: round_with(focused, name))
        if not all(is_named(name) for _, name in stops):
            print(f"on the {page} page, a stop has no name: {stops}")
            good = False
    return good


def check_controls(application):
    """GTK 4.8 lists the pages that are not on screen too, so one walk may do."""
    nodes = []
    for page, landmark in LANDMARKS.items():
        if all(name != landmark for _, name, _ in nodes):
            activate("page", page)
            nodes += wait_for(landmark, lambda name=landmark: find_with(application, name))
    controls = [node for node in nodes if node[0] in CONTROLS]
    unnamed = [node for node in controls if not is_named(node[1])]
    for role, name, path in unnamed:
        print(f"a {role} is named {name!r}, in {' > '.join(path[-6:])}")
    print(f"{len(controls)} controls")
    return not unnamed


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
            wait_for("the window", lambda: is_enabled("train-example"))
            activate("train-example", "spirals")
            wait_for("a run", lambda: is_enabled("train-reset"))
            activate("train-pause")
            activate("example", "convolution")
            activate("page", "explore")
            activate("example", "simulation")
            wait_for("the tensor", lambda: is_enabled("read-as", "/view"))
            good = check_controls(application) & check_focus()
        finally:
            process.kill()
            process.wait()
    sys.exit(0 if good else 1)


if __name__ == "__main__":
    main(sys.argv[1])
