# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Weighting the maps
#
# Should every CpG have an equal say?
# The WKDE paper {footcite}`wkde2025` found that its plain sum of maps, which looked good on the training set, typically missed by 9 years in other studies.
# Giving each map a weight, found by a {term}`genetic algorithm`, brought that down to 4.
# The same recipe failed with 491 CpGs in place of 27.
# This chapter rebuilds Figure 2A–D, and asks how much of the result is luck: of the split, of the search, and of who was there to train on.
#
# ```{glue} banner
# ```
#
# ```{admonition} What you will learn
# :class: tip
# - Why a random split flatters a clock, and a {term}`left-out study` does not.
# - How to keep the choice of a split from deciding the result.
# - How a genetic algorithm searches where there is no slope to follow.
# - What to compare when two runs of a random search disagree.
# - What a scarce age and a missing CpG cost.
# ```

# %% tags=["parameters", "hide-input"]
cohort = "embedded:blood"  # a file, geo:GSE…, or a list of them
samples = None  # a sheet of ages, if the cohort has none
where = {}  # keep only some samples, such as {"group": "control"}
validation_studies = []  # by default, every split that meets the rule below
n_splits = 10  # if more splits meet it, this many are drawn at random
n_training = 1029  # the size of the paper's training set
n_sites = 27  # CpGs in the small clocks
n_sites_large = 491  # or as many as the cohort has
n_seeds = 5  # how often the search is repeated
seed = 0

# %%
import numpy as np
import pandas as pd

from compendium import WKDEClock
from compendium.book.chapter import Chapter
from compendium.figures import weighting as draw
from compendium.models.linear import AverageClock, MultivariableClock
from compendium.models.wkde import paper_splits
from compendium.stats.accuracy import accuracy

chapter = Chapter("weighting")

# %% [markdown]
# ## A fair test
#
# Samples that are measured together share a {term}`batch effect`: a small shift at each CpG that comes from the laboratory.
# A clock that has seen some samples of a {term}`study` has learnt that study's shifts, and so does better on the rest of it than it will on yours.
# The paper therefore trains on seven studies, and keeps six others as its {term}`validation set`.
#
# Our studies are not the paper's, so we must choose which of them train.
# That choice can double the error, and anyone who makes it after seeing the errors can have the answer that they like.
# So we take a rule from the paper's design, which looks only at ages, and run every split that meets it:
#
# 1. **Training fills every bin.** It takes people aged 1 to 101, with at least 15 in each five-year bin up to 90, and 15 older than that.
# 2. **Validation keeps to the paper's ages,** 2 to 79.
# 3. **The sides are of like size.** More than half of the studies train, and at least a third validate.
#
# A cohort that cannot meet the rule gets a single split: every second study validates or, if there is only one study, a random part of it.

# %%
everyone = chapter.read(cohort, samples, where=where)
splits = paper_splits(everyone, validation_studies, n_training, seed, n_splits)
training, validation = splits[0].training, splits[0].validation
chapter.say(splits.describe())

# %% [markdown]
# ## What a weight does
#
# The clock of the [last chapter](kde_construction.ipynb) adds one row from each {term}`density map`.
# Now each row is first multiplied by a weight $w_k$ between −10 and 10, and the peak of the sum is the predicted age $\hat a_l$ of sample $l$.
# We want the weights with the smallest *loss*, the total distance from the real ages $a_l$:
#
# $$
# \hat a_l = \operatorname*{argmax}_a \sum_k w_k K_k(a, m_{lk}),
# \qquad
# \text{loss}(w) = \sum_l \lvert a_l - \hat a_l \rvert .
# $$
#
# The rows do not depend on the weights, so we look them up once.
# Scoring a set of weights is then a product and an `argmax`.
# We divide the loss by the number of samples, so that it reads in years.

# %%
plain = chapter.fit(WKDEClock(n_sites, weighted=False, random_state=seed), training)
rows = plain.rows(training.betas)  # samples × CpGs × ages


def mean_error(weights):
    predicted = plain.ages_[(weights @ rows).argmax(axis=1)]
    return np.abs(predicted - training.age).mean()


# %%
equal = np.ones(len(plain.sites_))
guesses = np.random.default_rng(seed).uniform(-10, 10, (150, len(equal)))
best_guess = min(mean_error(weights) for weights in guesses)

# %% tags=["bookkeeping"]
from compendium.book.findings import weighting as findings

chapter.glue(equal=mean_error(equal), best_guess=best_guess)

# %% [markdown]
# With equal weights the {term}`mean error` is {glue:text}`equal` years, and the best of 150 random guesses gives {glue:text}`best_guess`.
# Most models are improved by nudging their weights downhill, but here there is no downhill.
# Ages come in whole steps, and a tiny change of weights leaves every peak where it was, so the loss is a staircase: flat almost everywhere.
#
# A genetic algorithm needs no slope.
# The paper uses the one in the R package EmiR.
# Its first generation is 150 such guesses, and it makes each of 99 more in four steps:
#
# 1. **Rank** the candidates by their loss, and keep the best 60.
# 2. **Breed** 90 new ones, each a random blend of two survivors, the better ones being chosen more often.
# 3. **Mutate** about a tenth of all weights, by drawing them afresh. Only the best candidate is spared.
# 4. **Score** everyone again.
#
# ## Four clocks on the same CpGs
#
# The paper sets the two density clocks beside two linear ones.
# The *multivariable* clock is the linear regression of the primer: it fits all the CpGs at once, and so learns a weight for each.
# The *average* clock fits one line for each CpG and averages their answers, so every CpG has an equal say.


# %%
def four_clocks(n_sites, training):
    clocks = {
        "unweighted": WKDEClock(n_sites, weighted=False, random_state=seed),
        "multivariable": MultivariableClock(n_sites),
        "average": AverageClock(n_sites),
        "weighted": WKDEClock(n_sites, random_state=seed),
    }
    return {name: chapter.fit(clock, training) for name, clock in clocks.items()}


small = four_clocks(n_sites, training)

# %% tags=["hide-input"]
chapter.figure(
    draw.four_clocks(small, validation),
    f"Predicted against real age in the validation samples of one split, for four clocks that use the same {len(plain.sites_)} CpGs. Points on the grey line are perfect predictions.",
    alt="Four scatter plots of predicted against real age, one for each clock.",
    store="four_clocks",
    data=validation,
)

# %% tags=["bookkeeping"]
findings.show_stored(chapter, splits, "four_clocks")

# %% [markdown]
# A cloud that is flatter than the line belongs to a clock that pulls everyone towards middle age, which {term}`R²` does not notice and the {term}`median error` does.
#
# ## Every split, and more CpGs
#
# One split is one draw, so we now score the four clocks on all of them.
# The paper also repeats everything with 491 CpGs, and calls each set of CpGs a *signature*.
# Our large signature is as big as that, or else all that the cohort has.


# %%
def score(n_sites, split):
    clocks = four_clocks(n_sites, split.training)
    return pd.DataFrame(
        {"clock": name, "CpGs": len(clock.sites_), "side": side}
        | accuracy(people.age, clock.predict(people.betas)).to_dict()
        for name, clock in clocks.items()
        for side, people in split.sides.items()
    )


# %%
scores = pd.concat(
    score(size, split).assign(signature=signature, split=number)
    for signature, size in {"small": n_sites, "large": n_sites_large}.items()
    for number, split in enumerate(splits)
)

# %% tags=["hide-input"]
chapter.figure(
    draw.errors_by_split(scores),
    "Median error in validation, for four clocks with a small and a large set of CpGs. Each dot is one split into training and validation, and the bar marks their median.",
    alt="A dot plot of median error with a row for each clock, for the small and for the large signature.",
    store="splits",
    data=everyone,
)

# %% tags=["bookkeeping"]
findings.signatures(chapter, splits, scores)

# %% [markdown]
# The paper reports two failures, and blames its CpGs for both.
# Its plain sum fails in validation, it suggests, because some CpGs shift from study to study.
# Its large weighted clock fails through weaker CpGs and {term}`overfitting`.
# [The blood data that this book uses by default, and its stored studies](../data.md), cannot test either explanation.
# They hold only CpGs that were picked for following age across all studies, which weeds out the weak and the unsteady.
# So if the weights gain little here, they may still gain much on a whole array.
#
# For the large clock there is another suspect: the search may simply fail.
# Mutation redraws a tenth of the weights in every generation, which is about 3 of 27 but about 49 of 491.
# The more that are redrawn at once, the less likely the result is to be an improvement.
# The training error helps to tell overfitting from a failed search.
# If the extra weights overfit, the large clock's training error is *lower* than the small clock's; if the search failed, it is not.
#
# ## Does the search converge?
#
# We repeat the small clock's fit with other seeds, each of which draws its own people for the maps and its own starting guesses.

# %%
seeds = range(seed, seed + max(n_seeds, 2))
repeats = [chapter.fit(WKDEClock(n_sites, random_state=s), training) for s in seeds]
large = four_clocks(n_sites_large, training)["weighted"]

# %% tags=["hide-input"]
chapter.figure(
    draw.searches(repeats, large),
    "The genetic algorithm with several seeds. Left: the loss of the best candidate as the search goes on, with one search for the large signature. Right: each seed's final weights, scaled because only their ratios matter.",
    alt="Falling curves of error by generation, beside a dot plot of weights that scatter for most CpGs.",
    data=training,
)

# %% tags=["bookkeeping"]
findings.searches(chapter, repeats, large, validation)

# %% [markdown]
# CpGs that all follow age carry much the same information, so different weights can give nearly the same ages.
# Compare two such clocks by their predictions, and read no biology into the sign of a weight.
#
# Negative weights have another consequence.
# The paper divides the weighted curve by its sum and calls the result a probability, but a probability cannot be below zero.

# %%
clock = small["weighted"]
curves = clock.curves(validation.betas)
negative = (curves.min(axis=1) < -0.001 * curves.max(axis=1)).mean()

# %% tags=["bookkeeping"]
chapter.glue(negative=round(100 * negative, 1), limit=100 * clock.max_missing_)

# %% [markdown]
# In this run the curve dips below zero, by more than a thousandth of its peak, for {glue:text}`negative` % of the validation samples.
# So this book calls it a *curve*, and uses only its peak.
# A curve may even lie wholly below zero, and would then "peak" at ages that nobody had, where every map is empty.
# That is why the package, unlike the paper, looks for the peak only near the ages that it was trained on.
#
# ## What does a scarce age cost?
#
# The first part of our rule asks for full bins, and here is why.
# A map has little density at an age that few of its people had, so the sum seldom peaks there.
# We keep only two training samples in each five-year bin from 10 to 35, and fit the weighted clock again.
# That can easily happen by accident, since most studies recruit either small children or the middle-aged.

# %%
shuffled = training.age.sample(frac=1, random_state=seed)
place_in_bin = shuffled.groupby(shuffled // 5).cumcount()
dropped = shuffled.between(10, 35, "left") & (place_in_bin >= 2)
thinned = training.subset(~dropped)
pair = {
    "all training samples": clock,
    "few aged 10 to 35": chapter.fit(clock, thinned),
}

# %% [markdown]
# We test both clocks on everyone who did not train, whatever their age or study.

# %%
others = splits.cohort.subset(splits.cohort.age.index.drop(training.age.index))
delta = pd.DataFrame(
    {
        name: fitted.predict(others.betas) - others.age
        for name, fitted in pair.items()
    }
)

# %% tags=["hide-input"]
chapter.figure(
    draw.scarce_ages(others.age, delta, scarce=(10, 35)),
    "Predicted minus real age for people who were not in the training set. The weighted clock on the left was trained on all training samples, and that on the right on only two for every five years of the shaded ages. The line joins the medians of five-year bins.",
    alt="Two scatter plots of delta age against age, with the ages from 10 to 35 shaded.",
    store="scarce_ages",
    data=others,
)

# %% tags=["bookkeeping"]
findings.scarce_ages(chapter, splits, others.age, delta, scarce=(10, 35))

# %% [markdown]
# A streak that slopes down to the right is a group of people of different ages who are all given the same one: the nearest age that was common in training.
#
# Now look at both ends of the left panel, where full bins are no cure.
# Part of each bell falls off the end of the axis, and nobody stands beyond the end to make up for it, so the maps fade there.
# Infants are made too old, and the very old too young.
# The paper's validation runs from 2 to 79 years, and so does not show the worst of this.
# Before you trust a density clock with a person, ask how many people of that age it has seen; `clock.short_bins()` lists the ages at which it had too few.
#
# ## What does a missing CpG cost?
#
# Real files have {term}`gaps <gap>`.
# A common shortcut fills them with zero, which tells the clock that the CpG was measured and is unmethylated.
# Our clock leaves the CpG out of the sum.
# To see the difference, remove CpGs at random from each validation sample, and try the shortcut on the multivariable clock too.


# %%
def error_of(predicted):
    return accuracy(validation.age, predicted)["median_error"]


def peaks(betas):
    return clock.curves(betas).dropna().idxmax(axis=1).reindex(betas.index)


complete = validation.betas[clock.sites_]
chance = np.random.default_rng(seed).random(complete.shape)

# %%
errors = {}
for share in np.arange(10) / 10:
    with_gaps = complete.mask(chance < share)
    with_zeros = complete.mask(chance < share, 0)
    errors[share] = {
        "weighted, left out": error_of(peaks(with_gaps)),
        "weighted, zeros": error_of(peaks(with_zeros)),
        "multivariable, zeros": error_of(
            small["multivariable"].predict(with_zeros)
        ),
    }

# %% tags=["hide-input"]
chapter.figure(
    draw.missing_sites(pd.DataFrame(errors).T, clock.max_missing_),
    "Validation error as CpGs go missing at random, and are either left out or filled with zeros. Past the dotted line, the weighted clock refuses to give an age.",
    alt="Three curves of error against the share of CpGs removed.",
    data=validation,
)

# %% [markdown]
# A zero moves a linear clock by the CpG's whole contribution.
# A density clock is more forgiving: in most maps nobody had 0 %, so that row is empty and a zero adds nothing to the sum.
# But at a CpG that starts life unmethylated, a zero is a vote for infancy.
#
# Whenever a density clock is fitted, it runs this experiment on its own training samples.
# It finds how much of its total weight it can lose before its mean error grows by half, and never allows more than 50 %.
# For this clock the limit is {glue:text}`limit` %, the dotted line.
# `predict` gives no age to a sample that lacks more, which is why we read the peaks from `curves` here.
#
# ## The paper's numbers and ours

# %% tags=["bookkeeping"]
findings.claims(chapter, splits, scores)
chapter.finish()

# %% [markdown]
# ## Where this fails
#
# - **The weights are fitted on all training samples,** uneven as their ages are. They can bring back the pull towards common ages that the binning removed.
# - **The splits are not independent.** They share most of their studies, so their range is no confidence interval, and a new laboratory may fall outside it.
# - **Chosen CpGs flatter every clock here,** the weighted one too, since the studies that validate had a say in the choice. Only whole arrays make a study wholly unseen.
# - **The search is noisy.** Report the seed, and keep the fitted clock instead of refitting it.
# - **Weights cannot undo a batch effect** that the training studies did not show. [Benchmarking](benchmarking.ipynb) looks at each study in turn.
# - **R² depends on the spread of ages.** The same clock scores lower on a narrower cohort, so R² from two cohorts can differ for that reason alone.
#
# ## Exercises
#
# **1. Only ratios matter.**
# Use `mean_error` to score the fitted weights, the same weights times 7, and the same weights times −1.
# Explain the three results.

# %% tags=["solution"]
# Stretching a curve does not move its peak. Flipping it finds the trough instead.
for factor in [1, 7, -1]:
    print(f"× {factor:>2}: {mean_error(factor * clock.weights_):.2f} years")

# %% [markdown]
# **2. A simpler search.**
# Start from equal weights.
# Three hundred times, add a little noise and keep the change if the loss falls.
# How close does this *hill climbing* get to the genetic algorithm, which tries 15,000 sets of weights?

# %% tags=["solution"]
rng = np.random.default_rng(seed)
best, loss = equal, mean_error(equal)
for _ in range(300):
    trial = best + rng.normal(0, 0.3, len(best))
    if (trial_loss := mean_error(trial)) < loss:
        best, loss = trial, trial_loss
print(f"hill climbing {loss:.2f} years; genetic algorithm {clock.history_[-1]:.2f}")

# %% [markdown]
# **3. Plant a batch effect.**
# Add 0.03 to every validation value, as another laboratory might.
# Which of the four clocks moves most?

# %% tags=["solution"]
# CpGs that rise with age and CpGs that fall push in opposite directions, so a clock
# is safe from a common shift only if the two kinds happen to balance.
for name, fitted in small.items():
    moved = fitted.predict(complete + 0.03) - fitted.predict(complete)
    print(f"{name:>13}: {np.nanmedian(moved):+.1f} years")

# %% [markdown]
# ## References
#
# ```{footbibliography}
# ```
