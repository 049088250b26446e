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
# This chapter rebuilds that test, for any column of a sample sheet.
#
# ```{glue} banner
# ```
#
# ```{admonition} What you will learn
# :class: tip
# - Why a {term}`moderator` must be tested among people of the same age, whom the model has not seen.
# - Why to test both an exposure and its logarithm.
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
test_share = 0.5  # of the people, to test the factor in
seed = 1

# %%
from dataclasses import replace

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

from compendium import ElasticNetClock, Pacemaker
from compendium.arrays.cells import CELL_TYPES, CellComponents
from compendium.arrays.covariates import with_covariates
from compendium.book.chapter import Chapter
from compendium.cohorts.stand_ins.pbb import PLANTED_YEARS
from compendium.errors import InputError, check_choice
from compendium.figures.moderators import fits_figure, forest
from compendium.figures.theme import panels
from compendium.models.clusters import select_sites
from compendium.models.splits import stratified_split
from compendium.models.trend import fit_trend, root_age
from compendium.stats.accuracy import accuracy
from compendium.stats.factors import exposure_scales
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
# Before testing it, look at it.

# %% tags=["hide-input"]
everyone = with_covariates(chapter.read(cohort, samples, where=where))
everyone = everyone.subset(everyone.age.notna())
stand_in = cohort == "simulated:pbb"

factors = [factor] if isinstance(factor, str) else factor
exposures, notes = {}, []
for name in factors:
    check_choice("sheet column", name, everyone.samples.columns)
    scales, said = exposure_scales(everyone.samples[name])
    exposures[name] = scales["as given"]
    if "logged" in scales and (baseline is None or name != factors[0]):
        exposures[f"log {name}"] = scales["logged"]
    notes += said

chapter.say(
    " ".join(
        [*everyone.notes, *notes, f"{len(everyone):,} people have a known age."]
    )
)
drawn = dict(list(exposures.items())[:3])
figure, (axes,) = panels(1, len(drawn), 2.6, squeeze=False)
for ax, (name, values) in zip(axes, drawn.items(), strict=True):
    if values.dtype == float:
        ax.scatter(everyone.age, values, 8, alpha=0.5, linewidths=0)
    else:
        ax.scatter(
            everyone.age[values.notna()],
            values.dropna().astype(str),
            60,
            marker="|",
            alpha=0.3,
        )
    ax.set(xlabel="Age (years)", ylabel=name)
chapter.figure(
    figure,
    "The factor against age.",
    alt="Each person's value of the factor, plotted against their age.",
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

# %% tags=["hide-input"]
is_test = stratified_split(
    everyone.samples, test_share, together=cluster, random_state=seed
)
pacemaker = Pacemaker(None, zero_sum=zero_sum, folds=min(10, (~is_test).sum() // 2))
cuts = {
    "min_correlation": min_correlation,
    "max_residual": max_residual,
    "preference": preference,
    "max_error": max_error,
    "min_cluster": min_cluster,
    "random_state": seed,
}


def train_and_score(people):
    training = people.subset(is_test.index[~is_test])
    selection = chapter.cached(
        select_sites, training.betas, training.age, pacemaker, **cuts
    )
    merged = replace(training, betas=training.betas[selection.sites])
    models = {
        "pacemaker": chapter.fit(pacemaker, merged),
        "elastic net": chapter.fit(ElasticNetClock(folds=folds), training),
    }
    scores = {name: model.predict(people.betas) for name, model in models.items()}
    return selection, pd.DataFrame(scores, people.betas.index).loc[is_test.index]


selection, scores = train_and_score(everyone)
arms = {"": scores[is_test]}
if stand_in:
    _, null_scores = train_and_score(
        chapter.read("simulated:pbb_null", role="null arm")
    )
    arms = {"planted": scores[is_test], "null": null_scores[is_test]}

halves = {"training": scores[~is_test], "test": scores[is_test]}
chapter.table(
    selection.counts().to_frame().T, "What each step of the choice of CpGs left."
)
chapter.figure(
    fits_figure(halves, everyone.samples),
    "Both models on both halves. Compare the paper's Fig. S2.",
    alt="Four panels of state or predicted age against age, for two models on the training and test halves.",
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
age = everyone.age[is_test]
noise = np.random.default_rng(seed).normal(0, 2 * age.std(), len(age))
trial = pd.DataFrame({"age": age, "root": root_age(age), "sham": age + noise})
trial["state"] = scores["pacemaker"]

naive = smf.ols("state ~ sham", trial).fit().pvalues["sham"]
adjusted = smf.ols("state ~ sham + age + root", trial).fit().pvalues["sham"]
print(f"sham alone: p = {naive:.2g}\nbeside age and √age: p = {adjusted:.2g}")

# %% [markdown]
# Alone, the sham borrows the effect of age.
# Beside age it has nothing left to explain, and its p-value is as likely to fall anywhere between 0 and 1.
# The question has changed from "are exposed people older?" to "among people of the same age, do the exposed look older?"
# The package's `moderator_test` asks the second question, and always includes both terms in age.

# %%
test = moderator_test(trial["state"], trial, "sham", method="paper")
np.testing.assert_allclose(test["p"], adjusted, rtol=1e-5)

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
# Our function `equation_4` is `moderator_test` with those further terms.

# %% tags=["hide-input"]
sheet = everyone.samples.assign(**exposures)
covariates = [*(adjust or []), "sex"] + (["study"] if pooled else [])
fractions = sheet.loc[~is_test, list(CELL_TYPES)].dropna()
if len(fractions) > 3:
    sheet = sheet.assign(**CellComponents.fit(fractions).transform(sheet))
    covariates += ["PC1", "PC2", "PC3"]


def equation_4(scores, name, sheet=sheet):
    levels = (
        {name: baseline} if baseline is not None and name == factors[0] else None
    )
    options = {"adjust": covariates, "cluster": cluster, "max_female": max_female}
    by = None if pooled else "study"
    return moderator_test(scores, sheet, name, by=by, baseline=levels, **options)


# %%
tables = [
    equation_4(arms[arm], name).assign(arm=arm)
    for arm in arms
    for name in exposures
]
effects = pd.concat(tables, ignore_index=True)

# %% tags=["hide-input"]
if effects["p"].isna().all():
    raise InputError(
        f"{', '.join(factors)} could not be tested: {effects['note'].iloc[0]}."
    )
if "PC1" not in covariates:
    chapter.say(
        "These data give no cell fractions, so the test is not adjusted for the mix of cells."
    )
if sheet["sex"].isna().all():
    chapter.say("These data do not give sex, so the test is not adjusted for it.")
keys = [key for key in ["arm", "study"] if effects[key].nunique() > 1] + ["term"]
figure, ax = panels(height=1 + 0.22 * len(effects))
forest(ax, effects, effects[keys].astype(str).agg(": ".join, axis=1))
chapter.figure(
    figure,
    "The estimate of b₇ with its 95 % interval: per unit of an amount, or against the baseline level.",
    alt="Estimates with intervals for the pacemaker and the elastic net, beside a vertical line at zero.",
    store="effects",
)
columns = [*keys, "model", "samples", "estimate", "low", "high", "p"]
columns += ["p_adjusted"] * (
    not np.allclose(effects["p"], effects["p_adjusted"], atol=0, equal_nan=True)
)
columns += ["note"] * bool(effects["note"].any())
chapter.table(
    effects[columns],
    "The same estimates, from the test half. The 95 % interval runs from low to high.",
)
if "p_adjusted" in columns:
    chapter.say(
        "Several levels or studies give chance several tries. The column p_adjusted allows for that, by Holm's method."
    )
chapter.download(
    effects if stand_in else effects.drop(columns="arm"), "exposure_effects.csv"
)
if stand_in and "log exposure" in exposures:
    logged = effects.query("factor == 'log exposure' and model == 'elastic net'")
    planted, null = (
        "{estimate:.2f} ({low:.2f} to {high:.2f})".format(**row).replace("-", "−")
        for row in logged.to_dict("records")
    )
    chapter.say(
        f"We planted {PLANTED_YEARS} years per unit of log exposure, and the elastic net, whose score is in years, finds {planted}. "
        f"In the null arm, where the truth is 0, it finds {null}. "
        "The effect was planted along every CpG's own course with age, so it favours neither model, and it is no evidence about PBB."
    )

# %% [markdown]
# An interval that misses zero is a finding at the 5 % level.
# An amount and its logarithm are in different units, so compare their p-values and not their estimates.
#
# ## Do the two models disagree?
#
# The paper sets a significant result beside one that is not, and concludes that the models differ.
# That does not follow: two estimates can lie on either side of p = 0.05 and be nearly equal.
# The direct test is to put their *difference* through the same regression.
# A state is not in years, so we first divide each score by how much it rises per year of age in the training half.
# If the interval of the difference includes zero, these data do not show that either model responds more.

# %%
known = scores[~is_test].dropna()
per_year = np.polyfit(everyone.age[known.index], known, 1)[0]
in_years = scores[is_test] / per_year

gap = in_years["pacemaker"] - in_years["elastic net"]
gaps = pd.concat([equation_4(gap, name) for name in exposures], ignore_index=True)

# %% tags=["hide-input"]
chapter.table(
    gaps[[key for key in keys if key != "arm"] + ["estimate", "low", "high", "p"]],
    "The pacemaker's estimate minus the elastic net's, in years, with its 95 % interval.",
    store="difference",
)
if everyone.simulated:
    chapter.say(
        "A stand-in cannot say which model is the more sensitive in people. Here is this chapter on a real cohort, with two factors: smoking (current, ex or occasional, against never) and rheumatoid arthritis."
    )
    chapter.stored("effects")
    chapter.stored("difference")

# %% [markdown]
# ## The paper's numbers and ours

# %% tags=["hide-input"]
counts = selection.counts()
values = {
    "samples": len(everyone),
    "youngest": everyone.age.min(),
    "oldest": everyone.age.max(),
    "training_samples": (~is_test).sum(),
    "variable_sites": (everyone.betas[~is_test].var() > 0.001).sum(),
    "merged_clusters": counts["merged clusters"],
    "merged_sites": counts["merged CpGs"],
}
for half, table in halves.items():
    values[f"pacemaker_{half}_r2"] = fit_trend(
        everyone.age[table.index], table["pacemaker"]
    ).r2
    values[f"net_{half}_r2"] = accuracy(
        everyone.age[table.index], table["elastic net"]
    )["r2"]
michigan = everyone.studies == ["GSE116339"]
for name, value in values.items():
    note = (
        ""
        if michigan or everyone.simulated
        else "This depends on the cohort's ages and CpGs."
    )
    chapter.claim(name, value, everyone, comparable=michigan, note=note)

if stand_in or (michigan and "153" in factors[0]):
    p = effects.groupby("model")["p"].first()
    note = "The exposure as given. The paper does not print the sign of the effect, so only p is compared."
    chapter.claim("pacemaker_p", p["pacemaker"], everyone, note=note)
    chapter.claim("net_p", p["elastic net"], everyone, note=note)
chapter.finish()

# %% [markdown]
# ## Where this fails
#
# - **One split is one draw.** Another half chooses other CpGs and gives another p-value. Change `seed` to see how much, and report all that you tried.
# - **Exposure is not assigned at random.** Farm families share diet, work and genes along with their PBB. Relatives are also less than independent evidence. If a column of the sheet names families, the parameter `cluster` keeps each on one side of the split and allows for them in the intervals.
# - **Adjusting can hide an effect.** If an exposure acts by changing the mix of cells, the three components absorb it.
# - **A shift is not a speed.** Equation 4 fits one offset for all ages. To show faster ageing, one would follow the same people over time.
#
# ## Exercises
#
# **1. Check the false-positive rate.**
# Shuffle the factor among the test half 100 times, and run equation 4 on each shuffle.
# How often is p under 0.05?

# %% tags=["solution"]
# A shuffled factor has no effect, so about 5 in 100 should pass.
rng = np.random.default_rng(seed)
name, tested = factors[0], sheet[is_test]
shuffles = [
    equation_4(
        halves["test"]["pacemaker"],
        name,
        tested.assign(**{name: rng.permutation(tested[name])}),
    )
    for _ in range(100)
]
print(f"{(pd.concat(shuffles)['p'].dropna() < 0.05).mean():.0%} are under 0.05")

# %% [markdown]
# **2. Who carries the result?**
# Leave out the five most exposed people of the test half (for a factor with levels, any five), and test again.
# Which moves more, the estimate as given or the logged one?

# %% tags=["solution"]
# Extreme values have the most leverage on a slope, and the logarithm takes most of it away.
for name in exposures:
    rest = (
        pd.to_numeric(sheet.loc[is_test, name], errors="coerce")
        .sort_values(ascending=False)
        .index[5:]
    )
    before, after = (
        equation_4(halves["test"]["pacemaker"][people], name).iloc[0]
        for people in [slice(None), rest]
    )
    print(
        f"{before['term']}: {before['estimate']:.3g} with them, {after['estimate']:.3g} without"
    )

# %% [markdown]
# **3. Count everyone twice.**
# Paste a second copy of the test half under the first, as if each person had given blood twice.
# What happens to the standard error of the sham's estimate, the `error` column of `moderator_test`?
# Does telling it who is who, with `cluster`, repair that?

# %% tags=["solution"]
# The copies add nothing, yet the plain error falls by √2.
# Clustering by person brings it back to about what it was.
once = trial.assign(person=range(len(trial)))
twice = pd.concat([once, once], ignore_index=True)
for label, people, unit in [
    ("once", once, None),
    ("twice", twice, None),
    ("twice, clustered", twice, "person"),
]:
    print(
        f"{label}: {moderator_test(people['state'], people, 'sham', cluster=unit)['error'][0]:.4f}"
    )

# %% [markdown]
# ## References
#
# ```{footbibliography}
# ```
