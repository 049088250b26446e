# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Does the clock foresee death?
#
# Of two people of the same age, does the one with the older blood die sooner?
# The WKDE paper {footcite}`wkde2025` asked this of the Lothian Birth Cohorts {footcite}`taylor2018`, Scots born in 1921 and 1936 and followed for many years.
# It found no link with {term}`delta age`.
# A higher {term}`variation score` went with *longer* life in the older cohort but not in the younger, and a few single {term}`CpGs <CpG>` predicted death in both.
# This chapter rebuilds the analysis of its Figures 5 and S6, and then asks the same question of other clocks in a large American survey.
#
# The Lothian data are given out only on application.
# Without them the chapter teaches the method on other data, which the box below names.
# The default build has {term}`stand-ins <stand-in>`, which share the cohorts' sizes, ages and numbers of deaths, and nothing else.
# The build on real studies has patients with leukaemia, whose deaths are real but say nothing about healthy ageing.
# [The page on these cohorts](../docs/lothian.md) says how to apply, and how to run the chapter on them or on a cohort of your own.
#
# ```{glue} banner
# ```
#
# ```{admonition} What you will learn
# :class: tip
# - Why the people who have not died yet must stay in the analysis.
# - What a Cox model computes, and how to check its one big assumption.
# - How to scan many CpGs, and how much overlap between two cohorts chance would give.
# - Why clocks trained on health foresee death better than clocks trained on age.
# ```

# %% tags=["parameters", "hide-input"]
# One or two cohorts. A mapping may give its own name, study, or any of the next seven.
cohort = [
    {"source": "simulated:lbc1921", "further": ["smoking", "bmi", "grip_strength"]},
    {"source": "simulated:lbc1936", "further": ["smoking", "bmi", "grip_strength"]},
]
samples = None  # a sheet with age, sex, and the next two columns
time_column = "years"  # from the blood sample to death, or to the last news
event_column = "died"
time_unit = "years"  # or months, days
skip_years = 2.0  # deaths before this are left out
further = []  # covariates of the fully adjusted model
categorical = []  # those of them that are numbered categories
covariates = ["age", "sex"]  # in every model
max_missing = 0.1  # the share of gaps that a CpG or a sample may have
extreme_share = 0.1  # at each end, for the survival curves
scan_sites = 491  # how many age-related CpGs to scan; None scans every CpG
site = ""  # the CpG to draw; by default the paper's, or else the best of the scan
training = "embedded:blood"  # a mapping may add samples and where
n_training = 1029  # the most samples to train on
n_sites = 27  # CpGs in the clock
nhanes = ""  # the NHANES table of the studies folder; without it, stored results are shown
seed = 0  # for the training draw and the clock's weights

# %%
import numpy as np
from scipy import optimize, stats

from compendium import WKDEClock
from compendium.book.chapter import Chapter
from compendium.book.entries import read_entries, training_sets
from compendium.book.findings.lbc_survival import show_nhanes
from compendium.figures import lbc_survival as draw
from compendium.stats.mortality import SurvivalStudy
from compendium.stats.survival import cox_model, cox_scan

chapter = Chapter("lbc_survival")

# %% [markdown]
# ## Who is analysed
#
# We read two dictionaries with an entry for each cohort.
# `given` holds its data, and `settings` says what the columns of its sheet mean, such as which one records a death.

# %%
usual = {
    "time_column": time_column,
    "event_column": event_column,
    "time_unit": time_unit,
    "skip_years": skip_years,
    "further": further,
    "categorical": categorical,
}
given, settings = read_entries(chapter, cohort, usual, most=2, samples=samples)

# %% [markdown]
# The paper applies two filters, and by default so do we.
# It drops the CpGs, and then the samples, that lack more than a tenth of their values.
# It also drops the people who died within two years, since their blood may show their last illness and not their ageing.
#
# A `SurvivalStudy` applies them, and holds the `cohort` that is left and a `sheet` with a row for each person.
# There `years` is the time for which the person was followed, and `died` is 1 if that time ended in death.

# %%
studies = {
    name: SurvivalStudy(people, covariates, max_missing, **settings[name])
    for name, people in given.items()
}
cohorts = {name: study.cohort for name, study in studies.items()}

# %% [markdown]
# Each cohort then gets a {term}`clock` trained on other people, at the CpGs that the cohort measured.
# The clock adds our two *measures* to the sheet, `delta_age` and `variation_score`.

# %%
pool = chapter.read(training, role="training")
trainers = training_sets(pool, cohorts, n_training, seed, required=False)

for name, known in trainers.items():
    clock = chapter.fit(WKDEClock(n_sites, random_state=seed), known)
    studies[name].add_clock(clock, known)

first = next(iter(studies.values()))  # our example below

# %% tags=["bookkeeping"]
from compendium.book.findings import lbc_survival as findings

findings.describe(chapter, studies, n_sites)

# %% [markdown]
# ## The living count too
#
# It is tempting to correlate a score with the years until death.
# But that uses only the people who have died, and they are the frail.
# The others are {term}`censored`: we do not know when they will die, but we do know that they were alive when last heard of.
#
# The {term}`Kaplan–Meier curve` uses that knowledge.
# Suppose that at time $t_j$ there are $n_j$ people *at risk*, meaning alive and still followed, and that $d_j$ of them die.
# The share alive, $S$, then falls by the fraction $d_j / n_j$:
#
# $$
# S(t) = \prod_{t_j \le t} \left(1 - \frac{d_j}{n_j}\right).
# $$


# %%
def share_alive(sheet):
    deaths = sheet.loc[sheet["died"] == 1, "years"].value_counts().sort_index()
    at_risk = [(sheet["years"] >= time).sum() for time in deaths.index]
    return (1 - deaths / at_risk).cumprod()


alive = {name: share_alive(study.sheet) for name, study in studies.items()}

# %% tags=["bookkeeping"]
findings.censoring(chapter, studies, alive)

# %% [markdown]
# Someone who looked only at the dead would conclude that half of the cohort was gone by then.
# The curve knows better, and the more people are censored, the wider the gap between the two.
#
# Like the paper, we draw the curves of the people at the two extremes of each measure.
# The rows of numbers under the axis count the people still at risk.
# Keep an eye on them, because the right end of a curve may rest on a handful of people.

# %% tags=["hide-input"]
for measure in first.measures:
    chapter.figure(
        draw.survival(studies, measure, extreme_share),
        f"The survival of the people with the highest and the lowest {measure.replace('_', ' ')}, with 95 % confidence bands.",
        alt="Two falling step curves for each cohort, with the numbers at risk under the axis.",
        data=list(cohorts.values()),
    )

# %% [markdown]
# ## Cox's model
#
# The curves ignore everyone between the extremes, and make no allowance for age or sex.
# That can mislead badly where ages range widely: a weak clock gives its highest delta ages to the youngest people, who then live longest.
# Cox's model {footcite}`cox1972` mends both faults.
# It describes the *hazard*, the rate at which those still alive are dying.
# A person with the score $x$ is assumed to have a baseline hazard, which is common to all and may change with time, multiplied by $e^{b x}$.
# One more unit of $x$ thus multiplies the hazard by $e^b$, the {term}`hazard ratio`.
# A ratio above one means earlier death, and a ratio below one longer life.
#
# The baseline never has to be estimated.
# At each death, ask how likely it was to be *this* person among all who were still at risk, and multiply the answers:
#
# $$
# L(b) = \prod_{i \text{ died}} \frac{e^{b x_i}}{\sum_{j:\ t_j \ge t_i} e^{b x_j}} .
# $$
#
# The baseline cancels from each fraction, and our estimate of $b$ is the value that makes this *likelihood* largest.
# With the people sorted from the longest followed to the shortest, every denominator is a running total.
# Here is the whole method, for one measure in the first cohort.

# %%
example = first.measures[-1]
ordered = first.sheet.dropna(subset=example).sort_values("years", ascending=False)
x = ordered[example].to_numpy(float)
died = ordered["died"].to_numpy(bool)


def minus_log_likelihood(b):
    risk = np.exp(b * (x - x.mean()))  # the mean cancels too
    return -np.log(risk / risk.cumsum())[died].sum()


b = optimize.minimize_scalar(minus_log_likelihood, bounds=(-5, 5)).x
print(f"By hand, the hazard ratio is {np.exp(b):.3f}.")

# %% [markdown]
# The package's `cox_model` does the same, and adds limits and a p-value.

# %%
fit = cox_model(ordered, [example], method="paper")
chapter.table(
    draw.ratio_table(fit.table),
    f"The hazard ratio per year of {example.replace('_', ' ')} in {first.cohort.name}, with nothing else in the model.",
)

# %% [markdown]
# The package's ratio can differ a little from ours if several people die after exactly the same time.
# Our few lines ignore such ties, and the package allows for them as R does, by Efron's rule.
#
# To allow for something else, such as age, we add a term for it to the exponent; it is then called a {term}`covariate`.
# The paper fits three kinds of model:
#
# - **basic:** one measure, with age and sex;
# - **mutual:** both measures at once, so that each is credited only with what the other lacks;
# - **full:** both measures, and whatever else is known, such as smoking.
#
# A person who lacks any covariate drops out of that model, so we count the people lost.
#
# The paper enters age as a straight line, which is safe in cohorts born within one year.
# Where ages range widely, whatever the line misses is credited to the measure, as [the chapter on disease](disease_variation.ipynb) showed.
# So by default `cox_model` lets age follow a smooth curve if the deaths call for one, and allows for people who were measured twice.
# Rest your conclusion on that model; we fit the paper's beside it.

# %%
fits = {name: studies[name].models() for name in trainers}
papers = {name: studies[name].models(method="paper") for name in trainers}

# %% tags=["hide-input"]
for name in fits:
    chapter.table(
        draw.models_table(fits[name], papers[name]),
        f"Hazard ratios per year of each measure in {name}. Every model allows for {' and '.join(studies[name].basic) or 'nothing else'}.",
    )

# %% tags=["bookkeeping"]
findings.model_notes(chapter, fits)

# %% [markdown]
# If the {term}`95 % limits` include one, the data are compatible with no effect at all.
#
# The last two columns check the model's big assumption, *proportional hazards*: that a ratio stays the same over the years.
# "Drift" tests whether the measure's own ratio changes with time, and "any drift" whether that of any term in the model does.
# A small p-value there means that a hazard ratio is only an average over a changing effect.
# This is the test of R's `cox.zph`, which the paper uses; the Python library lifelines has an older approximation, which gives other p-values.
#
# ## One CpG at a time
#
# A clock may average away what single CpGs know about death.
# So the paper fits one basic model for each of its age-related CpGs, with the hazard ratio per percentage point of methylation.
# A CpG that hardly varies can get an extreme ratio on little evidence, so read the p-value with it.
# A study's `scan` does the same through `cox_scan`, which keeps the running totals for many CpGs at once.
#
# The paper's main text names no threshold, so we call p < 0.05 a *hit*.
# One useless CpG in twenty will pass that, so we also give $q$, the {term}`false discovery rate`.
# Of the CpGs with $q$ below 0.05, no more than about one in twenty should be there by chance.

# %%
scans = {name: study.scan(scan_sites) for name, study in studies.items()}

# %% tags=["hide-input"]
chapter.figure(
    draw.volcano(scans),
    "The link between each CpG and death. Each point is a CpG. Where its hazard ratio is below one, more methylation goes with longer life. The higher a point, the smaller its p-value, and those above the line are hits.",
    alt="Volcano plots of significance against hazard ratio.",
    data=list(cohorts.values()),
)
for name, scan in scans.items():
    chapter.table(
        draw.hits_table(scan.head(5)),
        f"The smallest p-values among {len(scan):,} CpGs in {name}, with hazard ratios per 1 % methylation.",
        data=cohorts[name],
        store="scan",
    )

# %% tags=["bookkeeping"]
findings.say_if_narrow(chapter, studies, scans, scan_sites)
findings.count_hits(chapter, scans)

# %% [markdown]
# ## Do the hits replicate?
#
# Chance seldom picks the same CpG twice, so the paper keeps those that are hits in both cohorts.
# If the two lists were unrelated, their overlap would be about $h_1 h_2 / n$, for $h_1$ and $h_2$ hits among $n$ CpGs.
# The paper also notes that nearly all of its shared hits lose methylation with age.
# That is remarkable only if many of the scanned CpGs do not, so we count both.

# %% tags=["bookkeeping"]
findings.replication(chapter, scans)

# %% [markdown]
# The paper singles out cg11436113, which is also known to respond to smoking.
# By default we draw that CpG if it was measured, and otherwise the one with the smallest p-value in the first cohort.
# A CpG picked for its p-value looks better than it is in the cohort that picked it, so a second cohort is the fairer test.

# %% tags=["hide-input"]
drawn = draw.chosen_site(studies, scans[first.cohort.name], site)
chapter.figure(
    draw.survival(studies, drawn, extreme_share),
    f"The survival of the people with the most and the least methylation at {drawn}, with 95 % confidence bands.",
    alt="Two falling step curves for each cohort, with the numbers at risk under the axis.",
    data=list(cohorts.values()),
    store="site",
)

# %% tags=["bookkeeping"]
findings.site_ratios(chapter, studies, drawn)
findings.real_scan(chapter, studies)

# %% [markdown]
# ## Real deaths, and other clocks
#
# One large cohort with deaths is open to everyone.
# The American health survey NHANES {footcite}`nhanes2024` measured methylation in people aged 50 and over who were examined from 1999 to 2002, and their deaths are on record to the end of 2019.
# Its public file holds the answers of published clocks, but no CpGs.
# So it can tell us whether *their* delta age foresees death, but **it cannot test WKDE or the variation score**.
#
# We compare the clocks by what they were taught.
# One *trained on age* is rewarded for giving two people of seventy the same answer, however their health differs.
# Its delta age is its error, and a perfect clock would have none left to foresee anything with.
# One *trained on health* is rewarded for telling those two apart.
# PhenoAge {footcite}`levine2018` learnt a score made of blood tests that predict death, DunedinPoAm {footcite}`belsky2020` how fast such tests worsen over the years, and GrimAge2 {footcite}`lu2022` the time to death itself.
#
# Part of what such a clock learns is smoking, which leaves a strong mark on methylation.
# To see how large a part, we add a score that estimates from methylation how much a person has smoked, and then allow for it.
# That score is one of GrimAge2's own ingredients, so there the test asks what the other ingredients are worth.
#
# Each score gets a basic model, as above.
# But the scores have different scales, so a ratio per year would not be a fair comparison.
# If a score has the standard deviation $s$ among people of the same age, we report $e^{b s}$, the ratio per standard deviation.
# We ignore the survey's sampling weights, so the ratios describe these people and not the United States.

# %%
in_nhanes = show_nhanes(chapter, nhanes)

# %% tags=["bookkeeping"]
findings.answer(chapter, studies, n_sites, fits, in_nhanes)

# %% [markdown]
# ## The paper's numbers and ours
#
# These claims are checked only on cohorts whose `study` is `LBC1921` or `LBC1936`, and by the paper's own model.
# A stand-in's values are listed only to show that each can be computed, and say nothing for or against the paper.
# Its sizes, ages and deaths match because we copied them.

# %% tags=["bookkeeping"]
findings.claims(chapter, studies, papers, scan_sites)
chapter.finish()

# %% [markdown]
# ## Where this fails
#
# - **The score falls in the very old.** Near the end of the age axis, blood that looks older gets a lower variation score. "A low score predicts death" may then be "old blood predicts death" in other words.
# - **One significant cohort of two is not a replication.** Nor is it a contradiction: compare the limits, not the p-values.
# - **Prediction is not cause.** A CpG that records smoking predicts death without having any part in it.
# - **CpGs are correlated.** One cause can make dozens of hits, so an overlap above chance need not mean many separate findings.
# - **Missing values are not random.** The fully adjusted model describes those who completed every test, and they tend to be the healthier ones.
#
# ## Exercises
#
# **1. Check the paper's arithmetic.**
# It gives the variation score in LBC1921 the 95 % limits 0.8387 and 0.9872, with p = 0.016.
# Such limits lie 1.96 standard errors either side of $b$, the logarithm of the hazard ratio.
# Which hazard ratio and p-value do they imply?

# %% tags=["solution"]
# They imply a weaker result than the one stated, so one of the printed numbers is probably a slip.
low, high = np.log([0.8387, 0.9872])
coefficient, error = (low + high) / 2, (high - low) / (2 * 1.96)
p = 2 * stats.norm.sf(abs(coefficient) / error)
print(f"hazard ratio {np.exp(coefficient):.3f}, p = {p:.3f}")

# %% [markdown]
# **2. A scan with nothing to find.**
# Give each person of the first cohort someone else's methylation, by shuffling the rows of `first.cohort.betas`, and run `cox_scan` again.
# Do it five times.
# How much does the number of hits vary?

# %% tags=["solution"]
# Correlated CpGs are lucky together, so the count can swing widely around 5 %.
betas = first.cohort.betas.iloc[:, :500]
for shuffle in range(5):
    shuffled = betas.sample(frac=1, random_state=shuffle).set_axis(betas.index)
    p = cox_scan(shuffled, first.sheet, first.basic)["p"]
    print(f"{(p < 0.05).sum()} hits among {len(p)}")

# %% [markdown]
# **3. What could each cohort have detected?**
# With $D$ deaths, the standard error of $b$ is about $1 / (s \sqrt{D})$, where $s$ is the standard deviation of $x$.
# An effect of 2.8 standard errors is found four times in five.
# Which hazard ratio per year of delta age is that?

# %% tags=["solution"]
# Deaths set the power, not people. A smaller effect could easily have been missed.
for name, study in studies.items():
    spread, deaths = study.sheet[study.measures[0]].std(), study.sheet["died"].sum()
    error = 1 / (spread * np.sqrt(deaths))
    print(f"{name}: {np.exp(2.8 * error):.3f}")

# %% [markdown]
# ## References
#
# ```{footbibliography}
# ```
