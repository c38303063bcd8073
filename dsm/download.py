"""Getting an archive, from its makers or from conda-forge, and unpacking some of its folders."""

import logging
import tarfile
import zipfile
import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from types import SimpleNamespace

from dsm.errors import DsmError
from dsm.parallel import worker_count
from dsm.progress import task

logger = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Source:
    """A `folder` in an archive, which is at a `url` or is a conda-forge `package`."""

    name: str
    folder: str
    url: str = ""
    sha256: str | None = None
    package: str = ""

    @property
    def archive(self) -> str:
        """The same for all sources that one download serves."""
        return self.url or self.package


def download(source: Source, folders: Sequence[str], into: Path) -> None:
    """Download and verify a source's archive, and unpack the given folders of it."""
    import pooch
    import requests

    url, sha256, size = (source.url, source.sha256, None) if source.url else _locate(source.package)
    archive = into / PurePosixPath(url).name
    logger.info("downloading %s from %s", archive.name, source.name)
    downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS, chunk_size=2**18)
    with archive.open("wb") as file, task(f"Downloading {archive.name}", size) as advance:
        metered = SimpleNamespace(write=lambda chunk: advance(file.write(chunk)), flush=file.flush)
        try:
            downloader(url, metered, None)
        except requests.HTTPError as error:
            raise DsmError(str(error)) from error
        except requests.RequestException as error:
            raise DsmError(f"the connection to {url} failed ({type(error).__name__})") from error
    if sha256 and pooch.file_hash(str(archive)) != sha256:
        raise DsmError(f"{archive.name} does not have the checksum that it should")
    unpack(archive, folders, into)


def unpack(archive: Path, folders: Sequence[str], into: Path) -> None:
    """Unpack at least the given folders of a zip, tar or conda archive."""
    try:
        if archive.suffix == ".conda":
            from rattler.package_streaming import extract

            extract(archive, into)
        elif archive.suffix == ".zip":
            with zipfile.ZipFile(archive) as packed:
                packed.extractall(into)
        else:
            _unpack_tar(archive, folders, into)
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise DsmError(f"{archive} is damaged ({error})") from error


def _unpack_tar(archive: Path, folders: Sequence[str], into: Path) -> None:
    """Pass over the other members: all of NLTK's data would take gigabytes of disk."""
    import indexed_bzip2

    prefixes = tuple(f"{folder}/" for folder in folders)
    with ExitStack() as stack:
        advance = stack.enter_context(task(f"Unpacking {archive.name}"))
        # The standard library's bzip2 uses one core, and takes minutes over NLTK's data.
        if archive.suffix == ".bz2":
            stream = stack.enter_context(indexed_bzip2.open(str(archive), worker_count()))
            tar = stack.enter_context(tarfile.open(fileobj=stream, mode="r:"))
        else:
            tar = stack.enter_context(tarfile.open(archive))
        for member in tar:
            if member.name.startswith(prefixes):
                tar.extract(member, into, filter="data")
                advance(1)


def _locate(package: str) -> tuple[str, str | None, int | None]:
    """The address, checksum and size of the latest build of a conda-forge package."""
    import asyncio

    from rattler import Client, Gateway
    from rattler.exceptions import GatewayError

    gateway = Gateway(client=Client(timeout=_TIMEOUT_SECONDS))
    query = gateway.query(["conda-forge"], ["noarch"], [package], recursive=False)
    try:
        # A notebook already runs an event loop in this thread, and a thread can have only one.
        with ThreadPoolExecutor(1) as thread:
            records = thread.submit(asyncio.run, query).result()[0]
    except GatewayError as error:
        raise DsmError(f"its list of packages cannot be read ({error})") from error
    if not records:
        raise DsmError(f"it has no package {package}")
    record = max(records, key=lambda record: record.build_number)
    return record.url, record.sha256.hex() if record.sha256 else None, record.size
