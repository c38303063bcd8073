"""The semi-supervised objective: the reconstruction game, summed exactly over interpretations.

With x = (target, object) and y = (verb, relation):

    ℓ(x, y) = −E_q(z|x) log p(x | y, z) − log p(y) + KL(q(z|x) ‖ N(0, I))
    labelled:    ℓ(x, y) − α log q(y|x)
    unlabelled:  Σ_y q(y|x) ℓ(x, y) − H(q(y|x))

Both are cases of one formula over the set S of interpretations that a row's labels allow, which
also serves a row that has a relation and no verb:

    Σ_{y in S} q(y|x, S) ℓ(x, y) − H(q(y|x, S)) − α log q(S|x)
"""

import math

import torch
from torch import Tensor

# Stands for log 0, whose product with a probability of 0 would be NaN.
_IMPOSSIBLE = -60.0


def objective(
    log_q: Tensor, log_p: Tensor, divergence: Tensor, allowed: Tensor, alpha: float
) -> Tensor:
    """The loss of each row.

    log_q, log_p: (rows, verbs, relations), log q(y|x) and log p(x | y, z) at a sample of z.
    divergence: (rows,), z's KL term.
    allowed: (rows, verbs, relations), whether y is in S.
    """
    log_q, log_p, allowed = log_q.flatten(1), log_p.flatten(1), allowed.flatten(1)
    log_known = log_mass(log_q, allowed)
    log_posterior = torch.where(allowed, log_q - log_known[:, None], _IMPOSSIBLE)
    game = (log_posterior.exp() * (log_posterior - log_p)).sum(1)
    return game + math.log(log_q.shape[1]) + divergence - alpha * log_known


def log_mass(log_q: Tensor, allowed: Tensor) -> Tensor:
    """log q(S|x) for each row."""
    return torch.where(allowed, log_q, _IMPOSSIBLE).flatten(1).logsumexp(1)


def normal_divergence(mean: Tensor, log_variance: Tensor) -> Tensor:
    """KL(N(mean, variance) ‖ N(0, I)) for each row."""
    return (mean.square() + log_variance.exp() - 1 - log_variance).sum(1) / 2


def choice_log_probability(
    by_verb: Tensor, by_relation: Tensor, by_row: Tensor, chosen: Tensor
) -> Tensor:
    """(rows, verbs, relations): the log-probability of each row's chosen word under every y.

    A word's logit is the sum of three terms: (verbs, words), (relations, words) and (rows, words).
    So all the softmax's denominators come from one product of matrices.
    """
    verb, relation, row = (
        term - term.detach().amax(1, keepdim=True) for term in (by_verb, by_relation, by_row)
    )
    totals = torch.einsum("vw,brw->bvr", verb.exp(), row.exp()[:, None] * relation.exp())
    own = row.gather(1, chosen[:, None]) + relation.T[chosen]
    return verb.T[chosen][:, :, None] + own[:, None] - totals.clamp_min(1e-30).log()
