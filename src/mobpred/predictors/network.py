"""Small neural networks that score each option of a choice, on top of a conditional logit.

scikit-learn's networks cannot share one softmax among the options of a choice. Boosted trees did no
better on validation rows, and took over twice as long.
"""

from collections.abc import Mapping

import numpy as np

from mobpred.predictors.choice import Choices, fit_shared, log_losses, probabilities

HIDDEN, EPOCHS, BATCH, RATE, DECAY, WARM_UP_BATCHES = 96, 8, 128, 0.006, 0.5, 20
LINEAR_CHOICES, LINEAR_PENALTY = 8000, 5
HELD_BACK = 0.05  # these choices decide how far the networks are trusted
BUDGET, MAX_NETWORKS = 50_000, 5  # a small cohort has time for several, whose mean is steadier
Layers = list[np.ndarray]


class Network:
    def __init__(
        self,
        choices: Choices,
        start: Mapping[str, float],
        rng: np.random.Generator,
        has_layers: bool = True,
    ) -> None:
        """The logit's weights are drawn towards `start`, which matters when choices are few."""
        order = rng.permutation(len(choices.chosen))
        held_back, fitted = np.split(order, [int(HELD_BACK * len(order))])
        some = choices.taken(fitted[:LINEAR_CHOICES])
        self.linear = np.array([*fit_shared([some], LINEAR_PENALTY, start).values()], np.float32)
        is_offered = np.arange(some.features.shape[1]) < some.offered.clip(1)[:, None]
        options = some.features[is_offered]
        self.mean, self.scale = options.mean(axis=0), options.std(axis=0) + 0.05
        count = np.clip(BUDGET // len(order), 1, MAX_NETWORKS) * (
            has_layers and len(held_back) >= BATCH
        )
        self.members, self.trust = [self._trained(choices, fitted, rng) for _ in range(count)], 0.0
        if count:
            checks = choices.taken(held_back)
            losses = {
                trust: log_losses(self.chances(checks, trust), checks).sum()
                for trust in (0, 0.25, 0.5, 0.75, 1)
            }
            self.trust = min(losses, key=losses.__getitem__)

    def chances(self, choices: Choices, trust: float | None = None) -> np.ndarray:
        scores, inputs, rivals = self._inputs(choices)
        for layers in self.members:
            added = _forward(layers, inputs, rivals)[1] / len(self.members)
            scores = scores + (self.trust if trust is None else trust) * added
        return probabilities(scores.astype(float), choices.offered)

    def _inputs(self, choices: Choices) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The logit's scores, the scaled features, and their mean by the logit's chances."""
        scores, inputs = choices.features @ self.linear, (choices.features - self.mean) / self.scale
        chances = probabilities(scores, choices.offered).astype(np.float32)
        return scores, inputs, (chances[:, None] @ inputs)[:, 0]

    def _trained(self, choices: Choices, fitted: np.ndarray, rng: np.random.Generator) -> Layers:
        """By Adam with weight decay, at a rate that falls to 0."""
        size = len(self.linear)
        inner = (rng.normal(size=(size, HIDDEN)) / np.sqrt(size)).astype(np.float32)
        layers = [
            inner,
            *(np.zeros(shape, np.float32) for shape in (inner.shape, HIDDEN, HIDDEN, size)),
        ]
        moments = [np.zeros((2, *layer.shape), np.float32) for layer in layers]
        batches = [
            batch
            for _ in range(EPOCHS)
            for batch in np.array_split(rng.permutation(fitted), len(fitted) // BATCH)
        ]
        for count, batch in enumerate(batches, 1):
            rate = RATE * (1 - count / len(batches)) * min(1, count / WARM_UP_BATCHES)
            slopes = self.slopes(layers, choices.taken(batch))
            for layer, (mean, square), slope in zip(layers, moments, slopes, strict=True):
                mean += 0.1 * (slope - mean)
                square += 0.01 * (slope * slope - square)
                layer -= rate * (
                    mean / (np.sqrt(square / (1 - 0.99**count)) + 1e-8) + DECAY * layer
                )
        return layers

    def slopes(self, layers: Layers, batch: Choices) -> Layers:
        """Of the mean log loss."""
        scores, inputs, rivals = self._inputs(batch)
        hidden, added = _forward(layers, inputs, rivals)
        errors = (probabilities(scores + added, batch.offered) - batch.is_taken).ravel() / len(
            scores
        )
        inner, flat = errors[:, None] * layers[3] * (hidden > 0), inputs.reshape(len(errors), -1)
        by_choice = inner.reshape(len(scores), -1, HIDDEN).sum(axis=1)
        return [
            flat.T @ inner,
            rivals.T @ by_choice,
            by_choice.sum(axis=0),
            errors @ hidden,
            errors @ flat,
        ]


def _forward(
    layers: Layers, inputs: np.ndarray, rivals: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The hidden units of all options, and what is added to the logit's scores."""
    inner, shared, bias, outer, direct = layers
    flat = inputs.reshape(-1, len(direct))
    hidden = flat @ inner
    hidden.reshape(len(inputs), -1, HIDDEN)[:] += (rivals @ shared + bias)[:, None]
    np.maximum(hidden, 0, out=hidden)
    return hidden, (hidden @ outer + flat @ direct).reshape(len(inputs), -1)
