# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # When the CpGs disagree: disease
#
# In a healthy person, the {term}`CpGs <CpG>` of a {term}`clock` tell roughly the same story about age.
# Does disease make them contradict each other?
# The WKDE paper {footcite}`wkde2025` computed its {term}`variation score` in twelve cohorts.
# The score was raised in Down syndrome, in HIV infection, and in two cancers of the blood: acute myeloid leukaemia (AML) and myelofibrosis.
# In AML it fell again under the drug azacitidine.
# The paper found no significant change in Parkinson's disease, schizophrenia, or the syndromes of premature ageing.
# This chapter rebuilds its Figure 4, and asks how large the effects are.
#
# ```{glue} banner
# ```
#
# ```{admonition} What you will learn
# :class: tip
# - How age can pose as a disease, how an analysis of variance guards against that, and when it fails to.
# - How to report an effect and not only its p-value.
# - What the variation score responds to besides disagreement, and how the joint clock's misfit compares.
# ```

# %% tags=["parameters", "hide-input"]
# Each item is analysed apart. A mapping may give its own name, study, or any of the next seven.
cohort = [
    "simulated:scattered",
    "simulated:shifted",
    "simulated:unaffected",
    {"source": "simulated:treated", "treated": "treated"},
    {"source": "simulated:cases_only", "cases_only": True},
]
samples = None  # a sheet with group, and with age if that is known
group_column = None  # if it is not called group
control = None  # the label of the controls, if it is not control
cases = []  # the labels of the cases, or all, if there are several other groups
treated = None  # the label of treated cases in the column treatment
untreated = None  # and of untreated ones, if not all other cases are
cases_only = False  # true for a cohort without controls
training = "embedded:blood"  # a mapping may add samples and where
n_training = 1029  # the most samples to train on
n_sites = 27  # CpGs in each clock
seed = 0  # for the draws and the clock's weights

# %%
import numpy as np
from scipy import stats

from compendium import JointClock, WKDEClock
from compendium.book.chapter import Chapter
from compendium.book.entries import read_entries, training_sets
from compendium.figures import disease_variation as draw
from compendium.stats.case_control import (
    CaseControlStudy,
    compare_arms,
    share_significant,
)
from compendium.stats.groups import rank_sum

chapter = Chapter("disease_variation")

# %% [markdown]
# ## Scoring the cohorts
#
# A study of a disease compares *cases*, who have it, with *controls*, who do not.
# These groups, and that of any treated cases, are the study's *arms*.
# We read `pool`, the people who will train the clocks, and then two dictionaries with an entry for each cohort.
# `cohorts` holds its data, and `settings` says how to tell its arms apart.

# %%
pool = chapter.read(training, role="training")
reading = {"samples": samples, "group_column": group_column, "control": control}
design = {
    "treated": treated,
    "untreated": untreated,
    "cases_only": cases_only,
    "cases": cases or [],
}
cohorts, settings = read_entries(
    chapter, cohort, design, sites=pool.betas.columns, **reading
)

# %% [markdown]
# Each cohort gets a clock of its own, trained on people from other studies, at the CpGs that the cohort measured.
# A `CaseControlStudy` holds what the clock makes of them: a `sheet` with each sample's arm, age and variation score, and the same for the `healthy` training samples.
# Several of the paper's cohorts give no ages, and for those it uses the predicted age, as we do.

# %%
trainers = training_sets(pool, cohorts, n_training, seed)

studies = {}
for name, people in cohorts.items():
    clock = chapter.fit(WKDEClock(n_sites, random_state=seed), trainers[name])
    studies[name] = CaseControlStudy(
        people, clock, trainers[name], **settings[name]
    )

# %% tags=["bookkeeping"]
from compendium.book.findings import disease_variation as findings

findings.describe(chapter, studies, n_sites)

# %% tags=["hide-input"]
chapter.figure(
    draw.scores(studies),
    "The variation score against age in each cohort, over the samples that trained its clock (grey). The score is the spread of the ages that a sample's CpGs allow, and grows when they disagree.",
    alt="One scatter plot per cohort of variation score against age, with cases and controls in different colours.",
    data=list(cohorts.values()),
    store="scores",
)

# %% [markdown]
# ## Age can pose as a disease
#
# Look first at the grey points, which are the training samples: the score depends on age even with no disease in sight.
# Cases and controls are seldom of the same age, so comparing their scores directly can mistake a difference in age for a disease.
# Let us try to make that happen, with a sham disease.
# We take the older half of the training samples, call the oldest fifth of them cases, and draw up to a hundred people from each group.


# %%
def sham_disease(people):
    oldest = people["age"].rank(pct=True, method="first") > 0.8
    shuffled = people.assign(case=oldest).sample(frac=1, random_state=seed)
    return shuffled.groupby("case").head(100)


grey = next(iter(studies.values())).healthy
sham = sham_disease(grey.nlargest(len(grey) // 2, "age"))
score, age, case = sham[["variation_score", "age", "case"]].to_numpy(float).T

# %% [markdown]
# The arrays `score`, `age` and `case` (1 or 0) describe these people.
# The naive analysis is a rank-sum test, which asks whether one group's scores tend to lie above the other's.

# %%
naive = rank_sum(score[case == 1], score[case == 0])
print(f"Ignoring age, the sham disease gets p = {naive.pvalue:.2g}")

# %% [markdown]
# The paper's remedy is an *analysis of variance*, which starts from a linear regression:
#
# $$
# \text{score} = b_0 + b_1\,\text{age} + b_2\,\text{case} + b_3\,\text{age} \cdot \text{case} + \text{noise}.
# $$
#
# Here $b_1$ is the slope with age, and $b_2$ lifts the line of the cases above that of the controls.
# The *interaction* $b_3$ lets the two lines have different slopes.
#
# We add the terms one at a time, and credit each with the drop that it brings in the sum of squared errors.
# Age goes first, so the disease is credited only with what age could not explain.
# That drop, divided by the variance of the noise, is called $F$.
# A useless term has an $F$ of about one, and the p-value is the chance that it would reach ours.


# %%
def unexplained(*terms):
    columns = np.column_stack([np.ones_like(score), *terms])
    coefficients = np.linalg.lstsq(columns, score)[0]
    return ((score - columns @ coefficients) ** 2).sum()


freedom = len(score) - 4  # people, less the four coefficients
noise = unexplained(age, case, age * case) / freedom
f = (unexplained(age) - unexplained(age, case)) / noise
p = stats.f.sf(f, 1, freedom)
print(f"Allowing for age, it gets p = {p:.2g}")

# %% [markdown]
# ```{note}
# The paper's analysis was written in R, which adds the terms in the order given.
# Python's statsmodels moves a column of text ahead of a numeric one, so from the same formula it would test the disease *before* allowing for age.
# Our `compare_cases(..., method="paper")` therefore codes the group as 0 or 1, and is tested against R.
# ```
#
# ## When a straight line is not enough
#
# A straight line removes only the straight part of the dependence on age.
# If the grey points bend and the groups differ in age, the bend is credited to the disease.
# The $F$ test also assumes that cases vary as much as controls, and that nobody was measured twice.
#
# The *robust test* drops all three assumptions.
# It lets age follow a smooth curve (a {term}`spline`), judges the noise from each sample's own distance to that curve, and takes the samples of one person or family together.
# To compare the two, we make harder sham diseases, from training samples of all ages and not only from the older half.
# Any one of them can be significant by luck, so we make forty, each from a random half of the samples, and count the *false alarms*.

# %%
halves = [grey.sample(frac=0.5, random_state=seed + n) for n in range(40)]
shams = [sham_disease(half) for half in halves]

for method in ["paper", "robust"]:
    alarms = share_significant(shams, "variation_score", method)
    print(
        f"With method={method!r}, {alarms:.0%} of the sham diseases get p < 0.05."
    )

# %% [markdown]
# An honest test raises about one false alarm in twenty.
# The robust test is the default throughout the package, and the one to rest a conclusion on.
# Even so, when nearly all cases are older than all controls, any test has to guess how the curve goes on.
# The real cure is controls of the same ages as the cases.
#
# ## The tests
#
# Untreated cases are compared with the controls of their own study, and treated cases with untreated ones.
# `compare_arms` runs `compare_cases` on each such pair of arms.

# %%
tests = compare_arms(studies, "variation_score")
papers = compare_arms(studies, "variation_score", method="paper")

# %% [markdown]
# A p-value does not say how large an effect is, so we begin with the difference between a case and a control of the same age.
# Its {term}`95 % limits` span the values that the data leave plausible.
# Dividing the difference by the standard deviation among people of the same age and group gives $d$: by a common rule of thumb, 0.2 is small and 0.8 is large.

# %% tags=["hide-input"]
chapter.table(
    draw.effects_table(tests),
    "How much higher the variation score is in cases than in controls of the same age, in years, by the robust test. Where cases were treated, their controls are the untreated cases.",
    data=list(cohorts.values()),
    store="effects",
)

# %% [markdown]
# Next come the p-values.
# Several comparisons give luck several chances, so the column to conclude from is the robust one with {term}`Holm's correction`.
# The last three columns test the three terms of the paper's regression: being a case, age, and their interaction.

# %% tags=["hide-input"]
chapter.table(
    draw.p_values_table(tests, papers),
    "The p-values for a difference in the variation score, by the robust test and by the paper's analysis of variance. The paper reports the column 'paper: disease'.",
    data=list(cohorts.values()),
    store="p_values",
)

# %% [markdown]
# ## Cohorts without controls
#
# Three of the paper's leukaemia cohorts get no test, and are only drawn over the training set.
# We can put a number on that picture: how far the median sample lies above a curve through the grey points.
# It deserves no p-value, because a {term}`batch effect` would do the same.
# Where a cohort has controls, they show how far from the curve healthy people can lie.

# %%
excess = {name: study.above_training() for name, study in studies.items()}

# %% tags=["hide-input"]
chapter.table(
    draw.excess_table(excess),
    "The median variation score above that of the training set at the same age, in years.",
)

# %% [markdown]
# ## Could it serve as a warning sign?
#
# The paper suggests that a high score could flag a sample for a closer look.
# For that, a small p-value is not enough: the score has to separate individuals.
# Pick a case and a control at random, remove the trend with age, and ask how often the case has the higher score.
# That chance is known as the *area under the ROC curve*.
# One is perfect, one half is a coin toss, and less than a half means that cases score *lower*.
#
# The variation score is the width of a sum of curves, one for each CpG.
# It grows when the curves move apart, but it also changes when they all move together towards an end of the age axis.
# The {term}`misfit` of the {term}`joint clock`, from [a later chapter](joint_clock.ipynb), asks a narrower question: how far is this sample from a healthy one of *any* age?
# A disease that only makes all the CpGs older should leave the misfit's area near one half.

# %%
for study in studies.values():
    joint = chapter.fit(JointClock(n_sites), study.training)
    study.sheet["misfit"] = joint.predict_table(study.cohort.betas)["misfit"]
misfits = compare_arms(studies, "misfit")

# %% tags=["hide-input"]
chapter.figure(
    draw.separation(tests, misfits),
    "The chance that a case scores higher than a control of the same age, by the variation score and by the joint clock's misfit. One half is a coin toss.",
    alt="For each comparison, two points on a scale from zero to one, with a line at one half.",
    data=list(cohorts.values()),
    store="separation",
)

# %% [markdown]
# ## What real patients show

# %% tags=["bookkeeping"]
findings.answer(chapter, studies, tests, misfits)

# %% [markdown]
# ## The paper's numbers and ours
#
# A claim is checked only on the study that it was made for, and by the paper's own analysis.
# We agree with a significant result if ours is significant in the same direction.

# %% tags=["bookkeeping"]
findings.claims(chapter, studies, papers)
chapter.finish()

# %% [markdown]
# ## Where this fails
#
# - **Different cells, not different ageing.** Leukaemic blood or marrow consists mostly of the descendants of one immature cell, and HIV depletes CD4 T cells. [Cell types](purified_cells.ipynb) alone move these CpGs.
# - **Predicted age is a poor substitute for age.** It comes from the same CpGs as the score, and the disease moves it too.
# - **Relatives may go unnoticed.** The controls of the Down syndrome study are the patients' mothers and siblings. The robust test allows for that only if the sheet says who belongs together.
#
# ## Exercises
#
# **1. The wrong order.**
# Use `unexplained` to test the sham disease with `case` entered *before* age.
# What happens to its p-value, and why?

# %% tags=["solution"]
# The group now takes the credit for everything that it shares with age.
wrong = stats.f.sf((unexplained() - unexplained(case)) / noise, 1, freedom)
print(f"Group first: p = {wrong:.2g}")
print(f"Ignoring age: p = {naive.pvalue:.2g}. Age first: p = {p:.2g}")

# %% [markdown]
# **2. Older, or more scattered?**
# Each study's sheet also has the column `predicted_age`.
# Run `compare_arms` on it, in the studies whose ages are known (they are `dated`).
# Do the cohorts with a changed score also look older?

# %% tags=["solution"]
# The two need not go together: scatter leaves the average alone, and a shift needs no scatter.
dated = {name: study for name, study in studies.items() if study.dated}
for label, row in compare_arms(dated, "predicted_age").iterrows():
    print(f"{label}: {row['difference']:+.1f} years (p = {row['p']:.2g})")

# %% [markdown]
# **3. A red flag in practice.**
# Suppose that a disease raises a normally distributed score by two standard deviations, and affects one person in a thousand.
# If we flag the top 5 % of healthy scores, what share of the flagged people are ill?

# %% tags=["solution"]
# The healthy are so many that their false alarms swamp the true ones.
caught = stats.norm.sf(stats.norm.isf(0.05) - 2)
ill = 0.001 * caught / (0.001 * caught + 0.999 * 0.05)
print(
    f"The flag catches {caught:.0%} of the ill, but only {ill:.1%} of the flagged are ill."
)

# %% [markdown]
# ## References
#
# ```{footbibliography}
# ```
