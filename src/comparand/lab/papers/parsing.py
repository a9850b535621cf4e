"""The spaCy pipeline that gives parts of speech and dependencies, and its copy in a model folder."""

import shutil
from pathlib import Path

import spacy
from spacy.language import Language

from comparand.errors import InputError

PARSER = "parser"
_PIPELINES = {"en": "en_core_web_sm", "zh": "zh_core_web_sm"}


def open_parser(name: str | Path, language: str) -> Language:
    """An installed pipeline or a folder. With no name, the small pipeline of the language."""
    name = name or _PIPELINES[language]
    try:
        parser = spacy.load(name, exclude=["ner", "lemmatizer", "senter"])
    except OSError as error:
        raise InputError(f"Cannot load the spaCy pipeline {name}. Run: python -m spacy download {name}") from error
    if missing := {"tagger", "parser"} - set(parser.pipe_names):
        raise InputError(f"The spaCy pipeline {name} has no {min(missing)}. Use {_PIPELINES[language]}.")
    return parser


def write_parser(folder: Path, parser: Language) -> list[str]:
    shutil.rmtree(folder / PARSER, ignore_errors=True)
    parser.to_disk(folder / PARSER)
    return [path.relative_to(folder).as_posix() for path in (folder / PARSER).rglob("*") if path.is_file()]
