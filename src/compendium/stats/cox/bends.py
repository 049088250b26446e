"""When age needs a curve in a Cox model, and not R's straight line.

A bend that is left out misleads if both the hazard and a covariate follow it. Either can be too
faint to detect while the other is not, so both are tested (Belloni, Chernozhukov and Hansen 2014).
"""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
from scipy.special import chdtrc, fdtrc

from compendium.stats.cox.data import CoxData
from compendium.stats.design.age_curve import age_curve
from compendium.stats.design.matrix import Term

_HAZARD_BENT_BELOW_P = 0.01
# A scan tries this on every CpG of an array.
_COVARIATE_BENT_BELOW_P = 1e-8
_NO_LENGTH = 1e-8


class Bends(NamedTuple):
    """A model with the bends of age added, and orthonormal columns for age's line and bends."""

    curved: CoxData
    line: np.ndarray
    bends: np.ndarray

    @classmethod
    def of(cls, data: CoxData) -> Self | None:
        """Return None without age, with too few deaths for a curve, or by the paper's method."""
        design = data.design
        if design.method != "robust" or Term("age") not in design.terms:
            return None
        age = design.values[:, design.terms.index(Term("age"))]
        curve = age_curve(age, age, data.died.sum())
        # Without their straight part, the bends leave age's own row as the average slope.
        basis, triangle = np.linalg.qr(np.c_[np.ones(len(age)), age, curve[:, :-1]])
        line, bends = basis[:, :2], basis[:, 2:][:, np.abs(triangle.diagonal()[2:]) > _NO_LENGTH]
        if not bends.size:
            return None
        terms = [Term("age", f"bend {number + 1}") for number in range(bends.shape[1])]
        design = replace(
            design,
            terms=[*design.terms, *terms],
            values=np.c_[design.values, bends * np.sqrt(len(age))],
            notes=[*design.notes, "age enters as a curve, since a straight line did not fit"],
        )
        return cls(replace(data, design=design), line, bends)

    def followed_by(self, values: np.ndarray) -> np.ndarray:
        """Mark the rows of covariates × people that are curved in age, by an F test."""
        added = self.bends.shape[1]
        spare = len(self.bends) - added - 2
        explained = np.sum((values @ self.bends) ** 2, axis=1)
        left = np.sum(values**2, axis=1) - np.sum((values @ self.line) ** 2, axis=1) - explained
        ratio = (explained / added) / (left.clip(min=_NO_LENGTH) / spare)
        return np.asarray(fdtrc(added, spare, ratio) < _COVARIATE_BENT_BELOW_P)

    def in_covariates(self) -> bool:
        """Whether any tested term but age follows the bends."""
        design = self.curved.design
        others = design.columns_of(set(design.tested) - {"age"})
        return bool(self.followed_by(self.curved.x[others]).any())

    def in_hazard(self, beta: np.ndarray) -> bool:
        """Whether the hazard follows the bends, by a score test at the straight model's `beta`."""
        data = self.curved
        _, score, information = data.risks.derivatives(
            data.x[None], self.padded(beta)[None], data.everyone
        )
        chisq = score[0] @ np.linalg.pinv(information[0], hermitian=True) @ score[0]
        return bool(chdtrc(self.bends.shape[1], chisq) < _HAZARD_BENT_BELOW_P)

    def padded(self, beta: np.ndarray) -> np.ndarray:
        """Return the straight model's coefficients as those of the curved one."""
        return np.r_[beta, np.zeros(self.bends.shape[1])]
