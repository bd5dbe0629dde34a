"""Runs a command that serves a page, as users do."""

import re
import signal
import subprocess
import sys
from contextlib import AbstractContextManager
from functools import partial

MARKUP = "<img src=x onerror=alert(1)>"


class Server(AbstractContextManager):
    def __init__(self, *arguments):
        command = [sys.executable, "-m", "litter_cli", *map(str, arguments)]
        # A shell starts background jobs with Ctrl-C ignored, and their children inherit that.
        hear_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c
        )
        self.url, self.port = re.search(
            r"(http://\S+:(\d+)/)", self.process.stdout.readline()
        ).groups()

    def ctrl_c(self):
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(60)

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()


def fits_its_width(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
