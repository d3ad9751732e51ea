"""Finds hand-ins in files, folders and zips. Nothing is unpacked to disk under a name that came from a zip."""

import io
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NoReturn

from labkit.errors import LabkitError, WorkbookError
from labkit.grade.results import digest
from labkit.sheets.libreoffice import convert, find_soffice
from labkit.sheets.read import DAMAGE, read_file, refuse_oversized, refuse_oversized_xml

MOST_HAND_INS = 20_000
_MOST_IN_A_LEARNERS_ZIP = 50
_UTF_8_FLAG = 0x800
_LITTER = ("~$", ".", "__MACOSX", "Thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class HandIn:
    file: str
    """Its path as given, or inside its zip."""
    read: Callable[[], bytes]
    """Raises WorkbookError, with the reason."""
    download: str = ""
    """The zip that it came in, if any."""
    zipped_at: tuple[int, ...] = ()
    digest: str = ""
    """Of the file as it was sent, where `read` gives a conversion, whose bytes differ each time."""


def _refuse(reason: str) -> NoReturn:
    raise WorkbookError(reason)


def _is_litter(relative: str) -> bool:
    """Also the pages that Brightspace and Moodle add to a download."""
    hidden = any(part.startswith(_LITTER) and part != ".." for part in PurePosixPath(relative).parts)
    return hidden or relative == "index.html" or relative.endswith("onlinetext.html")


def _read_path(path: Path) -> bytes:
    try:
        return read_file(path)
    except OSError as error:
        raise WorkbookError(f"cannot be opened ({error.strerror})") from error


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    refuse_oversized(member.file_size)
    try:
        with archive.open(member) as file:
            return file.read(member.file_size)
    except DAMAGE as error:
        raise WorkbookError("is damaged or encrypted inside its zip; download it again") from error


def _members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    return [one for one in archive.infolist() if not one.is_dir() and not _is_litter(one.filename)]


def _name(member: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so, and old Windows tools write backslashes."""
    try:
        name = member.filename if member.flag_bits & _UTF_8_FLAG else member.filename.encode("cp437").decode()
    except UnicodeError:
        name = member.filename
    return name.replace("\\", "/")


def _from_inner_zip(outer: HandIn, index: int) -> bytes:
    with zipfile.ZipFile(io.BytesIO(outer.read())) as archive:
        return _read_member(archive, _members(archive)[index])


def _unwrapped(hand_in: HandIn) -> list[HandIn]:
    """A learner's own zip, inside the download, is opened too. No deeper."""
    if not hand_in.file.lower().endswith(".zip"):
        return [hand_in]
    try:
        with zipfile.ZipFile(io.BytesIO(hand_in.read())) as archive:
            names = list(map(_name, _members(archive)))
    except (WorkbookError, *DAMAGE):
        return [hand_in]
    if not 0 < len(names) <= _MOST_IN_A_LEARNERS_ZIP or "xl/workbook.xml" in names:
        return [hand_in]
    return [
        replace(hand_in, file=f"{hand_in.file}/{name}", read=partial(_from_inner_zip, hand_in, at))
        for at, name in enumerate(names)
    ]


def _from_file(path: Path, resources: ExitStack) -> Iterator[HandIn]:
    whole = HandIn(path.as_posix(), partial(_read_path, path))
    try:
        archive = resources.enter_context(zipfile.ZipFile(path)) if path.suffix.lower() == ".zip" else None
    except DAMAGE:
        archive = None
    if archive is None or "xl/workbook.xml" in archive.namelist() or not _members(archive):
        yield whole
        return
    for member in _members(archive):
        read = partial(_read_member, archive, member)
        yield from _unwrapped(HandIn(f"{whole.file}/{_name(member)}", read, whole.file, member.date_time))


def find_hand_ins(paths: Sequence[Path], is_ours: Callable[[Path], bool], resources: ExitStack) -> list[HandIn]:
    """Every file counts, so that a learner who sent the wrong kind is reported rather than forgotten."""
    files: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise LabkitError(f"{path} does not exist. Name a workbook, a folder or a zip.")
        inside = (
            one for one in sorted(path.rglob("*")) if one.is_file() and not _is_litter(one.relative_to(path).as_posix())
        )
        files |= {
            one.resolve(): one for one in ([one for one in inside if not is_ours(one)] if path.is_dir() else [path])
        }
    found = []
    for file in files.values():
        for hand_in in _from_file(file, resources):
            found.append(hand_in)
            if len(found) > MOST_HAND_INS:
                raise LabkitError(f"There are more than {MOST_HAND_INS:,} hand-ins. Grade them in smaller batches.")
    if not found:
        raise LabkitError(f"{', '.join(map(str, paths))} holds no hand-ins. Name a workbook, a folder or a zip.")
    return found


def _safe_to_convert(data: bytes) -> bytes:
    """LibreOffice would take its time over a huge file, and would read any text at all as a sheet."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(entry.file_size for entry in archive.infolist() if entry.filename.endswith(".xml"))
    except DAMAGE as error:
        raise WorkbookError("is empty, damaged or not an .ods workbook; save it again as .xlsx") from error
    refuse_oversized_xml(size)
    return data


def with_ods_converted(hand_ins: Sequence[HandIn], resources: ExitStack) -> list[HandIn]:
    result, copies = list(hand_ins), {}
    folder = Path(resources.enter_context(tempfile.TemporaryDirectory(prefix="labkit-")))
    for index, hand_in in enumerate(hand_ins):
        if hand_in.file.lower().endswith(".ods"):
            try:
                if not find_soffice():
                    _refuse(
                        "is an .ods file, which needs LibreOffice to convert; install it, or save the file as .xlsx"
                    )
                (folder / f"{index}.ods").write_bytes(sent := _safe_to_convert(hand_in.read()))
                result[index] = replace(hand_in, digest=digest(sent))
                copies[index] = folder / f"{index}.ods"
            except WorkbookError as error:
                result[index] = replace(hand_in, read=partial(_refuse, str(error)))
    converted = convert(list(copies.values()), folder) if copies else []
    failed = partial(_refuse, "could not be converted from .ods by LibreOffice; save it as .xlsx with no password")
    for (index, copy), path in zip(copies.items(), converted, strict=True):
        # One file that hangs LibreOffice takes the rest of its batch along, so those get a run of their own.
        done = path.exists() or convert([copy], folder)[0].exists()
        result[index] = replace(result[index], read=partial(_read_path, path) if done else failed)
    return result
