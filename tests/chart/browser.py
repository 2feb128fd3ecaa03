"""Headless Chromium on a local file, driven through DevTools over a pipe: no port is opened."""

import fcntl
import json
import os
import pwd
import select
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-first-run",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "ArrowRight": 39, "ArrowDown": 40}
PATIENCE_S = 120


class Browser:
    def __init__(self):
        program = shutil.which("chromium") or shutil.which("chromium-browser")
        if not program:
            raise unittest.SkipTest("chromium is not installed")
        self.folder = Path(tempfile.mkdtemp())
        self.unread, self.last_id, self.session, self.events = b"", 0, None, []
        self._start(program)
        try:
            target = self.call("Target.createTarget", url="about:blank")
        except (EOFError, BrokenPipeError):
            log = (self.folder / "log").read_text(errors="replace")
            self.close()
            if "sandbox" in log.lower() or "namespace" in log.lower():
                raise unittest.SkipTest("chromium's sandbox can't start on this system") from None
            raise AssertionError(f"chromium did not start:\n{log}") from None
        self.session = self.call("Target.attachToTarget", flatten=True, **target)["sessionId"]
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")
        self.resize(1400, 900)

    def _start(self, program):
        # Chromium keeps its sandbox only as an ordinary user.
        user = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
        if user:
            os.chown(self.folder, user.pw_uid, user.pw_gid)
        commands, self.writer = os.pipe()
        self.reader, replies = os.pipe()

        def prepare():
            ends = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 10) for end in (commands, replies)]
            os.dup2(ends[0], 3)
            os.dup2(ends[1], 4)
            if user:
                os.setgroups([])
                os.setgid(user.pw_gid)
                os.setuid(user.pw_uid)

        with open(self.folder / "log", "w") as log:
            self.process = subprocess.Popen(
                [program, *FLAGS, f"--user-data-dir={self.folder}/profile"],
                cwd=self.folder,
                env={"PATH": os.environ["PATH"], "HOME": str(self.folder)},
                stdout=log,
                stderr=log,
                close_fds=False,
                preexec_fn=prepare,
            )
        os.close(commands)
        os.close(replies)

    def close(self):
        os.close(self.writer)
        os.close(self.reader)
        self.process.send_signal(signal.SIGTERM)
        self.process.wait(PATIENCE_S)
        shutil.rmtree(self.folder, ignore_errors=True)

    def _receive(self):
        while b"\0" not in self.unread:
            if not select.select([self.reader], [], [], PATIENCE_S)[0]:
                raise TimeoutError("chromium does not answer")
            chunk = os.read(self.reader, 1 << 20)
            if not chunk:
                raise EOFError
            self.unread += chunk
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.last_id += 1
        message = {"id": self.last_id, "method": method, "params": params}
        if self.session:
            message["sessionId"] = self.session
        os.write(self.writer, json.dumps(message).encode() + b"\0")
        reply = self._receive()
        while reply.get("id") != self.last_id:
            reply = self._receive()
        if "error" in reply:
            raise AssertionError(f"{method}: {reply['error']}")
        return reply["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)

    def open(self, path):
        copy = self.folder / f"{self.last_id}{path.suffix}"
        shutil.copyfile(path, copy)
        copy.chmod(0o644)
        self.events.clear()
        self.call("Page.navigate", url=copy.as_uri())
        while not self.seen("Page.loadEventFired"):
            self._receive()

    def value(self, expression):
        """What an expression gives, once the page has handled its events and drawn."""
        events = "await new Promise((done) => setTimeout(done));"
        frame = "await new Promise(requestAnimationFrame);"
        code = f"(async () => {{ {events} {frame * 2} return ({expression}); }})()"
        reply = self.call(
            "Runtime.evaluate", expression=code, awaitPromise=True, returnByValue=True
        )
        if "exceptionDetails" in reply:
            raise AssertionError(reply["exceptionDetails"])
        return reply["result"].get("value")

    def mouse(self, kind, x, y, **more):
        self.call("Input.dispatchMouseEvent", type=f"mouse{kind}", x=x, y=y, **more)

    def click(self, x, y):
        self.mouse("Moved", x, y)
        for kind in ("Pressed", "Released"):
            self.mouse(kind, x, y, button="left", clickCount=1)

    def press(self, *keys):
        for key in keys:
            text = "\r" if key == "Enter" else key if len(key) == 1 else ""
            event = {"key": key, "windowsVirtualKeyCode": KEY_CODES.get(key, 0)}
            self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
            self.call("Input.dispatchKeyEvent", type="keyUp", **event)
