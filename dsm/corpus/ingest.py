"""Files to a corpus: cut them into pieces, read the pieces on every core, join the shards."""

import logging
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from dsm.catalogue import find_parser
from dsm.corpus.conllu import read_conllu
from dsm.corpus.corpus import Corpus
from dsm.corpus.parsing import Parser, describe_model
from dsm.corpus.schemes import scheme_of
from dsm.corpus.shard import Shard
from dsm.corpus.sources import Inputs, Piece, detect_format, input_files, opening, pieces
from dsm.corpus.text import is_hard_wrapped, read_tokens
from dsm.corpus.writer import CorpusWriter
from dsm.errors import DsmError, check_choice
from dsm.parallel import process_map, thread_map, worker_count
from dsm.progress import task
from dsm.storage import PathName, write_manifest, writing

log = logging.getLogger(__name__)

DOCUMENTS = ("file", "blank-line", "line")
# For each format, enough to hide the cost of a shard and little enough to keep every core busy.
PIECE_BYTES = {"text": 256 << 10, "tokens": 4 << 20, "conllu": 4 << 20}
# Below this, starting worker processes costs more than they save.
_WORTH_PROCESSES = 512 << 10


@dataclass(frozen=True)
class _Job:
    piece: Piece
    read: Callable[[Piece], Shard]


def ingest(
    inputs: Inputs,
    output: PathName,
    *,
    format: str | None = None,
    parser: str = "en_core_web_sm",
    documents: str = "file",
    wrapped: bool | None = None,
    encoding: str = "utf-8",
    checkpoints: PathName | None = None,
    workers: int | None = None,
    force: bool = False,
) -> Corpus:
    """Read files, folders or glob patterns, plain or compressed, into a corpus at `output`.

    format: "text" (raw, to be parsed), "tokens" (a sentence a line, split at white space) or
        "conllu". Text and CoNLL-U are recognised without it.
    parser: a spaCy model's name or folder, for raw text.
    documents: whether each "file" is a document, or a "blank-line" or every "line" starts one.
        CoNLL-U has its `# newdoc` comments instead.
    wrapped: whether the lines of raw text run on until a blank one. By default it is judged
        for each file.
    checkpoints: a folder for parsed shards that stays afterwards. By default they lie beside
        `output` until it is whole.

    If a run is stopped, the same call resumes it: text that was parsed is not parsed again.

    >>> corpus = dsm.ingest(dsm.fetch("sample"), "sample.corpus", documents="blank-line")
    >>> corpus.columns
    ('form', 'lemma', 'upos', 'xpos', 'feats', 'deprel')
    """
    files = input_files(inputs)
    format = check_choice("format", format or detect_format(files, encoding), PIECE_BYTES)
    check_choice("documents", documents, DOCUMENTS)
    workers = worker_count(workers)
    if format == "conllu" and documents != "file":
        raise DsmError("CoNLL-U marks its documents with '# newdoc'. Leave out --documents.")
    names, sizes = _source_names(files), [file.stat().st_size for file in files]

    with writing(output, "corpus", force=force) as draft, CorpusWriter(draft.output) as writer:
        if format == "text":
            model = find_parser(parser)
            parser_name, identity = describe_model(model)
            shards = Path(checkpoints or draft.scratch).absolute()
            shards.mkdir(parents=True, exist_ok=True)
            if any(shards.glob("*.npz")):
                log.info("Resuming: text that an earlier run parsed is not parsed again.")
            parse = Parser(model, identity, documents, shards)
            jobs = _text_jobs(files, encoding, parse, wrapped)
            spread = process_map if workers > 1 and sum(sizes) > _WORTH_PROCESSES else thread_map
            results = spread(_run, jobs, workers=workers if spread is process_map else 1)
        else:
            parser_name = None
            read = read_conllu if format == "conllu" else partial(read_tokens, documents=documents)
            cut = partial(pieces, size=PIECE_BYTES[format], at_blank_lines=format == "conllu")
            jobs = (_Job(piece, read) for file in files for piece in cut(file, encoding))
            results = thread_map(_run, jobs, workers=workers)

        with task("Parsing" if parser_name else "Reading", sum(sizes)) as advance:
            for opened, stored_bytes, shard in results:
                if opened:
                    writer.begin_file(names[opened])
                writer.add(shard)
                advance(stored_bytes)
        facts = writer.finish() | {
            "scheme": scheme_of(writer.relations),
            "parser": parser_name,
            "recipe": {"format": format, "documents": documents, "wrapped": wrapped},
            "sources": dict(zip(names.values(), sizes, strict=True)),
        }
        write_manifest(draft.output, "corpus", facts)
    return Corpus(output)


def _text_jobs(
    files: list[Path], encoding: str, parse: Parser, wrapped: bool | None
) -> Iterator[_Job]:
    judge, told = wrapped is None and parse.documents != "line", False
    for file in files:
        runs_on = is_hard_wrapped(opening(file, encoding)) if judge else bool(wrapped)
        if judge and runs_on and not told:
            log.info("%s is hard-wrapped, so its lines are joined (see --no-wrapped).", file.name)
            told = True
        for piece in pieces(file, encoding, PIECE_BYTES["text"], at_blank_lines=runs_on):
            yield _Job(piece, partial(parse, wrapped=runs_on))


def _run(job: _Job) -> tuple[Path | None, int, Shard]:
    """The file that the piece opens, if any, the progress that it makes, and its shard."""
    piece = job.piece
    return piece.file if piece.first_line == 1 else None, piece.stored_bytes, job.read(piece)


def _source_names(files: list[Path]) -> dict[Path, str]:
    """Paths from the folder that holds them all, so that a shared corpus shows no home folder."""
    root = os.path.commonpath([file.absolute().parent for file in files])
    return {file: file.absolute().relative_to(root).as_posix() for file in files}
