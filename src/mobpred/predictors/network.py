"""A small neural network that scores each option of a choice, on top of a conditional logit.

scikit-learn's networks cannot share one softmax among the options of a choice. Boosted trees did no
better on validation rows, and took over twice as long.
"""

from collections.abc import Mapping

import numpy as np

from mobpred.predictors.choice import Choices, fit_shared, log_losses, probabilities

HIDDEN, EPOCHS, BATCH, RATE, WARM_UP_BATCHES = 96, 8, 128, 0.006, 20
DECAY = 300  # spread over all the batches, so that a small cohort is held back more
LINEAR_CHOICES, LINEAR_PENALTY = 10_000, 5
SHORTLIST = 20  # the options that the network looks at; the logit alone scores the others
HELD_BACK = 0.05  # these choices decide how far the network is trusted


class Network:
    def __init__(
        self, choices: Choices, start: Mapping[str, float], rng: np.random.Generator
    ) -> None:
        """The logit's weights are drawn towards `start`, which matters when choices are few."""
        order = rng.permutation(len(choices.chosen))
        held_back, fitted = np.split(order, [int(HELD_BACK * len(order))])
        some = choices.taken(fitted[:LINEAR_CHOICES])
        self.linear = np.array([*fit_shared([some], LINEAR_PENALTY, start).values()], np.float32)
        choices, logits = self._shortlisted(choices)[:2]
        some = choices.taken(fitted[:LINEAR_CHOICES])
        options = some.features[np.arange(logits.shape[1]) < some.offered.clip(1)[:, None]]
        self.mean, self.scale = options.mean(axis=0), options.std(axis=0) + 0.05
        size = len(self.linear)
        inner = (rng.normal(size=(size, HIDDEN)) / np.sqrt(size)).astype(np.float32)
        self.layers = [inner, *(np.zeros(count, np.float32) for count in (HIDDEN, HIDDEN, size))]
        self.trust = 0.0
        if len(held_back) >= BATCH:
            self._train(choices, logits, fitted, rng)
            self._weigh(choices.taken(held_back), logits[held_back])

    def chances(self, choices: Choices) -> np.ndarray:
        short, logits, order, plain = self._shortlisted(choices)
        own = self._corrected(short, logits)
        rest = 1 - np.take_along_axis(plain, order, 1).sum(axis=1, keepdims=True)
        found = plain * (1 - own.sum(axis=1, keepdims=True)) / rest.clip(1e-12)
        np.put_along_axis(found, order, own, 1)
        return found

    def _shortlisted(self, choices: Choices) -> tuple[Choices, np.ndarray, np.ndarray, np.ndarray]:
        """The logit's favourites, their log odds against all else, their numbers, and all its chances."""
        names, features, offered, chosen = choices
        plain = probabilities((features @ self.linear).astype(float), offered)
        order = np.argsort(-plain, axis=1, kind="stable")[:, :SHORTLIST]
        own, rows = np.take_along_axis(plain, order, 1), np.arange(len(order))[:, None]
        odds = own.clip(1e-12) / (1 - own.sum(axis=1, keepdims=True)).clip(1e-12)
        short = Choices.among(
            np.where(order < offered[:, None], order, -1), chosen, names, features[rows, order]
        )
        return short, np.log(odds, dtype=np.float32), order, plain

    def _corrected(self, choices: Choices, logits: np.ndarray) -> np.ndarray:
        scores = logits + self.trust * self._forward(choices.features)[2]
        return probabilities(scores.astype(float), choices.offered)

    def _forward(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The scaled inputs, the hidden units, and what is added to the logit's scores."""
        inner, bias, outer, direct = self.layers
        inputs = (features - self.mean) / self.scale
        hidden = np.maximum(inputs @ inner + bias, 0)
        return inputs, hidden, hidden @ outer + inputs @ direct

    def _train(
        self, choices: Choices, logits: np.ndarray, fitted: np.ndarray, rng: np.random.Generator
    ) -> None:
        """By Adam with weight decay, at a rate that falls to 0."""
        moments = [np.zeros((2, *layer.shape), np.float32) for layer in self.layers]
        batches = [
            batch
            for _ in range(EPOCHS)
            for batch in np.array_split(rng.permutation(fitted), len(fitted) // BATCH)
        ]
        decay = DECAY / len(batches)
        for count, batch in enumerate(batches, 1):
            rate = RATE * (1 - count / len(batches)) * min(1, count / WARM_UP_BATCHES)
            slopes = self._slopes(choices.taken(batch), logits[batch])
            for layer, (mean, square), slope in zip(self.layers, moments, slopes, strict=True):
                mean += 0.1 * (slope - mean)
                square += 0.01 * (slope * slope - square)
                layer -= rate * (
                    mean / (np.sqrt(square / (1 - 0.99**count)) + 1e-8) + decay * layer
                )

    def _slopes(self, batch: Choices, logits: np.ndarray) -> list[np.ndarray]:
        """Of the mean log loss, for each of the layers."""
        inputs, hidden, added = self._forward(batch.features.reshape(logits.size, -1))
        scores = logits + added.reshape(logits.shape)
        errors = (probabilities(scores, batch.offered) - batch.is_taken).ravel() / len(scores)
        inner = errors[:, None] * self.layers[2] * (hidden > 0)
        return [inputs.T @ inner, inner.sum(axis=0), errors @ hidden, errors @ inputs]

    def _weigh(self, held_back: Choices, logits: np.ndarray) -> None:
        def loss(trust: float) -> float:
            self.trust = trust
            return log_losses(self._corrected(held_back, logits), held_back).sum()

        self.trust = min((0.0, 0.25, 0.5, 0.75, 1.0), key=loss)
