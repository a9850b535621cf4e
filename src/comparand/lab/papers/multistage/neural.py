"""Multi-Stage LSTM and Multi-Stage BERT: one encoder under a sentence classifier and a CRF for each element."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel

from comparand.lab.papers.experiment import Experiment, PaperRecipe, shuffled_batches
from comparand.lab.papers.multistage.crf import Chains
from comparand.lab.papers.multistage.elements import ROLES, TAGS, Elements, gold_elements, spans_of, tags_of
from comparand.lab.papers.multistage.pairing import PAIRING, Pairing, Stages
from comparand.lab.papers.storage import open_pretrained, read_module, write_module, write_pretrained
from comparand.lab.papers.vectors import Frozen, padded, pieces_of
from comparand.lab.training.hardware import pool_dropout
from comparand.lab.training.job import Job
from comparand.lab.training.loop import Schedule, fit
from comparand.lab.training.recipe import Amount, Flag, Rate, Size, from_table
from comparand.model.decoding import whole_words
from comparand.model.encoding import batches
from comparand.model.manifest import Manifest

_HEADS, _LSTM, _BATCH_TOKENS = "heads.safetensors", "lstm.safetensors", 1024
# The sentence loss has one term and the tagging loss one a token, so the former is scaled up.
_SENTENCE_WEIGHT = 4.0


@dataclass(frozen=True, kw_only=True)
class Recipe(PaperRecipe):
    model: str
    """BERT itself, or the model whose word vectors the LSTM reads."""
    width: Size = 256
    """The LSTM's hidden size in each direction."""
    epochs: Size = 25
    batch: Size = 16
    rate: Rate = 2e-5
    head_rate: Amount = 1e-3
    alike: Flag = False
    """Make each batch from sentences of like length."""


class Recurrent(nn.Module):
    """A bidirectional LSTM over frozen pretrained word vectors, called as a transformer is."""

    def __init__(self, words: nn.Embedding, width: int) -> None:
        super().__init__()
        self.words = words.requires_grad_(False)
        inputs = words.embedding_dim
        self.own = nn.ModuleDict({way: nn.LSTM(width, width, batch_first=True) for way in ("forwards", "backwards")})
        self.own["project"] = nn.Sequential(nn.LayerNorm(inputs), nn.Dropout(0.3), nn.Linear(inputs, width))

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> tuple[Tensor]:
        words = self.own["project"](self.words(input_ids))
        # Each sentence is reversed within its own length, so that padding never reaches a word.
        positions = torch.arange(words.shape[1], device=words.device)
        reverse = (attention_mask.sum(1, keepdim=True) - 1 - positions).clamp(min=0).unsqueeze(2).expand_as(words)
        behind = self.own["backwards"](words.gather(1, reverse))[0].gather(1, reverse)
        return (torch.cat([self.own["forwards"](words)[0], behind], 2),)


class Network(nn.Module):
    """Stage 1."""

    def __init__(self, pretrained: Any, tokenizer: Any, recipe: Recipe) -> None:
        super().__init__()
        lstm = recipe.system == "multistage-lstm"
        self.encoder: Any = Recurrent(pretrained.get_input_embeddings(), recipe.width) if lstm else pretrained
        self.tokenizer, self.width = tokenizer, 2 * recipe.width if lstm else pretrained.config.hidden_size
        self.dropout, self.chains = nn.Dropout(0.3 if lstm else 0.1), Chains(len(ROLES), len(TAGS))
        self.sentence, self.tags = nn.Linear(self.width, 1), nn.Linear(self.width, len(ROLES) * len(TAGS))

    def stored(self) -> dict[str, nn.Module]:
        """The modules that are stored apart from the pretrained model, by file name."""
        heads = nn.ModuleDict({"sentence": self.sentence, "tags": self.tags, "chains": self.chains})
        return {_HEADS: heads} | ({_LSTM: self.encoder.own} if isinstance(self.encoder, Recurrent) else {})

    def forward(self, rows: Sequence[list[int]]) -> tuple[Tensor, Tensor, Tensor]:
        """Each sentence's logit of being comparative, its tag scores, and its mask."""
        ids, mask = padded(rows, self.tags.weight.device)
        states = self.encoder(input_ids=ids, attention_mask=mask)[0]
        strongest = states.masked_fill(mask.unsqueeze(2) == 0, -1e4).amax(1)
        summary = strongest if isinstance(self.encoder, Recurrent) else states[:, 0]
        scores = self.tags(self.dropout(states)).unflatten(2, (len(ROLES), len(TAGS)))
        return self.sentence(self.dropout(summary))[:, 0].float(), scores.float(), mask

    @torch.no_grad()
    def tag(self, sentences: Sequence[str]) -> list[Elements | None]:
        encoded = pieces_of(self.tokenizer, sentences)
        found: dict[int, Elements] = {}
        for batch in batches([len(pieces.ids) for pieces in encoded], _BATCH_TOKENS):
            logits, scores, mask = self([encoded[index].ids for index in batch])
            for index, logit, tags in zip(batch, logits, self.chains.best(scores, mask), strict=True):
                offsets = encoded[index].offsets
                if logit > 0:
                    spans = (spans_of(offsets, [TAGS[tag] for tag in row]) for row in tags[: len(offsets)].T.tolist())
                    found[index] = tuple(sorted({whole_words(sentences[index], *at) for at in some}) for some in spans)
        return [found.get(index) for index in range(len(sentences))]


class Training:
    def __init__(self, experiment: Experiment, recipe: Recipe, network: Network) -> None:
        self.module, self._recipe, self._train, self._dev = network, recipe, experiment.train, experiment.dev
        self._pieces = pieces_of(network.tokenizer, [example.sentence_text for example in self._train])
        self._tags = [
            torch.tensor([[*map(TAGS.index, tags_of(pieces.offsets, spans))] for spans in gold_elements(example)]).T
            for pieces, example in zip(self._pieces, self._train, strict=True)
        ]

    def optimizer(self) -> torch.optim.Optimizer:
        encoder = [weight for weight in self.module.encoder.parameters() if weight.requires_grad]
        heads = {"params": self.module.stored()[_HEADS].parameters(), "lr": self._recipe.head_rate}
        return torch.optim.AdamW([{"params": encoder, "lr": self._recipe.rate}, heads], fused=True)

    def batches(self, epoch: int) -> list[list[int]]:
        random = Random(f"{self._recipe.seed} {epoch}")
        return shuffled_batches([len(tags) for tags in self._tags], self._recipe.batch, random, self._recipe.alike)

    def loss(self, batch: list[int]) -> Tensor:
        logits, scores, mask = self.module([self._pieces[index].ids for index in batch])
        comparative = logits.new_tensor([bool(self._train[index].quintuples) for index in batch])
        tags = pad_sequence([self._tags[index] for index in batch], batch_first=True).to(mask.device)
        # Elements are only tagged in comparative sentences, so only those train the CRFs.
        some = comparative > 0
        tagging = self.module.chains.loss(scores[some], tags[some], mask[some]) / len(batch)
        return tagging + _SENTENCE_WEIGHT * binary_cross_entropy_with_logits(logits, comparative)

    def dev_scores(self) -> dict[str, float]:
        """Stage 1's scores. Stages 2 and 3 are fitted afterwards, to the best epoch."""
        agreed = right = total = 0
        for example, found in zip(self._dev, self.module.tag([each.sentence_text for each in self._dev]), strict=True):
            agreed += bool(found) == bool(example.quintuples)
            for gold, spans in zip(gold_elements(example), found or [[]] * len(ROLES), strict=True):
                right, total = right + len({*gold} & {*spans}), total + len(gold) + len(spans)
        accuracy, f1 = round(100 * agreed / len(self._dev), 2), round(200 * right / max(total, 1), 2)
        return {"score": round((accuracy + f1) / 2, 2), "sentence accuracy": accuracy, "element F1": f1}


def train(job: Job) -> Manifest:
    recipe = from_table(Recipe, job.recipe)
    experiment = Experiment.of(job, recipe, "extract")
    only_words = {"num_hidden_layers": 0} if recipe.system == "multistage-lstm" else {}
    torch.manual_seed(recipe.seed)
    pretrained, tokenizer = open_pretrained(AutoModel, experiment.located(recipe.model), **only_words)
    network = Network(pretrained, tokenizer, recipe).to(job.device)
    pool_dropout(network)
    schedule = Schedule(recipe.epochs, recipe.seed, checkpoint_seconds=300, bfloat16=not only_words)
    history = fit(Training(experiment, recipe, network), schedule, experiment.begin(), job.on_step)
    stages = _stages(network)
    stages.pairing.fit(experiment.train, network, stages.encoder)
    own = [write_module(job.out / name, part) for name, part in {**network.stored(), PAIRING: stages.pairing}.items()]
    files = [*own, *write_pretrained(job.out, pretrained, tokenizer)]
    return experiment.finished(files, history, dev=experiment.extractor_scores(stages))


def load(folder: Path, manifest: Manifest, device: torch.device) -> Stages:
    network = Network(*open_pretrained(AutoModel, folder), from_table(Recipe, manifest.recipe))
    stages = _stages(network.to(device).eval())
    for name, part in {**network.stored(), PAIRING: stages.pairing}.items():
        read_module(folder / name, part)
    return stages


def _stages(network: Network) -> Stages:
    return Stages(network, Frozen(network.encoder, network.tokenizer), Pairing(network.width))
