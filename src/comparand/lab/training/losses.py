"""The loss of our network on a batch of instances."""

from collections.abc import Collection, Sequence

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, normalize, pad

from comparand.lab.training.network import IMPOSSIBLE, Network
from comparand.lab.training.targets import Instance, TokenSpan
from comparand.model.encoding import padded
from comparand.model.outputs import (
    COUNTERPARTS,
    EXPLICIT_COLUMN,
    PREFERENCES,
    SWITCH_COLUMNS,
    SWITCHES,
    TOPIC_SCALE,
    WINNER_COLUMNS,
    WINNERS,
    NameUse,
)

# The span losses are several times larger than the others, and would drown them.
_WEIGHTS = {"elements": 0.5, "names": 0.3, "winner": 2.0, "switch": 0.7, "explicit": 0.3, "reasons": 0.2, "topics": 0.4}
_SMOOTHING = 0.04
# Few distinct shapes let the CPU's matrix kernels be reused.
PADDING = 4


def total_loss(network: Network, batch: Sequence[Instance]) -> Tensor:
    """The sum over the batch, so that every instance weighs the same whatever the length of its batch."""
    device = network.encoder.roles.weight.device
    arrays = padded([instance.tokens for instance in batch], PADDING)
    inputs = {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}
    tokens, sentence, opinions, names, verdicts, states, words = network.encoder(**inputs)
    judged: Tensor = verdicts.new_zeros(())
    if network.judge:
        outputs = network.judge(states, words, verdicts, inputs["roles"], inputs["mask"])
        decided, _, reasons, vectors, topics, explicit = (each.float() for each in outputs)
        # Sentence questions train both heads, since `prefer` runs without the judge's.
        on_review = torch.tensor([bool(each.verdicts and each.tokens.offsets) for each in batch], device=device)
        plain = torch.where(on_review[:, None, None], decided, verdicts)
        with torch.autocast(device.type, enabled=False):
            judged = (
                (_verdicts(batch, decided) - _verdicts(batch, plain)) / 2
                + _WEIGHTS["explicit"] * _binary(explicit, [each.explicit for each in batch])
                + _WEIGHTS["reasons"] * _reasons(batch, reasons)
                + _WEIGHTS["topics"] * _topics(batch, vectors, topics)
            )
        verdicts = plain
    with torch.autocast(device.type, enabled=False):
        labelled = [row for row, each in enumerate(batch) if each.opinions is not None]
        return (
            _binary(sentence[:, 0], [each.comparative for each in batch])
            + _binary(sentence[:, 1], [each.counterpart for each in batch])
            + span_loss(opinions[labelled], [batch[row].opinions or () for row in labelled])
            + _elements(network, batch, tokens, inputs["mask"])
            + _WEIGHTS["names"] * _names(batch, names)
            + _verdicts(batch, verdicts)
            + judged
        )


def _binary(logits: Tensor, targets: Sequence[bool | None]) -> Tensor:
    known = [index for index, target in enumerate(targets) if target is not None]
    wanted = logits.new_tensor([targets[index] for index in known])
    return binary_cross_entropy_with_logits(logits[known], wanted, reduction="sum")


def _classes(logits: Tensor, targets: Sequence[int], smoothing: float = 0.0) -> Tensor:
    """Cross-entropy; a target of -1 is unknown."""
    wanted = torch.tensor(targets, dtype=torch.long, device=logits.device)
    return cross_entropy(logits, wanted, ignore_index=-1, reduction="sum", label_smoothing=smoothing)


def span_loss(scores: Tensor, gold: Sequence[Collection[TokenSpan]]) -> Tensor:
    """A multi-label log-sum-exp loss: it lifts the right spans above zero and the many wrong ones below."""
    right = torch.zeros_like(scores, dtype=torch.bool)
    for row, spans in enumerate(gold):
        for first, last in spans:
            right[row, first, last] = True
    sides = torch.stack([torch.where(right, -scores, IMPOSSIBLE), torch.where(right, IMPOSSIBLE, scores)])
    return pad(sides.flatten(2), (0, 1)).logsumexp(-1).sum()


def _elements(network: Network, batch: Sequence[Instance], tokens: Tensor, mask: Tensor) -> Tensor:
    found = [(row, *item) for row, each in enumerate(batch) for item in (each.opinions or {}).items()]
    if not found:
        return tokens.new_zeros(())
    rows, spans, opinions = (list(column) for column in zip(*found, strict=True))
    elements, preference, gaps = network.elements(tokens[rows], mask[rows], mask.new_tensor(spans))
    inner = [(index, at) for index, (first, last) in enumerate(spans) for at in range(first + 1, last)]
    inner_scores = gaps[[index for index, _ in inner], [at for _, at in inner]]
    return (
        _WEIGHTS["elements"] * span_loss(elements.flatten(0, 1), [gold for each in opinions for gold in each.elements])
        + _classes(preference, [PREFERENCES.index(each.preference) for each in opinions], _SMOOTHING)
        + _binary(inner_scores, [at in opinions[index].gap for index, at in inner])
    )


def _names(batch: Sequence[Instance], scores: Tensor) -> Tensor:
    length = scores.shape[1]
    uses = [-1] * (len(batch) * length)
    starts: list[bool | None] = [None] * len(uses)
    for row, each in enumerate(batch):
        if each.names is not None:
            uses[row * length : row * length + len(each.tokens.ids)] = [NameUse.NO_NAME] * len(each.tokens.ids)
        for (first, last), use in each.names or ():
            for at in range(first, last + 1):
                uses[row * length + at], starts[row * length + at] = use, at == first
    scores = scores.flatten(0, 1)
    return _classes(scores[:, :-1], uses) + _binary(scores[:, -1], starts)


def _verdicts(batch: Sequence[Instance], scores: Tensor) -> Tensor:
    winners, switches, explicit = [], [], []
    for each in batch:
        for verdict in map(each.verdicts.get, COUNTERPARTS):
            compared = verdict if verdict and verdict.preferred else None
            winners.append(WINNERS.index(verdict.preferred) if verdict else -1)
            switches.append(SWITCHES.index(compared.switch) if compared and each.switches else -1)
            explicit.append(compared.explicit if compared else None)
    scores = scores.flatten(0, 1)
    return (
        _WEIGHTS["winner"] * _classes(scores[:, WINNER_COLUMNS], winners, _SMOOTHING)
        + _WEIGHTS["switch"] * _classes(scores[:, SWITCH_COLUMNS], switches)
        + _WEIGHTS["explicit"] * _binary(scores[:, EXPLICIT_COLUMN], explicit)
    )


def _reasons(batch: Sequence[Instance], scores: Tensor) -> Tensor:
    """Each counterpart has two columns: whether a token is in one of its reasons, and whether it begins one."""
    wanted, weights = torch.zeros(scores.shape), torch.zeros(scores.shape)
    for row, each in enumerate(batch):
        for against, reasons in each.reasons.items():
            inside = 2 * COUNTERPARTS.index(against)
            weights[row, 1 : len(each.tokens.ids) - 1, inside] = 1
            for (first, last), _ in reasons:
                wanted[row, first : last + 1, inside] = wanted[row, first, inside + 1] = 1
                # A reason weighs about the same whatever its length.
                weights[row, first : last + 1, inside] = 1 + 2 / (last - first + 1)
                weights[row, first : last + 1, inside + 1] = 0.3
    return binary_cross_entropy_with_logits(scores, wanted.to(scores), weights.to(scores), reduction="sum")


def _topics(batch: Sequence[Instance], vectors: Tensor, topics: Tensor) -> Tensor:
    found = {(row, *reason) for row, each in enumerate(batch) for some in each.reasons.values() for reason in some}
    if not found:
        return vectors.new_zeros(())
    spans = sorted(found)
    pooled = torch.stack([vectors[row, first : last + 1].mean(0) for row, (first, last), _ in spans])
    return _classes(TOPIC_SCALE * normalize(pooled) @ topics.T, [topic for _, _, topic in spans])
