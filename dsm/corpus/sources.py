"""Input files: finding them, telling their format, and cutting them into pieces."""

import codecs
import glob
import logging
import lzma
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
from xopen import xopen

from dsm.errors import DsmError
from dsm.storage import PathName

log = logging.getLogger(__name__)

Inputs = PathName | Iterable[PathName]

MAX_LINE_BYTES = 256 << 20
_COMPRESSED = {".gz", ".bz2", ".xz", ".zst"}
_CONLLU_SUFFIXES = {".conllu", ".conll"}
_TEXT_SUFFIXES = {"", ".txt", ".text", ".tok", ".tokens"}
_PAPERWORK = re.compile(r"(readme|licen[cs]e|copying)(\.|$)", re.IGNORECASE)
_CONLLU_START = re.compile(r"\s*(#.*\n\s*)*1(-\d+)?(\t.*){9}")
# Parsed as prose, these would give a corpus that looks whole and is nonsense.
_OTHER_SUFFIXES = {".csv", ".tsv", ".json", ".jsonl", ".xml", ".html", ".vrt"}
_OTHER_START = re.compile(r'<[?!]?\w[^<>]*>|\[?\s*\{\s*"|(\S+(\t\S+)+\n+){5}')


@dataclass(frozen=True)
class Piece:
    """Whole lines of one file, in valid UTF-8, each ending in "\\n"."""

    file: Path
    first_line: int
    data: bytes
    #: Its share of the file as that is stored, in bytes, for showing progress.
    stored_bytes: int = 0

    def fault(self, line: int, cause: str) -> DsmError:
        """The error for one of this piece's lines, counted from 0."""
        return DsmError(f"{self.file}, line {self.first_line + line}: {cause}")


def as_paths(inputs: Inputs) -> list[PathName]:
    """One path or several, as a list."""
    return [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)


def input_files(inputs: Inputs) -> list[Path]:
    """The files that paths, folders and glob patterns stand for, each once, in a fixed order."""
    files: dict[Path, Path] = {}
    for name in as_paths(inputs):
        path = Path(name).expanduser()
        matches = [str(path)] if path.exists() else glob.glob(str(path), recursive=True)  # noqa: PTH207
        if not matches:
            raise DsmError(f"no file or folder matches {name}.")
        for match in sorted(map(Path, matches)):
            for file in _folder_files(match) if match.is_dir() else [match]:
                if not file.is_file():
                    raise DsmError(f"{file} is not a regular file. Save the text to a file first.")
                files.setdefault(file.resolve(), file)
    if not files:
        raise DsmError("no input files were given.")
    return list(files.values())


def _folder_files(folder: Path) -> list[Path]:
    visible = sorted(
        file
        for file in folder.rglob("*")
        if file.is_file() and not any(p.startswith(".") for p in file.relative_to(folder).parts)
    )
    # A treebank's folder repeats its sentences as plain text, so CoNLL-U files come alone.
    for suffixes in (_CONLLU_SUFFIXES, _TEXT_SUFFIXES):
        chosen = [f for f in visible if _suffix(f) in suffixes and not _PAPERWORK.match(f.name)]
        if chosen:
            if skipped := sorted(set(visible) - set(chosen)):
                log.warning(
                    "Reading %d of the %d files in %s. To read others, such as %s, name them.",
                    *(len(chosen), len(visible), folder, skipped[0].name),
                )
            return chosen
    raise DsmError(f"{folder} has no .txt or .conllu files. Name the files to read, or a glob.")


def _suffix(file: Path) -> str:
    return (file.with_suffix("") if file.suffix.lower() in _COMPRESSED else file).suffix.lower()


def detect_format(files: list[Path], encoding: str) -> str:
    """The files' one format: "conllu" by name or by content, and otherwise "text"."""
    examples: dict[str, Path] = {}
    for file in files:
        if _suffix(file) in _CONLLU_SUFFIXES:
            examples.setdefault("conllu", file)
        elif start := opening(file, encoding).strip():
            is_conllu = bool(_CONLLU_START.match(start))
            if not is_conllu and (_suffix(file) in _OTHER_SUFFIXES or _OTHER_START.match(start)):
                raise DsmError(
                    f"{file} looks like markup, records or columns, and dsm reads plain text and "
                    "CoNLL-U. Convert it, or pass --format text to parse it as it stands."
                )
            examples.setdefault("conllu" if is_conllu else "text", file)
    if len(examples) > 1:
        raise DsmError(
            f"{examples['conllu']} is CoNLL-U and {examples['text']} is plain text. Their "
            "annotation would differ, so ingest each kind into a corpus of its own."
        )
    return next(iter(examples), "text")


def opening(file: Path, encoding: str) -> str:
    """Enough of the start of a file to tell its layout."""
    with _open(file, encoding) as (_, stream):
        return _tidy(stream.read(1 << 16)).decode(errors="replace")


def pieces(file: Path, encoding: str, size: int, *, at_blank_lines: bool) -> Iterator[Piece]:
    """Cut a file about every `size` bytes, at a blank line if asked, or else at a line's end."""
    line, stored, rest = 1, 0, b""
    with _open(file, encoding) as (raw, stream):
        while block := stream.read(max(size, len(rest))):
            data = rest + block
            cut = _last_break(data, at_blank_lines and len(data) < 8 * size + (1 << 20))
            if not cut and len(data) > MAX_LINE_BYTES:
                raise DsmError(f"{file}, line {line}: over {MAX_LINE_BYTES >> 20} MB in one line.")
            rest = data[cut:]
            if cut:
                piece = _checked(Piece(file, line, _tidy(data[:cut]), raw.tell() - stored))
                line, stored = line + _count_lines(piece.data), raw.tell()
                yield piece
        if rest:
            yield _checked(Piece(file, line, _tidy(rest).removesuffix(b"\n") + b"\n"))


def _count_lines(data: bytes) -> int:
    # Several times faster than `bytes.count`, and it lets the reading threads run meanwhile.
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


def _last_break(data: bytes, blank: bool) -> int:
    """The position after the last line end or blank line, or 0 if there is none."""
    end = data.rfind(b"\n") + 1
    if not blank:
        # A final "\r" may be half of a "\r\n".
        return end or data.rfind(b"\r", 0, -1) + 1
    while end:
        start = data.rfind(b"\n", 0, end - 1) + 1
        if start and data[start:end].isspace():
            break
        end = start
    return end


def _tidy(data: bytes) -> bytes:
    data = data.removeprefix(codecs.BOM_UTF8)
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _checked(piece: Piece) -> Piece:
    # Arrow checks without the GIL. Only a bad piece is decoded, to find the place.
    if b"\0" in piece.data or not _is_utf8(piece.data):
        before = re.split("[\0\udc80-\udcff]", piece.data.decode(errors="surrogateescape"))[0]
        raise piece.fault(
            before.count("\n"),
            "this is not UTF-8 text. If it is text in another encoding, name that with "
            "--encoding (cp1252, latin-1, utf-16, ...).",
        )
    return piece


def _is_utf8(data: bytes) -> bool:
    try:
        pa.array([data], pa.large_binary()).cast(pa.large_string())
    except pa.ArrowInvalid:
        return False
    return True


@contextmanager
def _open(file: Path, encoding: str) -> Iterator[tuple[IO[bytes], Any]]:
    """The stored file, and its content as UTF-8."""
    try:
        recode = codecs.lookup(encoding).name != "utf-8"
    except LookupError:
        raise DsmError(f"'{encoding}' is not an encoding. Try cp1252, latin-1 or utf-16.") from None
    with file.open("rb") as raw:
        try:
            with xopen(raw, "rb", threads=0) as stream:
                yield raw, codecs.EncodedFile(stream, "utf-8", encoding) if recode else stream
        except UnicodeError as error:
            raise DsmError(f"{file} is not {encoding} text. Check --encoding.") from error
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            raise DsmError(f"{file} is damaged or cut short: {error}") from error
