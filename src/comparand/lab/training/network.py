"""Our network: one encoder under the quintuple, name and verdict heads."""

from typing import Any

import torch
from torch import Tensor, nn

from comparand.model.encoding import Role
from comparand.model.outputs import COUNTERPARTS, PREFERENCES, VERDICT_WIDTH, NameUse

WIDTH = 256
IMPOSSIBLE = -1e4
_PAIR_WIDTH, _FARTHEST = 64, 24
_REASON_WIDTH, _VECTOR_WIDTH = 128, 48


def _two_layers(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, WIDTH), nn.GELU(), nn.Linear(WIDTH, outputs))


def _mean(states: Tensor, chosen: Tensor) -> Tensor:
    weights = chosen.unsqueeze(-1).to(states.dtype)
    return (states * weights).sum(1) / weights.sum(1).clamp(min=1)


def _at(states: Tensor, positions: Tensor) -> Tensor:
    return states.gather(1, positions.unsqueeze(-1).expand(-1, -1, states.shape[-1]))


class SpanScorer(nn.Module):
    """For each of several kinds of span, a score for every start and end. (0, 0) stands for "there is none"."""

    def __init__(self, width: int, kinds: int) -> None:
        super().__init__()
        self.kinds = kinds
        self.project = nn.Linear(width, kinds * 2 * (_PAIR_WIDTH + 1))
        self.lengths = nn.Embedding(_FARTHEST + 1, kinds)
        with torch.no_grad():
            self.lengths.weight.copy_(-1 - torch.arange(_FARTHEST + 1.0).sqrt().unsqueeze(1))

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        rows, length = mask.shape
        projected = self.project(states).view(rows, length, self.kinds, -1).transpose(1, 2)
        starts, ends = projected[..., : _PAIR_WIDTH + 1], projected[..., _PAIR_WIDTH + 1 :].transpose(2, 3)
        scores = starts[..., 1:] @ ends[:, :, 1:] / _PAIR_WIDTH**0.5 + starts[..., :1] + ends[:, :, :1]
        positions = torch.arange(length, device=mask.device)
        reach = positions.unsqueeze(0) - positions.unsqueeze(1)
        scores = scores + self.lengths(reach.clamp(0, _FARTHEST)).permute(2, 0, 1)
        words = (positions > 0) & (positions < mask.sum(1, keepdim=True) - 1)
        possible = (words.unsqueeze(2) & words.unsqueeze(1) & (reach >= 0)) | (positions + positions.unsqueeze(1) == 0)
        return torch.where(possible.unsqueeze(1), scores, IMPOSSIBLE)


class Heads(nn.Module):
    """Every head that needs no opinion chosen."""

    OUTPUTS = ("tokens", "sentence", "opinions", "names", "verdicts")

    def __init__(self, width: int) -> None:
        super().__init__()
        self.normalise = nn.LayerNorm(width)
        self.dropout = nn.Dropout(0.1)
        self.tokens = nn.Sequential(nn.Linear(width, WIDTH), nn.GELU())
        self.opinions = SpanScorer(WIDTH, 1)
        self.names = nn.Linear(WIDTH, len(NameUse) + 1)
        self.sentence = _two_layers(width + WIDTH, 2)
        self.verdicts = _two_layers(3 * width, len(COUNTERPARTS) * VERDICT_WIDTH)

    def forward(self, states: Tensor, roles: Tensor, mask: Tensor) -> tuple[Tensor, ...]:
        states = self.dropout(self.normalise(states))
        tokens = self.tokens(states)
        strongest = torch.where(mask.unsqueeze(-1) > 0, tokens, IMPOSSIBLE).amax(1)
        asked, inside = roles == int(Role.ASKED), (roles < len(Role)) & (mask > 0)
        pooled = torch.cat([states[:, 0], _mean(states, asked), _mean(states, inside)], -1)
        return (
            tokens,
            self.sentence(torch.cat([states[:, 0], strongest], -1)),
            self.opinions(tokens, mask)[:, 0],
            self.names(tokens),
            self.verdicts(pooled).view(-1, len(COUNTERPARTS), VERDICT_WIDTH),
        )


class Encoder(nn.Module):
    """The pretrained transformer, told each token's role, under the heads."""

    OUTPUTS = (*Heads.OUTPUTS, "states", "words")

    def __init__(self, transformer: Any) -> None:
        super().__init__()
        self.transformer = transformer
        self.roles = nn.Embedding(2 * len(Role), transformer.config.hidden_size)
        with torch.no_grad():
            # Masked names start out distinct from words; everything else starts as the transformer knows it.
            named = torch.arange(2 * len(Role)) % len(Role) >= Role.CURRENT
            self.roles.weight.mul_(torch.where(named, 0.03, 0.003).unsqueeze(1))
        self.heads = Heads(transformer.config.hidden_size)

    def forward(self, ids: Tensor, roles: Tensor, mask: Tensor) -> tuple[Tensor, ...]:
        words = self.transformer.get_input_embeddings()(ids)
        states = self.transformer(inputs_embeds=words + self.roles(roles), attention_mask=mask).last_hidden_state
        with torch.autocast(ids.device.type, enabled=False):
            return (*self.heads(states.float(), roles, mask), states.float(), words)


class Elements(nn.Module):
    """Given one opinion of a sentence: its subjects, objects and aspects, its preference, and its gap."""

    OUTPUTS = ("elements", "preference", "gaps")

    def __init__(self) -> None:
        super().__init__()
        self.opinion = nn.Linear(2 * WIDTH, WIDTH)
        self.distances = nn.Embedding(2 * _FARTHEST + 1, WIDTH)
        nn.init.normal_(self.distances.weight, std=0.3)
        # Two one-way layers, the second fed each sentence reversed, so that padding never reaches a word.
        self.forwards = nn.LSTM(WIDTH, WIDTH // 2, batch_first=True)
        self.backwards = nn.LSTM(WIDTH, WIDTH // 2, batch_first=True)
        self.mix = nn.Sequential(nn.Dropout(0.1), nn.Linear(2 * WIDTH, WIDTH), nn.GELU())
        self.spans = SpanScorer(WIDTH, 3)
        self.preference = _two_layers(3 * WIDTH, len(PREFERENCES))
        self.gaps = nn.Linear(WIDTH, 1)

    def forward(self, tokens: Tensor, mask: Tensor, opinion: Tensor) -> tuple[Tensor, ...]:
        positions = torch.arange(mask.shape[1], device=mask.device).unsqueeze(0)
        distance = (positions - opinion[:, :1]).clamp(max=0) + (positions - opinion[:, 1:]).clamp(min=0)
        states = tokens + self.opinion(_at(tokens, opinion).flatten(1)).unsqueeze(1)
        states = states + self.distances(distance.clamp(-_FARTHEST, _FARTHEST) + _FARTHEST)
        reverse = (mask.sum(1, keepdim=True) - 1 - positions).clamp(min=0)
        behind = _at(self.backwards(_at(states, reverse))[0], reverse)
        states = self.mix(torch.cat([states, self.forwards(states)[0], behind], -1))
        summary = torch.cat([_at(states, opinion).flatten(1), states[:, 0]], -1)
        return self.spans(states, mask), self.preference(summary), self.gaps(states)[..., 0]


class JudgeHeads(nn.Module):
    """What a whole review needs beyond a sentence: verdicts from far-apart words, reasons, and their topics."""

    OUTPUTS = ("decided", "attention", "reasons", "vectors", "topics", "explicit")

    def __init__(self, width: int, topics: int) -> None:
        super().__init__()
        kinds = len(COUNTERPARTS)
        self.normalise, self.normalise_words, self.dropout = nn.LayerNorm(width), nn.LayerNorm(width), nn.Dropout(0.1)
        self.tokens = nn.Linear(2 * width, WIDTH)
        self.attention = nn.Linear(WIDTH, kinds)
        # Zero at first, so that training starts from the sentence verdicts.
        self.decide = nn.Parameter(torch.zeros(kinds, WIDTH, VERDICT_WIDTH))
        self.near = nn.Conv1d(WIDTH, _REASON_WIDTH, 3, padding=1)
        self.summary = nn.Linear(2 * width + kinds * VERDICT_WIDTH, _REASON_WIDTH)
        self.reasons = nn.Linear(_REASON_WIDTH, 2 * kinds)
        nn.init.constant_(self.reasons.bias, -2.0)
        self.vectors = _two_layers(2 * width, _VECTOR_WIDTH)
        self.prototypes = nn.Parameter(0.1 * torch.randn(topics, _VECTOR_WIDTH))
        self.explicit = nn.Linear(width + WIDTH, 1)

    def forward(
        self, states: Tensor, words: Tensor, verdicts: Tensor, roles: Tensor, mask: Tensor
    ) -> tuple[Tensor, ...]:
        states = self.dropout(self.normalise(states))
        both = torch.cat([states, self.dropout(self.normalise_words(words))], -1)
        tokens = nn.functional.gelu(self.tokens(both)) * mask.unsqueeze(-1)
        inside = (roles < len(Role)) & (mask > 0)
        attention = torch.where(inside.unsqueeze(-1), self.attention(tokens).float(), IMPOSSIBLE).softmax(1)
        decided = verdicts + ((attention.transpose(1, 2) @ tokens).unsqueeze(2) @ self.decide)[:, :, 0]
        # Who wins decides whether the complaints or the praise are the reasons.
        outcome = decided.detach().tanh().flatten(1)
        summary = self.summary(torch.cat([states[:, 0], _mean(states, roles == int(Role.ASKED)), outcome], -1))
        near = self.near(tokens.transpose(1, 2)).transpose(1, 2)
        reasons = self.reasons(nn.functional.gelu(near + summary.unsqueeze(1)))
        explicit = self.explicit(torch.cat([states[:, 0], _mean(tokens, inside)], -1))[:, 0]
        topics = self.prototypes / self.prototypes.square().sum(-1, keepdim=True).sqrt()
        return decided, attention, reasons, self.vectors(both), topics, explicit


class Network(nn.Module):
    """It judges whole reviews if it has `judge` heads, and else sentences."""

    def __init__(self, transformer: Any) -> None:
        super().__init__()
        self.encoder = Encoder(transformer)
        self.elements = Elements()
        self.judge: JudgeHeads | None = None

    def add_judge(self, topics: int) -> None:
        """Give it heads for whole reviews with this many topics. Heads and topics that it has are kept."""
        grown = JudgeHeads(self.encoder.roles.embedding_dim, topics)
        if self.judge:
            kept = torch.cat([self.judge.prototypes, grown.prototypes[len(self.judge.prototypes) :]])
            grown.load_state_dict(self.judge.state_dict() | {"prototypes": kept})
        self.judge = grown
