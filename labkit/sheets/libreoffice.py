"""Headless LibreOffice, in a private profile that makes it recalculate instead of trusting stored values."""

import os
import shutil
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from labkit.errors import LabkitError

_USUAL_PLACES = (
    "/Applications/LibreOffice.app/Contents/MacOS/soffice",
    r"C:\Program Files\LibreOffice\program\soffice.exe",
    r"C:\Program Files (x86)\LibreOffice\program\soffice.exe",
)
_SETTING = '<item oor:path="/org.openoffice.{}"><prop oor:name="{}" oor:op="fuse"><value>{}</value></prop></item>'
# In a new profile it copies samples, and then spends half of every headless start on testing its graphics.
_QUICK_START = ("Setup/Office", "ooSetupInstCompleted", "true"), ("Setup/Product", "ooSetupLastVersion", "999.0")
_BATCH = 100  # It ignores files past about 250 on a command line.
_START_SECONDS, _SECONDS_PER_FILE = 30, 3


def find_soffice() -> str | None:
    return next(filter(None, map(shutil.which, ("soffice", "libreoffice", *_USUAL_PLACES))), None)


def make_profile(folder: Path, locale: str = "en-US") -> str:
    """Write a profile, and return the option that selects it."""
    settings = [
        *(("Office.Calc/Formula/Load", f"{kind}RecalcMode", 0) for kind in ("OOXML", "ODF")),
        ("Setup/L10N", "ooSetupSystemLocale", locale),
        *_QUICK_START,
    ]
    items = "".join(_SETTING.format(*setting) for setting in settings)
    file = folder / "user" / "registrymodifications.xcu"
    if not file.exists():
        file.parent.mkdir(parents=True)
        file.write_text(f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>', "utf-8")
    return f"-env:UserInstallation={folder.resolve().as_uri()}"


def _run(command: list[str], seconds: float) -> None:
    silent = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=silent, stdout=silent, stderr=silent, start_new_session=True) as process:
        try:
            with suppress(subprocess.TimeoutExpired):
                process.wait(seconds)
        finally:
            if process.poll() is None:
                # soffice is a launcher, so the program that it started must go too.
                os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()


def convert(files: Sequence[Path], workspace: Path, *, to: str = "xlsx", locale: str = "en-US") -> list[Path]:
    """Recalculate files with distinct names and save copies in `workspace`. A copy is missing where that failed."""
    soffice = find_soffice()
    if not soffice:
        raise LabkitError("LibreOffice was not found. Install it, or put soffice on the PATH.")
    folder = workspace / f"converted-{locale}"
    command = [soffice, make_profile(workspace / f"profile-{locale}", locale), "--headless", "--norestore"]
    for start in range(0, len(files), _BATCH):
        batch = [str(file.resolve()) for file in files[start : start + _BATCH]]
        _run(
            [*command, "--convert-to", to, "--outdir", str(folder), *batch],
            _START_SECONDS + _SECONDS_PER_FILE * len(batch),
        )
    return [folder / f"{file.stem}.{to}" for file in files]
