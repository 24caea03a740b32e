"""Commands for the user to paste."""

import shlex
import subprocess
import sys


def command_line(*words: str) -> str:
    """Quoted for this system's shell. Windows' takes no single quotes."""
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
