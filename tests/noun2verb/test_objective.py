"""The loss equals the semi-supervised objective, written out one interpretation at a time."""

import math
from itertools import product

import pytest

torch = pytest.importorskip("torch")

from dsm.noun2verb.batch import Batch  # noqa: E402
from dsm.noun2verb.networks import Networks, Shape  # noqa: E402
from dsm.noun2verb.objective import objective  # noqa: E402
from dsm.noun2verb.training import Rows  # noqa: E402
from dsm.noun2verb.uses import Use  # noqa: E402

VERBS, DIM, ALPHA = ["cover", "put", "hit"], 4, 2.5
MEANINGS = list(product(range(3), range(8)))
USES = [
    Use("carpet", "floor", "locatum_on", {"put": 1}),
    Use("rug", "floor"),
    Use("club", "", "instrument"),
    Use("carpet", "hall", verbs={"cover": 1}),
]
ALLOWED = [[(1, 0)], MEANINGS, [(v, 7) for v in range(3)], [(0, r) for r in range(8)]]


def tiny_case(frames, features):
    """Networks with random weights, and the four uses. The second object stands for none."""
    torch.manual_seed(0)
    networks = Networks(Shape(3, DIM, frames, features, features, features)).eval()
    for tensor in [*networks.parameters(), networks.generator.verb_vectors]:
        tensor.data.normal_(0, 0.3)
    objects = torch.randn(3, DIM) * torch.tensor([[1], [0], [1]])
    evidence = [torch.randn(*shape, features) for shape in [(3, 3), (3, 8), (4, 3)]]
    places = torch.tensor([0, 1, 2, 0]), torch.tensor([0, 0, 1, 2])
    return networks, Batch(*places, torch.randn(3, DIM), objects, *evidence)


def log_likelihood(generator, batch, row, verb, relation, z):
    """log p(x | y, z), from one softmax over the targets and one over the objects."""

    def by_vectors(chooser, words):
        hidden = chooser.verbs(generator.verb_vectors[verb]) + chooser.relations[relation]
        return chooser.words(words) @ (hidden + z @ chooser.frames) / math.sqrt(len(hidden))

    logits = by_vectors(generator.target_perceptron, batch.target_vectors)
    logits += generator.verb_evidence(batch.verb_evidence).log_softmax(1)[:, verb]
    logits += generator.relation_evidence(batch.relation_evidence).log_softmax(1)[:, relation]
    total = logits.log_softmax(0)[batch.target[row]]
    if batch.object[row] != 1:
        objects, target = batch.object_vectors[[0, 2]], batch.target_vectors[batch.target[row]]
        likeness = 10 * generator.likeness * torch.cosine_similarity(objects, target[None])
        logits = by_vectors(generator.object_perceptron, objects) + likeness
        total += logits.log_softmax(0)[batch.object[row] // 2]
    return float(total)


@pytest.mark.parametrize(("frames", "features"), [(2, 3), (0, 3), (2, 0)])
@torch.no_grad()
def test_objective_equals_enumeration(frames, features):
    networks, batch = tiny_case(frames, features)
    torch.manual_seed(1)
    found = objective(*networks(batch), Rows.of(USES, VERBS).allowed(3), ALPHA)

    log_q, mean, log_variance = networks.listener(batch)
    frame = torch.distributions.Normal(mean, (log_variance / 2).exp(), validate_args=False)
    divergence = torch.distributions.kl_divergence(frame, torch.distributions.Normal(0, 1)).sum(1)
    torch.manual_seed(1)
    z = frame.loc + frame.scale * torch.randn(4, frames)

    def ell(row, y):
        reconstruction = log_likelihood(networks.generator, batch, row, *y, z[row])
        return -reconstruction - math.log(1 / 24) + float(divergence[row])

    def q(row, y):
        return math.exp(log_q[row][y])

    labelled = ell(0, (1, 0)) - ALPHA * math.log(q(0, (1, 0)))
    entropy = -sum(q(1, y) * math.log(q(1, y)) for y in MEANINGS)
    expected = [labelled, sum(q(1, y) * ell(1, y) for y in MEANINGS) - entropy]
    for row in (2, 3):
        known = sum(q(row, y) for y in ALLOWED[row])
        shares = {y: q(row, y) / known for y in ALLOWED[row]}
        game = sum(share * (ell(row, y) + math.log(share)) for y, share in shares.items())
        expected.append(game - ALPHA * math.log(known))
    assert found.tolist() == pytest.approx(expected, rel=1e-4)
    assert log_q.exp().sum((1, 2)).tolist() == pytest.approx([1] * 4)


def test_an_unlabelled_row_teaches_both_players():
    networks, batch = tiny_case(2, 3)
    objective(*networks(batch), Rows.of(USES, VERBS).allowed(3), ALPHA)[1].backward()
    for player in (networks.listener, networks.generator):
        assert player.verb_evidence.weights.grad.abs().sum() > 0
    assert all(part.grad.isfinite().all() for part in networks.parameters())


def test_verbs_share_the_weight_of_their_use():
    rows = Rows.of([Use("a", verbs={"hit": 3, "put": 1}), Use("b")], VERBS)
    assert (rows.verb.tolist(), rows.weight.tolist()) == ([2, 1, -1], [0.75, 0.25, 1])
