# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A clock that reads its CpGs together
#
# How old is this person, and how sure can we be?
# The WKDE paper {footcite}`wkde2025` had the right idea: ask of every age how well it explains the sample.
# But it asks one {term}`CpG` at a time, discards most of its training set, and gives no interval.
# This chapter keeps the idea and models the CpGs together.
# The result is the {term}`joint clock`, the default of `compendium predict`.
#
# ```{glue} banner
# ```
#
# ```{admonition} What you will learn
# :class: tip
# - Why CpGs are not independent witnesses, and what it costs to treat them so.
# - How one covariance matrix makes shared noise cancel.
# - Why a missing CpG needs no imputation.
# - How to check that a 90 % interval deserves its name.
# ```

# %% tags=["parameters", "hide-input"]
cohort = "embedded:blood"  # a file, geo:GSE…, or a list of them
samples = None  # a sheet of ages, if the cohort has none
where = {}  # keep only some samples, such as {"group": "control"}
validation_studies = []  # by default, split as the WKDE paper did
n_splits = 10  # the most splits of the studies that are run
n_training = 1029  # the size of the WKDE paper's training set
n_sites = 27  # how many CpGs each clock uses
seed = 0

# %%
import numpy as np
import pandas as pd
from scipy.special import softmax

from compendium import JointClock, WKDEClock
from compendium.book.chapter import Chapter
from compendium.figures import joint_clock as draw
from compendium.models.sites import choose_sites
from compendium.models.wkde import paper_splits

chapter = Chapter("joint_clock")

# %% [markdown]
# To be fair to WKDE, we train and validate on the same samples as [its own chapters](weighting.ipynb) do.

# %%
everyone = chapter.read(cohort, samples, where=where)
splits = paper_splits(everyone, validation_studies, n_training, seed, n_splits)
training, validation = splits[0].training, splits[0].validation
chapter.say(splits.describe())

# %% [markdown]
# ## A curve for each CpG
#
# We first build a small version by hand, on the CpGs most correlated with age.
# Methylation changes fast in childhood and steadily afterwards, so we give each CpG $k$ a line with a bend, $\mu_k(a)$.
# Its beta value $x_k$ at age $a$ is that curve plus a *residual* $\varepsilon_k$:
#
# $$
# x_k = \mu_k(a) + \varepsilon_k, \qquad \mu_k(a) = c_{k0} + c_{k1}\, a + c_{k2} \log(1 + a / 6).
# $$
#
# That is three numbers for a CpG, where a {term}`density map` has thousands, and every training sample helps to find them.
# To keep this version short, we fill the few {term}`gaps <gap>` with training means; the real clock will not.

# %%
sites = choose_sites(training.betas, training.age, n_sites).index
means = training.betas[sites].mean()
known = training.betas[sites].fillna(means).to_numpy()
unseen = validation.betas[sites].fillna(means).to_numpy()


# %%
def basis(age):
    return np.c_[np.ones(len(age)), age, np.log1p(np.maximum(age, 0) / 6)]


coefficients = np.linalg.lstsq(basis(training.age), known)[0]
residuals = known - basis(training.age) @ coefficients
ages = np.linspace(training.age.min(), training.age.max(), 500)
curves = basis(ages) @ coefficients

# %% tags=["hide-input"]
chapter.figure(
    draw.curves_and_residuals(training, sites, ages, curves, residuals),
    "Left: the CpGs most correlated with age, and their curves. "
    "Right: how the residuals of all chosen CpGs correlate with each other.",
    alt="Methylation against age with fitted curves, beside a matrix of correlations.",
    data=training,
)

# %% [markdown]
# Age has been taken out of the right-hand panel.
# If each CpG erred by itself, all but the diagonal would be white.
# Any colour there is noise that CpGs share: the mix of cells in the tube, the chip, the laboratory's normalisation.
#
# ## Separate densities count the same mistake many times
#
# Independent evidence multiplies.
# So the obvious clock gives each CpG a normal density about its curve, with the standard deviation $\sigma_k$ of its residuals.
# Adding up the logs gives the log of the {term}`likelihood`, which says how probable the sample $x$ would be at age $a$:
#
# $$
# \log p(x \mid a) = -\tfrac12 \sum_k \frac{(x_k - \mu_k(a))^2}{\sigma_k^2} + \text{constant}.
# $$
#
# To let the CpGs err together, we use the multivariate normal instead.
# Its {term}`covariance` matrix $\Sigma$ says how the residuals of each pair of CpGs vary together:
#
# $$
# \log p(x \mid a) = -\tfrac12\, (x - \mu(a))^\top \Sigma^{-1} (x - \mu(a)) + \text{constant}.
# $$
#
# If $\Sigma$ is zero off its diagonal, this is the first formula again, so one function serves both.
# It turns the likelihoods into probabilities over the ages, and reports their median and their middle 90 %.


# %%
def estimate(values, covariance):
    weights = np.linalg.solve(covariance, curves.T)
    log_likelihood = values @ weights - (curves.T * weights).sum(axis=0) / 2
    below = softmax(log_likelihood, axis=1).cumsum(axis=1)
    levels = {"age_low": 0.05, "predicted_age": 0.5, "age_high": 0.95}
    found = {name: ages[(below >= p).argmax(axis=1)] for name, p in levels.items()}
    return pd.DataFrame(found, validation.betas.index)


# %% [markdown]
# We judge a clock by its {term}`median error`, and an interval by its width and its {term}`coverage`: the share of people whose interval holds their real age.


# %%
def score(table):
    age = validation.age
    covered = age.between(table["age_low"], table["age_high"])
    return {
        "median error": (table["predicted_age"] - age).abs().median(),
        "interval width": (table["age_high"] - table["age_low"]).median(),
        "coverage, %": 100 * covered.mean(),
    }


# %%
# The small ridge keeps the matrix invertible when samples are few.
together = residuals.T @ residuals / len(residuals) + 0.005**2 * np.eye(len(sites))
separate = np.diag(together.diagonal())
by_hand = {
    "separate": estimate(unseen, separate),
    "together": estimate(unseen, together),
}
scores = pd.DataFrame({name: score(table) for name, table in by_hand.items()}).T
chapter.table(
    scores.rename_axis("CpGs"),
    "The same CpGs and curves on the validation samples, without and with their "
    "correlations. Errors and widths are in years.",
)

# %% tags=["bookkeeping"]
from compendium.book.findings import joint_clock as findings

findings.by_hand(chapter, scores)

# %% [markdown]
# Coverage should be 90 %.
# It is {glue:text}`separate_coverage` % with separate densities and {glue:text}`joint_coverage` % with the CpGs together.
#
# To see why the two can differ, suppose that the curves are straight, with slopes $d$.
# The estimated age $\hat a$ is then a weighted sum of the CpGs, with these weights $w$ and this variance:
#
# $$
# w = \frac{\Sigma^{-1} d}{d^\top \Sigma^{-1} d}, \qquad \operatorname{Var}(\hat a) = \frac{1}{d^\top \Sigma^{-1} d}.
# $$
#
# With a diagonal $\Sigma$, every weight has the sign of its slope, and the variance falls towards zero as CpGs are added.
# But if an unusual cell mix pushes them all in the direction of old age, they all vote for the same wrong answer, and the clock takes that for agreement.
# The full $\Sigma$ knows which departures come together, and sets the weights so that they cancel.
# It can even use a CpG that ignores age, as a gauge of the noise to subtract from the others.
#
# ## From the sketch to the clock
#
# A new {term}`study` is the harshest case of shared noise, since its {term}`batch effect` moves every sample in the same way.
# `JointClock` adds to our sketch what it needs to meet one.
# It takes five steps: it fits the curves, estimates the noise, chooses the CpGs, works out the probability of each age, and widens the intervals.
# The rest of the chapter does not depend on the details, so you can skip to the code on a first reading.
# Each step has a file in `compendium/models/joint`, and the names in capitals are constants at the top of that file.
#
# **1. Curves** (`curves.py`).
# With $t$ the age as a share of the oldest trained one, the curve of a CpG in study $s$ is
#
# $$
# \mu_k(a) + b_{sk} = c_{k0} + c_{k1}\, t + c_{k2} \log(1 + 17\, t) + c_{k3}\, e^{-100\, t} + b_{sk}.
# $$
#
# The two bends are for growing up (`GROWTH_SCALE`) and for infancy (`INFANCY_SCALE`).
# The offset $b_{sk}$ is how high or low study $s$ reads that CpG.
# Studies differ in age, so without the offsets a curve would mistake their batch effects for ageing.
# A penalty on large offsets (`OFFSET_PENALTY`) keeps them from absorbing real ageing.
# Each sample is weighted by one over the square root of its study's size, so that a large study does not decide the curves alone.
#
# **2. Noise** (`noise.py`).
# Let $W$ be the covariance of the residuals, $B$ that of the offsets, and $\sigma$ the standard deviation (SD) of a typical CpG.
# A sample from a new study departs from the curves with covariance
#
# $$
# \begin{aligned}
# \Sigma = {} & (1 - \lambda)\, W + (\lambda + 0.05) \operatorname{diag} W \\
# & + 0.5\, B + 1.5 \operatorname{diag} \tfrac12 (B + \kappa W) \\
# & + (0.5\, \sigma)^2\, \mathbf{1}\mathbf{1}^\top + (\sigma / 8)^2 I.
# \end{aligned}
# $$
#
# The first line shrinks the correlations towards zero when the number of samples $n$ is small, with $\lambda = 40 / (40 + n)$ (`HALF_TRUST_SAMPLES`, `RIDGE`).
# The second expects the new study to differ partly as the known ones do, and partly in ways of its own (`SHARED_OFFSET_WEIGHT`, `OWN_OFFSET_WEIGHT`).
# A few studies measure $B$ poorly, so its diagonal is averaged with that of $W$, scaled by $\kappa = \operatorname{tr} B / \operatorname{tr} W$.
# The third line lets the whole sample shift, and gives every CpG some noise (`SHIFT_SD`, `FLOOR_SD`).
# The model also lets all of a sample's values lie further from one half, or nearer to it (`STRETCH_SD`), which is roughly what another normalisation does.
#
# **3. Selection** (`selection.py`).
# The CpGs most correlated with age tend to repeat each other.
# So CpGs are added one by one, each time the one that most lowers the variance of the estimated age, $1 / d^\top \Sigma^{-1} d$, summed over three ages (`TARGET_AGES`).
#
# **4. Posterior** (`posterior.py`).
# The posterior is the probability of each age, given the sample.
# It is found as in our `estimate`, but with a mild *prior*: a preference for ages like those of the training set.
# Probes fail, and some sit on a genetic variant, so a value that contradicts all the other CpGs is moved towards what they predict (`OUTLIER_SDS`).
#
# **5. Widening** (`widening.py`).
# The model is only roughly true, so its own intervals are not yet to be believed.
# Steps 1 to 4 are repeated with samples left out, or whole studies if there are three or more.
# The left-out samples are predicted in three ways: as they are, from random panels of their CpGs, and with added noise (`MOST_NOISE`).
# A quantile regression, which fits a percentile instead of a mean, then finds how much to stretch the intervals so that they cover 90 %.
# That factor depends on age, on the missing CpGs, and on the sample's {term}`misfit`, its distance from the curves.
# Studies that were gathered together differ less than the next laboratory will, so the shipped clock also allows for an unknown offset (`lab_offset`).

# %%
clock = chapter.fit(JointClock(n_sites), training)
wkde = chapter.fit(WKDEClock(n_sites, random_state=seed), training)
joint_table = clock.predict_table(validation.betas)
predictions = {
    "WKDE": wkde.predict(validation.betas),
    "Joint clock": joint_table["predicted_age"],
}

# %% tags=["hide-input"]
chapter.figure(
    draw.side_by_side(validation, predictions),
    f"Ages of the validation samples by WKDE and by the joint clock. Both learned from "
    f"the same {len(training):,} samples, and chose up to {n_sites} CpGs.",
    alt="Predicted against real age for WKDE and for the joint clock.",
    data=validation,
    store="left_out_ages",
)

# %% [markdown]
# ## Across studies
#
# Within a study, shared noise scatters people around their age.
# Between studies it becomes an {term}`offset`, which no number of samples will average away.
# One split can be lucky, so we compare the two clocks on every split of the studies that follows the paper's design.
# Judge by the adults: the paper mostly tested adults, and children are easy for a clock whose curves bend.

# %% tags=["bookkeeping"]
findings.like_for_like(chapter, splits, wkde, clock)

# %% [markdown]
# A harder test makes each study in turn the {term}`left-out study`, and repeats everything without it, the choice of CpGs included.
# We put only the joint clock to it.
# WKDE needs people of every age to train on, and leaving out the one study of children or of the very old denies it that.

# %% tags=["bookkeeping"]
findings.each_study_left_out(chapter, splits.cohort, clock)

# %% [markdown]
# The clock's design was chosen while looking at nine studies of GSE207605, so its figures on those are somewhat optimistic. Its [model card](../docs/clocks.md) also scores it on other studies.
#
# ## When CpGs go missing
#
# Arrays change, probes fail, and a laboratory may measure only a handful.
# Most clocks need a number for every CpG, so someone must invent one.
# A multivariate normal does not: the distribution of the CpGs that remain is found by striking the others from $\mu$ and $\Sigma$.
# With less evidence, the answer simply gets wider.

# %%
betas = validation.betas[clock.sites_]
person = (validation.age - validation.age.median()).abs().idxmin()
counts = np.unique(np.geomspace(1, betas.shape[1], 12).round().astype(int))
# A row for each count, in which the person has only the clock's first CpGs.
fewer = pd.DataFrame({count: betas.loc[person].iloc[:count] for count in counts}).T
probabilities = clock.distribution(fewer)
intervals = clock.predict_table(fewer)

# %% tags=["hide-input"]
chapter.explore(
    draw.losing_sites(probabilities, intervals, validation.age[person]),
    "One person's probability of each age, as the clock is given fewer and fewer of its "
    "CpGs. The shaded part is the 90 % interval.",
    alt="A bell-shaped curve over age that widens as CpGs are removed.",
    data=validation,
)

# %% [markdown]
# A wider interval may still be too narrow.
# So we give each validation sample a random few of the CpGs, and count how often the interval still holds the truth.

# %%
rng = np.random.default_rng(seed)
# Each sample takes the CpGs in one of fifty random orders.
orders = rng.random((50, betas.shape[1])).argsort(axis=1)
rank = rng.choice(orders, len(betas))
thinned = {
    count: clock.predict_table(betas.where(rank < count)) for count in counts
}

# %% tags=["hide-input"]
chapter.figure(
    draw.calibration(thinned, joint_table, validation.age),
    "Error, interval and coverage as CpGs go missing (left), and in each fifth of the "
    "predicted ages with all CpGs (right). Counts at which most samples are refused an "
    "age are not drawn.",
    alt="Four line charts: error and interval above, and coverage below, against the "
    "number of CpGs and against predicted age.",
    data=validation,
    store="calibration",
)

# %% tags=["bookkeeping"]
findings.with_fewer_sites(chapter, splits, thinned)

# %% [markdown]
# ## Is this person an adult?
#
# A row of `distribution` gives the probability of each year of age, so any question about age is a sum.
# `predict_table` does that sum for us if we give it `older_than`.
# The chance of being an adult always agrees with the interval: it passes 0.95 just when the whole 90 % interval lies above 18.

# %%
adult = clock.distribution(betas).loc[:, 18:].sum(axis=1, skipna=False)
verdict = pd.cut(
    adult, [-1, 0.05, 0.95, 2], labels=["minor", "cannot say", "adult"]
)
truth = validation.age.ge(18).map({False: "under 18", True: "18 or over"})
chapter.table(
    pd.crosstab(truth.rename("real age"), verdict),
    "The validation samples by their real age, and by what the clock says when it must "
    "be 95 % sure.",
)

# %% [markdown]
# Most people are far from 18, which makes such a table look better than it is.
# The [model card](../docs/clocks.md) counts the mistakes among teenagers alone.
#
# ## When no age fits
#
# Probabilities add up to one even if every age explains the sample badly.
# So the clock also reports how far the sample lies from the curves at its best age, as a multiple of what is usual: its {term}`misfit`.
# To see it work, we spoil the validation samples on purpose, by giving each CpG's column the name of its neighbour.
# We also try their average, in which each person's own noise has cancelled, so that it should fit too well.

# %%
mislabelled = betas.set_axis(np.roll(betas.columns, 1), axis="columns")
misfits = {
    "real": joint_table["misfit"],
    "mislabelled": clock.predict_table(mislabelled)["misfit"],
    "average": clock.predict_table(betas.mean().to_frame().T)["misfit"],
}

# %% tags=["bookkeeping"]
findings.misfit(chapter, misfits, clock.misfit_limit_)
chapter.finish()

# %% [markdown]
# ## Where this fails
#
# - **A batch that looks just like ageing cannot be cancelled.** A study can still be off by a few years as a whole. Compare groups within a study, or [calibrate the clock](../docs/howto/calibrate.md) on some samples of known age.
# - **90 % is an average.** A study's offset moves all of its samples at once, so one study may be covered less and another more.
# - **One training study teaches nothing about the next.** The intervals then hold only for samples from the same laboratory and pipeline.
# - **The interval is for calendar age.** Someone outside it is unusual, as one person in ten must be. That is no diagnosis.
# - **A clock that tracks the calendar better is not a better measure of health.** It gets there by ignoring whatever else varies.
#
# ## Exercises
#
# **1. A useful CpG that ignores age.**
# Two CpGs have noise with an SD of 0.03 and a correlation of 0.9.
# The first gains 0.005 a year, and the second nothing.
# What is the SD of the estimated age from the first alone, and from both?
# What weight does the second get?

# %% tags=["solution"]
# The second measures the noise of the first, and is subtracted from it.
slopes = np.array([0.005, 0])
weights = np.linalg.solve(0.03**2 * np.array([[1, 0.9], [0.9, 1]]), slopes)
print(
    f"alone: {0.03 / 0.005:.1f} years; both: {(slopes @ weights) ** -0.5:.1f} years"
)
print("years per unit of methylation:", (weights / (slopes @ weights)).round())

# %% [markdown]
# **2. Play the other laboratory.**
# Add 0.03 to every validation value, as a different background correction might.
# How far does the median estimate move with separate densities, with the sketch's covariance, and with `JointClock`?

# %% tags=["solution"]
# A shift is harmless only if the weights add up to about zero.
shifted = {
    "separate": estimate(unseen + 0.03, separate),
    "together": estimate(unseen + 0.03, together),
    "JointClock": clock.predict_table(betas + 0.03),
}
before = by_hand | {"JointClock": joint_table}
for name, table in shifted.items():
    moved = table["predicted_age"] - before[name]["predicted_age"]
    print(f"{name:>10}: {moved.median():+.1f} years")

# %% [markdown]
# **3. Fill in, or leave out?**
# Remove every second CpG.
# Compare leaving them out with filling in the training means, as many tools do.

# %% tags=["solution"]
# A filled-in mean is false evidence for an average age, and the clock believes it.
half = betas.iloc[:, ::2].reindex(columns=betas.columns)
for name, given in [
    ("left out", half),
    ("filled", half.fillna(training.betas.mean())),
]:
    error = (clock.predict(given) - validation.age).abs().median()
    print(f"{name:>8}: median error {error:.1f} years")

# %% [markdown]
# ## References
#
# ```{footbibliography}
# ```
