"""Linear-chain CRFs over a network's tag scores, several side by side."""

import torch
from torch import Tensor, nn


class Chains(nn.Module):
    """`scores` are (sentence, token, chain, tag), and `mask` is (sentence, token)."""

    def __init__(self, chains: int, tags: int) -> None:
        super().__init__()
        self.transitions = nn.Parameter(torch.zeros(chains, tags, tags))

    def loss(self, scores: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        """The negative log-likelihood of `tags`, (sentence, token, chain), summed."""
        chains = torch.arange(tags.shape[2], device=tags.device)
        emitted = scores.gather(3, tags.unsqueeze(3))[..., 0] * mask.unsqueeze(2)
        moved = self.transitions[chains, tags[:, :-1], tags[:, 1:]] * mask[:, 1:].unsqueeze(2)
        paths = scores[:, 0]
        for at in range(1, scores.shape[1]):
            further = (paths.unsqueeze(3) + self.transitions).logsumexp(2) + scores[:, at]
            paths = torch.where(mask[:, at, None, None] > 0, further, paths)
        return paths.logsumexp(2).sum() - emitted.sum() - moved.sum()

    def best(self, scores: Tensor, mask: Tensor) -> Tensor:
        """The likeliest tags, by Viterbi."""
        paths, pointers = scores[:, 0], []
        same = torch.arange(scores.shape[3], device=scores.device)
        for at in range(1, scores.shape[1]):
            real = mask[:, at, None, None] > 0
            further, before = (paths.unsqueeze(3) + self.transitions).max(2)
            paths = torch.where(real, further + scores[:, at], paths)
            pointers.append(torch.where(real, before, same))
        tags = [paths.argmax(2, keepdim=True)]
        for before in reversed(pointers):
            tags.append(before.gather(2, tags[-1]))
        return torch.stack(tags[::-1], 1)[..., 0]
