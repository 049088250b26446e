"""Cox's partial likelihood with Efron's ties, for many models at a time."""

from typing import NamedTuple

import numpy as np

_ITERATIONS = 30
_TOLERANCE = 1e-7


class _AtDeaths(NamedTuple):
    """Each person's risk, and at each death the risk set's total risk and mean covariates."""

    log_risk: np.ndarray
    risk: np.ndarray
    dead: np.ndarray
    tied: np.ndarray
    total: np.ndarray
    means: np.ndarray


class RiskSets:
    """Who was still at risk at each death.

    People are taken in `order`: longest lived first, and the censored before the dead of the same
    time. Every risk set is then a prefix, and a sum over it is one entry of a running total.
    Efron's sum for the k-th of d tied deaths lies k/d of the way from the prefix that holds all
    of them to the one that holds none.
    """

    def __init__(self, years: np.ndarray, died: np.ndarray) -> None:
        self.order = np.lexsort((died, -years))
        self.deaths = np.flatnonzero(died[self.order])
        times = -years[self.order][self.deaths]
        self._first, self._last = (np.searchsorted(times, times, s) for s in ("left", "right"))
        self._without, self._with = self.deaths[self._first], self.deaths[self._last - 1] + 1
        # How many of the prefixes of each kind hold each person.
        self._in_without, self._in_with = (
            len(ends) - np.searchsorted(ends, np.arange(len(years)), "right")
            for ends in (self._without, self._with)
        )

    def derivatives(
        self, x: np.ndarray, beta: np.ndarray, present: np.ndarray, weight: np.ndarray | float = 1
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each model's log-likelihood, score and information.

        `x` is models × covariates × people, `beta` models × covariates, and `present` marks the
        people of each model. Each death's contribution is multiplied by its `weight`.
        """
        sets = self._at(x, beta, present)
        weight = np.multiply(weight, sets.dead, dtype=float)
        # Summing each person's hazard first spares a running total for every pair of covariates.
        expected = sets.risk * self._while_at_risk(weight / sets.total, sets.tied)
        return (
            np.vecdot(weight, sets.log_risk.take(self.deaths, -1) - np.log(sets.total)),
            np.vecdot(weight[:, None], x.take(self.deaths, -1) - sets.means),
            _products(x * expected[:, None], x)
            - _products(sets.means * weight[:, None], sets.means),
        )

    def residuals(
        self, x: np.ndarray, beta: np.ndarray, present: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return each person's share of the score, and their expected number of deaths."""
        sets = self._at(x, beta, present)
        jumps = sets.dead / sets.total
        expected = sets.risk * self._while_at_risk(jumps, sets.tied)
        others = self._while_at_risk(jumps[:, None] * sets.means, sets.tied[:, None])
        shares = sets.risk[:, None] * others - x * expected[:, None]
        # Each of several tied deaths is compared with the average of their means.
        means, count = _totals(sets.means * sets.dead[:, None]), _totals(sets.dead[:, None])
        ties = (count.take(self._last, -1) - count.take(self._first, -1)).clip(1)
        average = (means.take(self._last, -1) - means.take(self._first, -1)) / ties
        shares[..., self.deaths] += (x.take(self.deaths, -1) - average) * sets.dead[:, None]
        return shares, expected

    def maximise(
        self, x: np.ndarray, start: np.ndarray, present: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return coefficients and standard errors by Newton's method; NaN where none is finite."""
        found, errors = np.full((2, *x.shape[:2]), np.nan)
        active, best = np.arange(len(x)), np.full(len(x), -np.inf)
        beta, step = np.broadcast_to(start, found.shape), np.zeros(found.shape)
        for _ in range(_ITERATIONS):
            with np.errstate(all="ignore"):
                value, score, information = self.derivatives(x, beta, present)
                sound = np.isfinite(information).all(axis=(1, 2)) & (value >= best - 1e-9)
            information[~sound], score[~sound] = np.eye(x.shape[1]), 0
            # A trace of a ridge keeps one singular model from stopping the whole batch.
            covariance = np.linalg.inv(information + 1e-10 * np.eye(x.shape[1]))
            variances = covariance.diagonal(axis1=1, axis2=2)
            best = np.where(sound, value, best)
            # After a step that overshot, go half of the way back.
            step = np.where(sound[:, None], (covariance @ score[..., None])[..., 0], step / 2)
            beta = beta + np.where(sound[:, None], step, -step)
            done = sound & (np.abs(step).max(axis=1, initial=0) < _TOLERANCE)
            finite = done & ((variances > 0) & (variances < 1e6)).all(axis=1)
            found[active[finite]], errors[active[finite]] = beta[finite], variances[finite] ** 0.5
            if done.all():
                break
            if done.any():
                x, present, beta, step, best, active = (
                    part[~done] for part in (x, present, beta, step, best, active)
                )
        return found, errors

    def _at(self, x: np.ndarray, beta: np.ndarray, present: np.ndarray) -> _AtDeaths:
        dead = present.take(self.deaths, -1)
        count = _totals(dead)
        before = count.take(self._first, -1)
        tied = (count[:, :-1] - before) / (count.take(self._last, -1) - before).clip(1)
        log_risk = (beta[:, None] @ x)[:, 0]
        risk = np.exp(log_risk) * present
        total = np.where(dead, self._sums(risk, tied), 1)
        means = self._sums(x * risk[:, None], tied[:, None])
        means /= total[:, None]
        return _AtDeaths(log_risk, risk, dead, tied, total, means)

    def _while_at_risk(self, at_deaths: np.ndarray, tied: np.ndarray) -> np.ndarray:
        """Add up, for each person, the values at the deaths for which they were at risk."""
        sums = _totals((at_deaths * (1 - tied))[..., ::-1]).take(self._in_with, -1)
        sums += _totals((at_deaths * tied)[..., ::-1]).take(self._in_without, -1)
        return sums

    def _sums(self, values: np.ndarray, tied: np.ndarray) -> np.ndarray:
        totals = _totals(values)
        sums = totals.take(self._with, -1)
        sums += tied * (totals.take(self._without, -1) - sums)
        return sums


def _products(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.asarray(np.vecdot(left[:, :, None], right[:, None]))


def _totals(values: np.ndarray) -> np.ndarray:
    """Return running totals along the last axis, starting from zero."""
    totals = np.empty((*values.shape[:-1], values.shape[-1] + 1))
    totals[..., 0] = 0
    np.cumsum(values, axis=-1, out=totals[..., 1:])
    return totals
