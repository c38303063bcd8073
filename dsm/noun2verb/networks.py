"""The listener q(verb, relation, z | target, object), and the generator, which inverts it.

Each has the paper's perceptrons over word vectors. Evidence adds to their logits.
"""

from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn

from dsm.noun2verb.batch import Batch
from dsm.noun2verb.objective import choice_log_probability, normal_divergence
from dsm.noun2verb.relations import RELATIONS

_HIDDEN, _EVIDENCE_HIDDEN, _DROPOUT = 64, 8, 0.5


@dataclass(frozen=True)
class Shape:
    """The sizes of the networks: the features of each kind of evidence, and the rest."""

    verbs: int
    dim: int
    frames: int
    verb_features: int
    relation_features: int
    object_features: int


class Weigher(nn.Module):
    """A logit from each candidate's evidence, with weights that all candidates share.

    That is what lets it favour a verb, or a noun, that it has never been trained on.
    """

    def __init__(self, features: int, outputs: int = 1) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.zeros(features, outputs))

    def forward(self, evidence: Tensor) -> Tensor:
        return (evidence @ self.weights).squeeze(-1)


def _perceptron(inputs: int, outputs: int) -> nn.Sequential:
    """One hidden layer. It starts by saying nothing."""
    last = nn.Linear(_HIDDEN, outputs)
    nn.init.zeros_(last.weight)
    nn.init.zeros_(last.bias)
    return nn.Sequential(nn.Linear(inputs, _HIDDEN), nn.Tanh(), nn.Dropout(_DROPOUT), last)


class Listener(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self._sizes = [shape.verbs, len(RELATIONS), shape.frames, shape.frames]
        self.perceptron = _perceptron(2 * shape.dim, sum(self._sizes))
        self.verb_evidence = Weigher(shape.verb_features)
        self.object_evidence = Weigher(shape.object_features)
        self.relation_evidence = Weigher(shape.relation_features)
        # With evidence the relation depends on the verb. The paper has them independent.
        self.pair_evidence = Weigher(shape.verb_features, len(RELATIONS))
        self.pairs = nn.Parameter(torch.zeros(shape.verbs, len(RELATIONS)))
        self.pairs.requires_grad_(shape.verb_features > 0)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """log q(y|x) as (queries, verbs, relations), and the mean and log-variance of z."""
        words = [batch.target_vectors[batch.target], batch.object_vectors[batch.object]]
        verb, relation, mean, spread = self.perceptron(torch.cat(words, 1)).split(self._sizes, 1)
        evidence = batch.verb_evidence[batch.target]
        verb = verb + self.verb_evidence(evidence) + self.object_evidence(batch.object_evidence)
        relation = relation + self.relation_evidence(batch.relation_evidence)[batch.target]
        pair = relation[:, None] + self.pairs + self.pair_evidence(evidence)
        return verb.log_softmax(1)[:, :, None] + pair.log_softmax(2), mean, spread


class Generator(nn.Module):
    """A word's logit is its vector's product with what the verb, the relation and z call for."""

    verb_vectors: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.register_buffer("verb_vectors", torch.zeros(shape.verbs, shape.dim))
        # Each gives a vector for the target and one for the object.
        self.perceptron = _perceptron(shape.dim, 2 * shape.dim)
        self.relation_vectors = nn.Parameter(torch.zeros(len(RELATIONS), 2 * shape.dim))
        self.frame_vectors = nn.Parameter(torch.randn(shape.frames, 2 * shape.dim) / shape.dim)
        self.verb_evidence = Weigher(shape.verb_features)
        self.relation_evidence = Weigher(shape.relation_features)
        self.likeness = nn.Parameter(torch.zeros(()), requires_grad=shape.verb_features > 0)

    def target_terms(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """The terms of the targets' logits: by verb, by relation, and by dimension of z."""
        by_verb, by_relation, by_frame = self._terms(batch.target_vectors, 0)
        return (
            by_verb + self.verb_evidence(batch.verb_evidence).log_softmax(1).T,
            by_relation + self.relation_evidence(batch.relation_evidence).log_softmax(1).T,
            by_frame,
        )

    def object_terms(self, objects: Tensor, targets: Tensor) -> tuple[Tensor, ...]:
        """The same for objects, and a term by target: its likeness to the object."""
        cosines = nn.functional.normalize(targets) @ nn.functional.normalize(objects).T
        return *self._terms(objects, 1), self.likeness * 10 * cosines

    def forward(self, batch: Batch, z: Tensor) -> Tensor:
        """log p(x | y, z) as (queries, verbs, relations), among the words of the batch."""
        by_verb, by_relation, by_frame = self.target_terms(batch)
        log_p = choice_log_probability(by_verb, by_relation, z @ by_frame, batch.target)
        objects, rows = batch.object_vectors, batch.object_vectors.any(1)[batch.object].nonzero()
        if len(rows := rows[:, 0]):
            # A row without an object has not chosen one, and "none" is not among the choices.
            present, chosen = batch.object[rows].unique(return_inverse=True)
            targets = batch.target_vectors[batch.target[rows]]
            by_verb, by_relation, by_frame, by_target = self.object_terms(objects[present], targets)
            by_row = z[rows] @ by_frame + by_target
            of_object = choice_log_probability(by_verb, by_relation, by_row, chosen)
            log_p = log_p.index_add(0, rows, of_object)
        return log_p

    def _terms(self, words: Tensor, half: int) -> tuple[Tensor, Tensor, Tensor]:
        wanted = (self.perceptron(self.verb_vectors), self.relation_vectors, self.frame_vectors)
        by_verb, by_relation, by_frame = (part.chunk(2, 1)[half] @ words.T for part in wanted)
        return by_verb, by_relation, by_frame


class Networks(nn.Module):
    """Both players, and the centre and scale of the word vectors that they were trained on."""

    centre: Tensor
    scale: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape, self.listener, self.generator = shape, Listener(shape), Generator(shape)
        self.register_buffer("centre", torch.zeros(shape.dim))
        self.register_buffer("scale", torch.ones(shape.dim))

    @classmethod
    def suited_to(cls, batch: Batch, verb_vectors: Tensor, frames: int) -> "Networks":
        """Untrained networks that take their sizes and scales from the training data."""
        evidence = (batch.verb_evidence, batch.relation_evidence, batch.object_evidence)
        verbs, dim = verb_vectors.shape
        networks = cls(Shape(verbs, dim, frames, *(part.shape[2] for part in evidence)))
        words = torch.cat([batch.target_vectors, verb_vectors])
        networks.centre, networks.scale = words.mean(0), words.std(0) + 1e-3
        networks.generator.verb_vectors = networks._standardised(verb_vectors)
        return networks

    def scaled(self, batch: Batch) -> Batch:
        """A batch as the listener and the generator take it."""
        targets, objects = map(self._standardised, (batch.target_vectors, batch.object_vectors))
        return replace(batch, target_vectors=targets, object_vectors=objects)

    @torch.inference_mode()
    def posterior(self, batch: Batch) -> Tensor:
        """q(y|x) as (queries, verbs, relations), for a batch that is not yet scaled."""
        return self.listener(self.scaled(batch))[0].exp()

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """One round of the game: log q(y|x), log p(x | y, z) at a sample of z, and z's KL term."""
        log_q, mean, log_variance = self.listener(batch)
        z = mean + torch.randn_like(mean) * (log_variance / 2).exp()
        return log_q, self.generator(batch, z), normal_divergence(mean, log_variance)

    def _standardised(self, vectors: Tensor) -> Tensor:
        """A word without a vector stays at 0."""
        return (vectors - self.centre) / self.scale * vectors.any(1, keepdim=True)
