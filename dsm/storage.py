"""Folders on disk: a manifest, plain `.npy` arrays and JSON, written whole or not at all."""

import json
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np

from dsm.errors import DsmError
from dsm.version import VERSION

PathName = str | PathLike[str]

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
_PRODUCER = "dsm-toolkit"
_LIBRARIES = ("numpy", "scipy", "numba", "pandas", "pyarrow", "spacy")


@dataclass(frozen=True)
class Folder:
    """A stored corpus or space whose files have been checked against its manifest."""

    path: Path
    manifest: dict[str, Any]

    def __contains__(self, file: str) -> bool:
        return file in self.manifest["files"]

    def array(self, name: str) -> np.ndarray:
        """A read-only memory map of `name.npy`."""
        with self._reading(f"{name}.npy") as file:
            return np.asarray(np.load(file, mmap_mode="r", allow_pickle=False))

    def json(self, name: str) -> Any:
        with self._reading(f"{name}.json") as file:
            return json.loads(file.read_bytes())

    @contextmanager
    def _reading(self, name: str) -> Iterator[Path]:
        try:
            yield self.path / name
        except ValueError as error:
            raise DsmError(f"{self.path} is damaged: {name} cannot be read.") from error


def open_folder(path: PathName, kind: str | None = None) -> Folder:
    """Open a folder of ours, of the given kind, and refuse one that is not whole."""
    path = Path(path)
    if not path.exists():
        raise DsmError(f"{path} does not exist.")
    manifest = read_manifest(path)
    if manifest is None:
        raise DsmError(f"{path} is not a dsm {kind or 'corpus or space'}: it has no {MANIFEST}.")
    if kind is not None and manifest["kind"] != kind:
        raise DsmError(f"{path} is a {manifest['kind']}, and a {kind} is needed here.")
    if manifest["format"] > FORMAT_VERSION:
        raise DsmError(
            f"{path} has format version {manifest['format']}, and this dsm reads up to "
            f"{FORMAT_VERSION}. Upgrade dsm to open it."
        )
    for name, size in manifest["files"].items():
        if not (path / name).is_file() or (path / name).stat().st_size != size:
            raise DsmError(f"{path} is damaged: {name} is missing or has changed in size.")
    return Folder(path, manifest)


def read_manifest(path: Path) -> dict[str, Any] | None:
    """The manifest of a folder that we wrote, or None for any other path."""
    try:
        manifest = json.loads((path / MANIFEST).read_bytes())
    except (OSError, ValueError):
        return None
    ours = isinstance(manifest, dict) and manifest.get("producer") == _PRODUCER
    return manifest if ours and {"kind", "format", "files"} <= manifest.keys() else None


def write_json(path: Path, content: Any, *, indent: int | None = None) -> None:
    path.write_text(json.dumps(content, ensure_ascii=False, indent=indent), encoding="utf-8")


def write_manifest(folder: Path, kind: str, facts: Mapping[str, Any]) -> None:
    """Seal a folder. Call it last, because it records the size of each file there."""
    manifest = {"producer": _PRODUCER, "kind": kind, "format": FORMAT_VERSION, **facts}
    manifest["libraries"] = library_versions()
    manifest["files"] = {file.name: file.stat().st_size for file in sorted(folder.iterdir())}
    write_json(folder / MANIFEST, manifest, indent=1)


def library_versions() -> dict[str, str]:
    """Our version, and those of the numerical and linguistic libraries now in use."""
    loaded = {name: sys.modules[name].__version__ for name in _LIBRARIES if name in sys.modules}
    return {"dsm": VERSION, **loaded}


def check_replaceable(target: PathName, kind: str, *, force: bool) -> None:
    """Refuse, before any long work, an output path that holds something to lose."""
    target = Path(target)
    if not target.exists() or (target.is_dir() and not any(target.iterdir())):
        return
    manifest = read_manifest(target)
    if manifest is None or manifest["kind"] != kind:
        raise DsmError(f"{target} exists and is not a dsm {kind}. Choose another output path.")
    if not force:
        raise DsmError(f"{target} exists. Pass --force to replace it.")
    strangers = {file.name for file in target.iterdir() if not file.name.startswith(".")}
    if strangers := strangers - {MANIFEST, *manifest["files"]}:
        raise DsmError(f"{target} holds {min(strangers)}, which dsm did not write. Move it first.")


@dataclass(frozen=True)
class Draft:
    """Where to write: `output` becomes the target, and `scratch` outlives an interrupted run."""

    output: Path
    scratch: Path


@contextmanager
def writing(target: PathName, kind: str, *, force: bool) -> Iterator[Draft]:
    """Write beside `target` and rename, so that what was there stays until the new one is whole."""
    from filelock import FileLock, Timeout

    check_replaceable(target, kind, force=force)
    target = Path(target).resolve()
    work = target.with_name(f".{target.name}.dsm-partial")
    draft, replaced = Draft(work / "output", work / "scratch"), work / "replaced"
    draft.scratch.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(work / "lock").acquire(timeout=0)
    except Timeout:
        raise DsmError(f"another run is writing {target}. Wait for it, or stop it.") from None
    with lock:
        if replaced.exists() and not target.exists():  # killed between the two renames below
            replaced.rename(target)
        for leftover in (draft.output, replaced):
            shutil.rmtree(leftover, ignore_errors=True)
        draft.output.mkdir()
        try:
            yield draft
            check_replaceable(target, kind, force=force)
        except BaseException:
            resumable = any(draft.scratch.iterdir())
            shutil.rmtree(draft.output if resumable else work, ignore_errors=True)
            raise
        if target.exists():
            target.rename(replaced)
        draft.output.rename(target)
        shutil.rmtree(work, ignore_errors=True)


def existing_file(path: PathName) -> Path:
    """The path of a file that is there to be read."""
    path = Path(path).expanduser()
    if not path.is_file():
        raise DsmError(f"{path} {'is not a file' if path.exists() else 'does not exist'}.")
    return path


@contextmanager
def writing_file(target: Path, *, force: bool) -> Iterator[Path]:
    """Write a single file beside `target`, under a name with the same ending, and rename it."""
    if target.is_dir():
        raise DsmError(f"{target} is a folder. Choose another output path.")
    if target.exists() and not force:
        raise DsmError(f"{target} exists. Pass --force to replace it.")
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid4().hex}.{target.name}")
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
