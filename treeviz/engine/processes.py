"""Starting a helper process."""

import subprocess
import sys


def start_module(module: str, *arguments: str) -> subprocess.Popen[bytes]:
    """Run one of this package's modules as a program, without a console, and listen to what it prints."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],  # -P: import nothing from the working folder
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
