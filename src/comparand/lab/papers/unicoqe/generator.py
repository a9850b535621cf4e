"""A T5 or mT5 that writes quintuples: greedy decoding, and the loss of a target."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from comparand.lab.papers.unicoqe.alignment import Aligner
from comparand.lab.papers.unicoqe.template import Written, parse
from comparand.lab.papers.vectors import padded, pieces_of
from comparand.lab.training.hardware import mixed_precision
from comparand.model.encoding import batches
from comparand.records import Quintuple

_MOST_READ, _BATCH_TOKENS = 512, 4096


@dataclass(frozen=True)
class Generator:
    network: Any
    tokenizer: Any
    most_tokens: int
    """The most tokens that an output may have."""

    def extract(self, sentences: Sequence[str]) -> list[list[Quintuple]]:
        """`confidence` is the probability of the whole output."""
        return [
            Aligner(sentence).quintuples(tuples, probability)
            for sentence, (tuples, probability) in zip(sentences, self.predict(sentences), strict=True)
        ]

    def predict(self, sentences: Sequence[str], limit: int | None = None) -> list[tuple[list[Written], float]]:
        """The predicting step (Eq. 2 to 5): each sentence's tuples in the model's own order, and their probability."""
        encoded = self.encode(sentences)
        outputs: dict[int, tuple[list[int], float]] = {}
        with torch.no_grad(), mixed_precision(self.network.device):
            for batch in batches([len(ids) for ids in encoded], _BATCH_TOKENS):
                decoded = self._greedy([encoded[index] for index in batch], limit or self.most_tokens)
                outputs.update(zip(batch, decoded, strict=True))
        # Autocast caches weights cast under no_grad, which would give the next training step no gradient.
        torch.clear_autocast_cache()
        return [
            (parse(self._text(outputs[index][0]), Aligner(sentence).occurs), outputs[index][1])
            if sentence.strip()
            else ([], 1.0)
            for index, sentence in enumerate(sentences)
        ]

    def encode(self, texts: Sequence[str], limit: int = _MOST_READ) -> list[list[int]]:
        return [pieces.ids for pieces in pieces_of(self.tokenizer, texts, limit)]

    def summed_loss(self, sources: Sequence[list[int]], targets: Sequence[list[int]]) -> Tensor:
        """The cross-entropy of all the targets' tokens."""
        (ids, mask), (wanted, real) = (padded(rows, self.network.device) for rows in (sources, targets))
        logits = self.network(ids, mask, decoder_input_ids=self.network._shift_right(wanted), use_cache=False).logits
        return cross_entropy(logits.flatten(0, 1), wanted.masked_fill(real == 0, -100).flatten(), reduction="sum")

    def _text(self, ids: list[int]) -> str:
        return str(self.tokenizer.decode(ids, skip_special_tokens=True, clean_up_tokenization_spaces=False))

    def _greedy(self, sources: Sequence[list[int]], limit: int) -> list[tuple[list[int], float]]:
        """Unlike `generate`, this drops each finished row: most outputs are a tenth as long as a batch's longest."""
        ids, mask = padded(sources, self.network.device)
        states = self.network.get_encoder()(ids, mask).last_hidden_state
        rows = torch.arange(len(ids), device=ids.device)
        tokens = torch.full_like(rows, self.network.config.decoder_start_token_id)
        outputs = torch.full((len(ids), limit), self.tokenizer.pad_token_id, device=ids.device)
        chances, cache = torch.ones(len(ids), device=ids.device), None
        for step in range(limit):
            answer = self.network(
                attention_mask=mask, encoder_outputs=(states,), decoder_input_ids=tokens[:, None], cache=cache
            )
            chance, tokens = answer.logits[:, -1].float().softmax(-1).max(-1)
            outputs[rows, step], cache = tokens, answer.cache
            chances[rows] *= chance
            going = (tokens != self.tokenizer.eos_token_id).nonzero()[:, 0]
            if not len(going):
                break
            if len(going) < len(rows):
                rows, tokens, states, mask = (tensor[going] for tensor in (rows, tokens, states, mask))
                cache.batch_select_indices(going)
        return list(zip(outputs.tolist(), chances.tolist(), strict=True))
