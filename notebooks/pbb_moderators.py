# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Does an exposure speed up the pacemaker?
#
# In 1973 a fire retardant, polybrominated biphenyl (PBB), was mixed into cattle feed in Michigan by mistake.
# The people who ate from those farms still carry it in their blood.
# Has it aged them?
# The pacemaker paper {footcite}`pacemaker2024` took 679 of them, trained two models on half, and tested the rest.
# It found that the {term}`state` of a {term}`pacemaker` depends on PBB (p = 5.9 × 10⁻¹⁰), while the age predicted by an {term}`elastic net` does not (p = 0.141).
# This chapter rebuilds that test for any column of a sample sheet, and then makes it sturdier.
# To test an exposure of your own with ready-made clocks, [use the report](../docs/howto/exposure.md).
#
# ```{glue} banner
# ```
#
# ```{admonition} What you will learn
# :class: tip
# - Why a {term}`moderator` must be tested among people of the same age, whom the model has not seen.
# - Why to test both an exposure and its logarithm.
# - How to keep a finding from depending on one split of the people.
# - How to check an analysis on data with a planted effect, and with none.
# - How to test whether two models really disagree.
# ```

# %% tags=["parameters", "hide-input"]
cohort = "simulated:pbb"  # a file, or geo:GSE…
samples = None  # a sheet with age and the factor, if the cohort lacks them
where = {}  # keep only some samples, such as {"group": "control"}
factor = "exposure"  # a sheet column of amounts or levels, or a list of them
baseline = None  # the level to compare the others with, such as "never"
adjust = []  # columns to adjust for, besides age, sex and cell mix
pooled = False  # one regression for all studies, in place of one for each
cluster = None  # a column such as family, person or batch
max_female = None  # drop sex where a larger share is female
min_correlation = None  # these four are as in the last chapter
max_residual = None
preference = None
max_error = None
min_cluster = 10
zero_sum = True  # the form of the pacemaker that the authors ran
folds = 5  # of the elastic net
test_share = 0.5  # of the people, in the paper's single split
repeats = 10  # of the cross-fitting
seed = 1

# %%
import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

from compendium import ElasticNetClock, Pacemaker
from compendium.arrays.covariates import with_covariates
from compendium.book.chapter import Chapter
from compendium.figures import pbb_moderators as draw
from compendium.models import cross_fit, score_table
from compendium.models.clusters import select_sites
from compendium.models.splits import stratified_split
from compendium.stats import Exposures
from compendium.stats.moderators import moderator_test

chapter = Chapter("pbb_moderators")

# %% [markdown]
# ## The people and their exposure
#
# The Michigan cohort is public, as GSE116339, but it takes four gigabytes, so only the `geo` {term}`plan` downloads it.
# By default the chapter runs on a {term}`stand-in`: real blood samples, given a made-up exposure.
# The stand-in comes in two versions, or *arms*.
# In its *planted* arm the exposure ages every CpG by a known amount.
# In its *null* arm the same people have the same exposure, and it does nothing.
# A sound analysis must find an effect in the first and none in the second.
#
# We call the column under test the *factor*.
# It can hold amounts, such as a dose, or levels, such as smoker and non-smoker.
# `with_covariates` fills in sex and cell fractions where the sheet lacks them and the CpGs can tell them.
# `Exposures` holds the factor with the columns to adjust for, and will run the tests.
# Before testing the factor, we look at it.

# %%
people = with_covariates(chapter.read(cohort, samples, where=where))
people = people.subset(people.age.notna())
exposures = Exposures(
    people.samples,
    factor,
    baseline=baseline,
    adjust=adjust,
    pooled=pooled,
    cluster=cluster,
    max_female=max_female,
)

# %% tags=["bookkeeping"]
from compendium.book.findings import pbb_moderators as findings

findings.describe(chapter, people, exposures)

# %% tags=["hide-input"]
chapter.figure(
    draw.against_age(exposures.table, people.age),
    "Each person's value of the factor under test, against their age.",
    alt="A panel for each factor, with age along the bottom and a mark for each person.",
    data=people,
)

# %% [markdown]
# Look for two things.
# One is a slope: a pollutant that lingers is usually higher in the old, so it will go with anything that goes with age.
# The other is a long tail: if a few people carry a hundred times the usual dose, a straight line through the raw amounts is mostly about them.
# The authors' code uses the raw amount of one compound, PBB-153.
# We test any amount both as given and *logged*: by its natural logarithm, on which one unit is a dose 2.7 times as large.
#
# ## Train on one half, test on the other
#
# Half of the people, balanced by age and sex, choose the CpGs and fit both models as in the [last chapter](epm_universal.ipynb).
# The models never see the exposure.
# Only the other half is tested, because an elastic net with many CpGs can fit its own training ages almost perfectly, which leaves nothing there for an exposure to explain.

# %%
cuts = {
    "min_correlation": min_correlation,
    "max_residual": max_residual,
    "preference": preference,
    "max_error": max_error,
    "min_cluster": min_cluster,
    "random_state": seed,
}
pacemaker = Pacemaker(None, zero_sum=zero_sum, folds=min(10, len(people) // 8))
net = ElasticNetClock(folds=folds)


# %%
def choose(half):
    return chapter.cached(select_sites, half.betas, half.age, pacemaker, **cuts)


def train(half):
    return {
        "pacemaker": chapter.fit(pacemaker, choose(half).narrow(half)),
        "elastic net": chapter.fit(net, half),
    }


# %%
is_test = stratified_split(
    people.samples, test_share, together=exposures.together, random_state=seed
)
selection = choose(people.subset(~is_test))
scores = score_table(train(people.subset(~is_test)), people)
chapter.table(
    selection.counts().to_frame().T,
    "How many CpGs and clusters each step of the selection left.",
)

# %% tags=["hide-input"]
chapter.figure(
    draw.halves(scores, is_test, people.samples),
    "The pacemaker's state and the elastic net's predicted age against age, in the half that trained them and in the other. Compare the paper's Fig. S2.",
    alt="Four panels of state or predicted age against age, for two models on the training and test halves.",
    data=people,
)

# %% [markdown]
# Each point's height above or below its line is what age does not explain.
# The question is whether the exposure explains some of it.
#
# ## The wrong test, and the right one
#
# The tempting test is to regress the state on the exposure.
# Try it where we know the answer.
# Invent a *sham* exposure that is nothing but age plus noise, and so cannot have affected anyone.
# In the formulas below, `state ~ sham` means "fit the state as a straight line in the sham".

# %%
age = people.age[is_test]
noise = np.random.default_rng(seed).normal(0, 2 * age.std(), len(age))
trial = pd.DataFrame(
    {"age": age, "root": np.sqrt(age.clip(lower=0)), "sham": age + noise}
)
trial["state"] = scores["pacemaker"]

naive = smf.ols("state ~ sham", trial).fit().pvalues["sham"]
adjusted = smf.ols("state ~ sham + age + root", trial).fit().pvalues["sham"]
print(f"sham alone: p = {naive:.2g}\nbeside age and √age: p = {adjusted:.2g}")

# %% [markdown]
# Alone, the sham borrows the effect of age.
# Beside age it has nothing left to explain, and its p-value is as likely to fall anywhere between 0 and 1.
# The question has changed from "are exposed people older?" to "among people of the same age, do the exposed look older?"
# The package's `moderator_test` always asks the second question, and with `method="paper"` it fits just this regression.

# %%
test = moderator_test(trial["state"], trial, "sham", method="paper")
print(f"moderator_test: p = {test['p'][0]:.2g}")

# %% [markdown]
# The paper's equation 4 also holds sex and the mix of cells fixed.
# As in the last chapter, $s_j$ is person $j$'s state or predicted age, $a_j$ is their age, and PC1 to PC3 sum up their {term}`cell fractions`:
#
# $$
# \begin{aligned}
# s_j = b_0 &+ b_1 a_j + b_2 \sqrt{a_j} \\
# &+ b_3\,\text{PC1}_j + b_4\,\text{PC2}_j + b_5\,\text{PC3}_j \\
# &+ b_6\,\text{female}_j + b_7\,\text{exposure}_j + \text{noise}.
# \end{aligned}
# $$
#
# Everything rests on $b_7$, the shift in the score for one more unit of exposure.
# `exposures.test` runs `moderator_test` with those further terms, once for each factor and scale.

# %%
one_split = exposures.test(scores[is_test], method="paper", training=~is_test)

# %% tags=["bookkeeping"]
findings.show_table(chapter, one_split, "The paper's test, on one half.")

# %% [markdown]
# An amount and its logarithm are in different units, so compare their p-values and not their estimates.
#
# ## A finding that does not hang on one split
#
# That table is what the paper reports, and it has two weaknesses.
# Another split would choose other CpGs, test other people and give another p-value, and half of the people are never tested at all.
#
# *Cross-fitting* cures both.
# Each half trains the models that score the other, so everyone gets a score from models that never saw them.
# We repeat that over several splits, and average each person's scores.
# No model has seen the exposure, so the averages can go into one ordinary regression.
#
# We also leave the paper's method for the package's default.
# It gives age a flexible curve, and does not assume that everyone's error is equally large.
# Without those, [a factor that goes with age is found too often](../docs/statistics.md).


# %%
def cross_fitted(cohort):
    together = exposures.together
    return cross_fit(train, cohort, repeats, together=together, random_state=seed)


averaged = cross_fitted(people)
effects = exposures.test(averaged)

# %% tags=["bookkeeping"]
findings.effects_found(chapter, people, exposures, effects, cross_fitted)

# %% [markdown]
# An interval that misses zero is a finding at the 5 % level.
# Several levels, scales or studies give chance several tries, so trust only what the corrected p-value supports.
#
# ## Do the two models disagree?
#
# The paper sets a significant result beside one that is not, and concludes that the models differ.
# That does not follow: two estimates can lie on either side of p = 0.05 and be nearly equal.
# The direct test is to put their *difference* through the same regression.
# A state is not in years, so we first divide each score by how much it rises per year of age.
# If the interval of the difference includes zero, these data do not show that either model responds more.

# %%
known = averaged.dropna()
per_year = np.polyfit(people.age[known.index], known, 1)[0]
in_years = averaged / per_year

gaps = exposures.test(in_years["pacemaker"] - in_years["elastic net"])

# %% tags=["bookkeeping"]
findings.difference(chapter, people, gaps)

# %% [markdown]
# ## The paper's numbers and ours

# %% tags=["bookkeeping"]
findings.claims(chapter, people, is_test, selection, scores, one_split)
chapter.finish()

# %% [markdown]
# ## Where this fails
#
# - **The models are this cohort's own.** Cross-fitting steadies them, but a few hundred people still train a rough clock, and another cohort would choose other CpGs.
# - **Exposure is not assigned at random.** Farm families share diet, work and genes along with their PBB. Relatives are also less than independent evidence. A column of the sheet that names people or families is noticed: each stays on one side of every split, and the intervals allow for them. The parameter `cluster` names any other, such as a batch.
# - **Adjusting can hide an effect.** If an exposure acts by changing the mix of cells, the three components absorb it.
# - **A shift is not a speed.** Equation 4 fits one offset for all ages. To show faster ageing, one would follow the same people over time.
#
# ## Exercises
#
# **1. Check the false-positive rate.**
# Shuffle the factor among the people 100 times, and test each shuffle against the pacemaker's `averaged` states.
# How often is p under 0.05?

# %% tags=["solution"]
# A shuffled factor has no effect, so about 5 in 100 should pass.
rng = np.random.default_rng(seed)
sheet = people.samples[["age"]].copy()
p_values = []
for _ in range(100):
    sheet["shuffled"] = rng.permutation(exposures.table.iloc[:, 0])
    p_values += list(moderator_test(averaged["pacemaker"], sheet, "shuffled")["p"])
print(f"{(pd.Series(p_values).dropna() < 0.05).mean():.0%} are under 0.05")

# %% [markdown]
# **2. Who carries the result?**
# Leave out the five most exposed people (for a factor with levels, any five), and test again.
# Which moves more, the estimate as given or the logged one?

# %% tags=["solution"]
# Extreme values have the most leverage on a slope, and the logarithm takes most of it away.
amounts = pd.to_numeric(exposures.table.iloc[:, 0], errors="coerce")
rest = amounts.sort_values(ascending=False).index[5:]
before = exposures.test(averaged["pacemaker"])
after = exposures.test(averaged["pacemaker"][rest])
moved = pd.DataFrame(
    {"with them": before["estimate"], "without": after["estimate"]}
)
print(moved.set_axis(before["term"]).round(3))

# %% [markdown]
# **3. Count everyone twice.**
# Paste a second copy of the test half under the first, as if each person had given blood twice.
# What happens to the standard error of the sham's estimate, the `error` column of `moderator_test`?
# Does a column that says who is who repair that?

# %% tags=["solution"]
# The copies add nothing, yet the error falls by √2.
# A column named person is noticed, and brings it back to what it was.
twice = pd.concat([trial, trial], ignore_index=True)
named = twice.assign(person=np.tile(range(len(trial)), 2))
for label, sheet in {"once": trial, "twice": twice, "twice, named": named}.items():
    error = moderator_test(sheet["state"], sheet, "sham")["error"][0]
    print(f"{label}: {error:.4f}")

# %% [markdown]
# ## References
#
# ```{footbibliography}
# ```
