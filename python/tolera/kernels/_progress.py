"""Says which trial is running: on a terminal if the check is long, and anywhere if the kernel kills the process."""

import subprocess
import sys
import time
from contextlib import suppress
from types import TracebackType

_SECONDS_OF_QUIET = 1
# Nothing inside a process survives every way to end it. So a shell keeps the last line that it was sent, and prints it
# if the pipe closes before an empty one has come.
_WATCH = 'while IFS= read -r line; do [ -n "$line" ] || exit 0; last=$line; done; printf "\\n%s\\n" "$last" >&2'


class Progress:
    def __init__(self) -> None:
        self.trial = ""
        self._count = 0
        self._start = time.monotonic()
        self._is_shown = False
        # pytest captures standard error in a file, which nobody reads after a crash.
        stderr = getattr(sys.modules.get("_tolera_pytest"), "uncaptured_stderr", None)
        self._watcher = subprocess.Popen(
            ["/bin/sh", "-c", _WATCH], bufsize=0, stdin=subprocess.PIPE, stderr=stderr, start_new_session=True
        )

    def __enter__(self) -> "Progress":
        return self

    def announce(self, trial: str) -> None:
        self.trial = trial
        self._count += 1
        self._send(f"tolera.check_kernel: the process ended in the trial {trial!r}")
        if time.monotonic() - self._start > _SECONDS_OF_QUIET and sys.stderr is not None and sys.stderr.isatty():
            self._is_shown = True
            print(f"\r\x1b[Kcheck_kernel: trial {self._count}, {trial}"[:83], end="", file=sys.stderr, flush=True)

    def __exit__(self, _type: object, error: BaseException | None, _traceback: TracebackType | None) -> None:
        self._watcher.communicate(b"\n")
        if self._is_shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
        if error is not None and self.trial != "given":
            error.add_note(f"check_kernel was in the trial {self.trial!r}")

    def _send(self, line: str) -> None:
        assert self._watcher.stdin
        with suppress(BrokenPipeError):
            self._watcher.stdin.write(f"{line}\n".encode(errors="backslashreplace"))
