"""Our network as a system that the training loop can train."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any

import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer
from torch import Tensor

from comparand.corpora.examples import Example
from comparand.errors import InputError
from comparand.lab.training.augmentation import Augmenter
from comparand.lab.training.derivation import clauses, from_quintuples, joined
from comparand.lab.training.hardware import mixed_precision
from comparand.lab.training.losses import PADDING, total_loss
from comparand.lab.training.network import Elements, Encoder, JudgeHeads, Network
from comparand.lab.training.recipe import Recipe
from comparand.lab.training.reviews import ReviewLessons, Topics
from comparand.lab.training.sources import Split, as_found, as_published
from comparand.lab.training.targets import Instance, questions_of, sentence_instance
from comparand.lab.training.tuning import dev_reviews, tune
from comparand.model.decoding import Floats
from comparand.model.encoding import MOST_TOKENS, batches, encode_questions, encode_sentences
from comparand.model.model import Model
from comparand.model.outputs import Thresholds

_TYPICAL_BATCH = 24


@dataclass(frozen=True)
class TorchGraph:
    module: Encoder | Elements | JudgeHeads
    bfloat16: bool = False

    @torch.no_grad()
    def __call__(self, inputs: Mapping[str, NDArray[Any]]) -> dict[str, Floats]:
        device = next(self.module.parameters()).device
        with mixed_precision(device, self.bfloat16):
            outputs = self.module(**{name: torch.from_numpy(array).to(device) for name, array in inputs.items()})
        return {name: each.float().cpu().numpy() for name, each in zip(self.module.OUTPUTS, outputs, strict=True)}


def torch_model(network: Network, tokenizer: Tokenizer, thresholds: Thresholds, bfloat16: bool = False) -> Model:
    encoder, judge = TorchGraph(network.encoder, bfloat16), network.judge and TorchGraph(network.judge)
    return Model(tokenizer, encoder, TorchGraph(network.elements), thresholds, judge=judge)


class System:
    def __init__(
        self, recipe: Recipe, network: Network, tokenizer: Tokenizer, splits: Sequence[Split], topics: Topics
    ) -> None:
        self.module, self._recipe, self._tokenizer, self._splits = network, recipe, tokenizer, splits
        self._augmenters = [Augmenter(split.train, recipe.augmentation) for split in splits]
        self._reviews = ReviewLessons([each for split in splits for each in split.train if each.whole], topics)

    def optimizer(self) -> torch.optim.Optimizer:
        # Words that training never shows must stay comparable with those that it does.
        self.module.encoder.transformer.get_input_embeddings().requires_grad_(False)
        if frozen := self._recipe.frozen_layers:
            encoder = self.module.encoder
            for part in (encoder.roles, encoder.transformer.embeddings, encoder.transformer.encoder.layer[:frozen]):
                part.requires_grad_(False)
        trained = [(name, value) for name, value in self.module.named_parameters() if value.requires_grad]
        groups = [
            {"params": [value for name, value in trained if (".transformer." in name) == pretrained], "lr": rate}
            for pretrained, rate in ((True, self._recipe.rate), (False, self._recipe.head_rate))
        ]
        return torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)

    def batches(self, epoch: int) -> list[list[Instance]]:
        random = Random(f"{self._recipe.seed} {epoch}")
        sentences, questions, reviews = [], [], []
        for split, augmenter in zip(self._splits, self._augmenters, strict=True):
            for example in _drawn(split, random):
                if example.whole:
                    reviews.append(augmenter.retyped(example, random))
                    continue
                if example.quintuples is not None or example.complete:
                    sentences.append(augmenter.retyped(augmenter.swapped(example, random), random))
                if example.rivals is not None:
                    masked = random.choice([as_published, as_found])(example)
                    asked = questions_of(augmenter.retyped(masked, random))
                    questions += [(*augmenter.reframed(*each, random), example.complete) for each in asked]
                if split.source.derived and random.random() < split.source.derived:
                    questions += [(*each, False) for each in from_quintuples(example, random)]
        pools = clauses([each[:2] for each in questions]) if self._recipe.joined else {}
        for script, pool in pools.items():
            for _ in range(self._recipe.joined * len(pool) // sum(map(len, pools.values()))):
                questions += [(*each, False) for each in joined(pool, script, random)]
        tokens = encode_sentences(self._tokenizer, [example.sentence_text for example in sentences])
        instances = [sentence_instance(*each) for each in zip(sentences, tokens, strict=True)]
        tokens = encode_questions(self._tokenizer, [question for question, _, _ in questions])
        for (_, verdicts, complete), each in zip(questions, tokens, strict=True):
            instances.append(Instance(each, verdicts=verdicts, switches=complete))
        instances += self._reviews.instances(self._tokenizer, reviews, self._recipe.augmentation, random)
        instances = [each for each in instances if len(each.tokens.ids) <= MOST_TOKENS + 2]
        if not instances:
            raise InputError("The training data has no sentence labelled with quintuples or verdicts.")
        random.shuffle(instances)
        lengths = [-(-len(each.tokens.ids) // PADDING) * PADDING for each in instances]
        grouped = [[instances[index] for index in batch] for batch in batches(lengths, self._recipe.batch_tokens)]
        random.shuffle(grouped)
        return grouped

    def loss(self, batch: Sequence[Instance]) -> Tensor:
        return total_loss(self.module, batch) / _TYPICAL_BATCH

    def dev_scores(self) -> dict[str, float]:
        model = torch_model(self.module, self._tokenizer, Thresholds(), bfloat16=True)
        model = replace(model, topics=self._reviews.topics.given_out)
        return tune(model, self._splits, dev_reviews(model, self._splits))[1]


def _drawn(split: Split, random: Random) -> Iterator[Example]:
    for example in split.train:
        informative = example.comparative or example.rivals or example.verdicts
        times = split.source.repeat * (1 if informative else split.source.negatives)
        yield from [example] * int(times + random.random())
