"""The published corpora: who labelled each, and its files at a pinned commit."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from comparand.corpora.chekalina import read_chekalina
from comparand.corpora.compsent import read_compsent
from comparand.corpora.coqe import read_coqe
from comparand.corpora.examples import Example
from comparand.corpora.pixie import read_pixie
from comparand.errors import InputError


@dataclass(frozen=True, slots=True)
class File:
    """One split, by its path in the corpus's repository."""

    path: str
    sha256: str

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name


@dataclass(frozen=True, slots=True, kw_only=True)
class Corpus:
    """`source` is OWNER/REPOSITORY/COMMIT on GitHub. `read` takes a file and the domain to give its examples."""

    folder: str
    content: str
    credit: str
    source: str
    read: Callable[[Path, str], list[Example]]
    files: Mapping[str, File]

    @property
    def name(self) -> str:
        return self.folder.lower()

    def file(self, split: str) -> File:
        if split not in self.files:
            raise InputError(f"{self.name} has no {split} split. It has: {', '.join(self.files)}.")
        return self.files[split]


_COQE = "NUSTM/COQE/e302903627471f275cf4f83962b8b5727d22546b"
_PUBLISHED = (
    Corpus(
        folder="Camera-COQE",
        content="English quintuples, camera reviews",
        credit="Liu, Xia and Yu (2021), on Kessler and Kuhn (2014)",
        source=_COQE,
        read=read_coqe,
        files={
            "train": File(
                "data/Camera-COQE/train.txt", "bf05470cc3b63d3b10465559e46cb898e01096a6b49392b23b1bcf70695a5dd1"
            ),
            "dev": File("data/Camera-COQE/dev.txt", "cb331e17caaae56dd3d3efa792dacb588b751bb66c6ab989e119abacbd65fff3"),
            "test": File(
                "data/Camera-COQE/test.txt", "2b6f17a75f847105ed01479d214c821e0f4ccf574e3b1fe9a50e7341175e62d8"
            ),
        },
    ),
    Corpus(
        folder="Car-COQE",
        content="Chinese quintuples, car reviews",
        credit="Liu, Xia and Yu (2021), on COAE 2012/2013",
        source=_COQE,
        read=read_coqe,
        files={
            "train": File(
                "data/Car-COQE/train.txt", "367b215f6a7f4ce7f84951493004f43d7782667dbb5a610a8f871f2e5d75bfa2"
            ),
            "dev": File("data/Car-COQE/dev.txt", "8b0ea0bb069bd284c2b1d1012aa3d303e3859e61f3cd55dd006b50f65669b0a1"),
            "test": File("data/Car-COQE/test.txt", "a986acd1a9200bfa25b4037d4e35547955570cfbf3bdcf8a3434ee2e450eaa07"),
        },
    ),
    Corpus(
        folder="Ele-COQE",
        content="Chinese quintuples, electronics reviews",
        credit="Liu, Xia and Yu (2021), on COAE 2012/2013",
        source=_COQE,
        read=read_coqe,
        files={
            "train": File(
                "data/Ele-COQE/train.txt", "511539a5c892cd9665fb242477a455c84857431a3cb1c7a6b5ee3be08bb0deb1"
            ),
            "dev": File("data/Ele-COQE/dev.txt", "c8f6c7bf729c15b49cbfe540567342db4ca1fd7d853938282f17fbc8d3941f36"),
            "test": File("data/Ele-COQE/test.txt", "197e3b07a0bd712d2360afca45dd18862ab27b0e6bbdae57015c5122bbfce00e"),
        },
    ),
    Corpus(
        folder="pixie",
        content="English verdicts, app reviews",
        credit="Haque, Garg, Guo and Singh (2022) and their annotators",
        source="ahaque2/Pixie/43ddcd59cb4e3622b4b33003975f1c9152fcf3e1",
        read=read_pixie,
        files={
            "train": File("data/train.csv", "be7b4d1dfb6e6d55834daa890bf48f80091c13010059d037ef0b5d805d590f32"),
            "dev": File("data/val.csv", "53bf44daa8c987300f2831cbeefbfcdc29624f3c8eb53ac94aff526192edb82e"),
            "test": File("data/test.csv", "4233503bc66e066f7f1e1bccc44458d8ab376c53b86502e06c4755f36b9ae8e7"),
        },
    ),
    Corpus(
        folder="compsent19",
        content="English verdicts, web sentences",
        credit="crowd workers for Panchenko et al. (2019)",
        source="uhh-lt/comparative/642c332200fba544b8eb889358e4cc5cb908b65e",
        read=read_compsent,
        files={
            "train": File(
                "Classification/all_data_files/experiments/data.csv",
                "2343b37d5f8e117e8c4eb8671d3bc5e9310304f47f3c660bfb55ff06150de65c",
            ),
            "test": File(
                "Classification/all_data_files/held-out/held-out-data.csv",
                "c78a873604e9b5c9687b1ef5131a2ae2dc71b0e4d780929e77cd5ce37405c319",
            ),
        },
    ),
    Corpus(
        folder="chekalina",
        content="English tagged spans, web sentences",
        credit="annotators for Chekalina et al. (2021)",
        source="uhh-lt/compuge/f2a4df8c9cdfb173fb086ed9526fb7b3e8dfdfa9",
        read=read_chekalina,
        files={
            "train": File(
                "CompUGE-Research/Raw Datasets/Chekalina-OAI/train.tsv",
                "fe6d7818cefb6e44640dd3558ef79d18d400924b419d9ccd8a19143e1525aa0f",
            ),
            "dev": File(
                "CompUGE-Research/Raw Datasets/Chekalina-OAI/dev.tsv",
                "22d4c3305f38039132daa0a55f68c575da080db08eb2e424d44fb9b0c7969eb8",
            ),
            "test": File(
                "CompUGE-Research/Raw Datasets/Chekalina-OAI/test.tsv",
                "fa38df4176ab2bbf8598172b6a7c646955878dadc676b4a2a51d0aad279b79c0",
            ),
        },
    ),
)
CORPORA = {corpus.name: corpus for corpus in _PUBLISHED}


def corpus_named(name: str) -> Corpus:
    if name.lower() not in CORPORA:
        raise InputError(f"No corpus is named {name}. Choose among: {', '.join(CORPORA)}.")
    return CORPORA[name.lower()]
