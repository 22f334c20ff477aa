"""Penalised linear heads, cross-validated over given folds."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve
from scipy.optimize import minimize
from scipy.special import expit

from scoring.cache import Numbers
from scoring.counts import Floats

Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]

_RIDGE_PENALTIES = (1e2, 1e3, 3e3, 1e4, 3e4, 1e5)
_PAIRWISE_PENALTIES = (0.1, 1.0, 3.0, 10.0, 30.0, 100.0)


@dataclass(frozen=True)
class Head:
    weight: Floats
    bias: float
    penalty: float
    held_out: Floats
    """A prediction for each example, by a head that was fitted without its fold."""


def fit_ridge(features: Numbers, targets: Floats, folds: Indices) -> Head:
    x, centre, scale = _standardise(features)

    def fit(rows: Mask) -> tuple[Floats, Floats]:
        """The weights and the bias under each penalty."""
        x_mean, y_mean = x[rows].mean(axis=0), targets[rows].mean()
        centred = x[rows] - x_mean
        gram, moment = centred.T @ centred, centred.T @ (targets[rows] - y_mean)
        ridges = (gram + penalty * np.eye(len(gram)) for penalty in _RIDGE_PENALTIES)
        weights = np.array([solve(ridge, moment, assume_a="pos") for ridge in ridges])
        return weights, y_mean - weights @ x_mean

    members = [folds == fold for fold in np.unique(folds)]
    predictions, held_out = np.empty((len(x), len(_RIDGE_PENALTIES))), np.empty(len(x))
    for member in members:
        weights, biases = fit(~member)
        predictions[member] = x[member] @ weights.T + biases
    losses = (predictions - targets[:, None]) ** 2
    for member in members:  # Each fold is predicted at the penalty that the others prefer.
        held_out[member] = predictions[member, losses[~member].sum(axis=0).argmin()]
    best = losses.sum(axis=0).argmin()
    weights, biases = fit(np.ones(len(x), bool))
    weight = weights[best] / scale
    return Head(weight, float(biases[best] - centre @ weight), _RIDGE_PENALTIES[best], held_out)


def fit_pairwise(
    features: Numbers,
    pairs: Indices,
    shares: Floats,
    folds: Indices,
    merit: Callable[[Floats, float], float],
) -> Head:
    """Logistic regression that scores row pairs[:, 0] above row pairs[:, 1].

    The penalty is the one whose weight and bias have the highest `merit`.
    Pairs leave the bias open; it is set so that the mean training sentence scores 0.
    """
    x, centre, scale = _standardise(features)

    def margins(weight: Floats) -> Floats:
        scores = x @ weight
        return np.asarray(scores[pairs[:, 0]] - scores[pairs[:, 1]])

    def fit(rows: Mask, penalty: float) -> Floats:
        share = shares * rows / (shares * rows).sum()

        def objective(weight: Floats) -> tuple[float, Floats]:
            margin = margins(weight)
            pull = share * expit(-margin)
            by_row = np.bincount(pairs[:, 1], pull, len(x)) - np.bincount(pairs[:, 0], pull, len(x))
            loss = share @ np.logaddexp(0, -margin) + penalty / 2 * weight @ weight
            return float(loss), by_row @ x + penalty * weight

        return minimize(objective, np.zeros(x.shape[1]), jac=True, method="L-BFGS-B").x

    def unstandardised(weight: Floats) -> tuple[Floats, float]:
        return weight / scale, -float(centre @ (weight / scale))

    heads = {p: unstandardised(fit(np.ones(len(pairs), bool), p)) for p in _PAIRWISE_PENALTIES}
    penalty = max(heads, key=lambda p: merit(*heads[p]))
    held_out = np.empty(len(pairs))
    for member in (folds == fold for fold in np.unique(folds)):
        held_out[member] = margins(fit(~member, penalty))[member]
    return Head(*heads[penalty], penalty, held_out)


def _standardise(features: Numbers) -> tuple[Floats, Floats, Floats]:
    x = features.astype(np.float64)
    centre, scale = x.mean(axis=0), x.std(axis=0)
    return (x - centre) / scale, centre, scale
