# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Epigenetic age report
#
# How old do these samples look, judged by their DNA methylation alone?
#
# ```{glue} banner
# ```

# %% [markdown] tags=["lesson"]
# This chapter walks through the report that `compendium report` writes for a study, and it calls the same function.
# Given no files, it fits a {term}`joint clock` to some real blood samples and reports on others.
# It then compares two groups drawn by the toss of a coin, so that you can see what no effect looks like.
#
# Point it at your own files, and it writes one page that you can forward and a table that you can analyse:
#
# ```console
# compendium run your_cohort -p cohort betas.csv -p samples sheet.csv \
#     -p group diagnosis
# ```
#
# Only `cohort` is needed.
# The other parameters choose another {term}`clock`, name more columns of the sheet, or say [how to read your files](../docs/inputs.md).
# For several clocks at once and the parts of a manuscript, see [Report on a study](../docs/howto/study.md).
#
# ```{admonition} What you will learn
# :class: tip
# - What to check before you believe an epigenetic age.
# - Why {term}`delta age` misleads, and what to use in its place.
# - How to compare groups that differ in age.
# ```

# %% tags=["parameters", "hide-input"]
cohort = "embedded:blood"  # a file, geo:GSE…, or a list of them
samples = None  # a sheet of ages and more, if you have one
where = {}  # keep only some samples, such as {"tissue": "blood"}
reading = {}  # overrides for the reader, such as {"scale": "percent", "age_unit": "months"}
clock = ""  # names or files; by default blood, or for an embedded cohort one fitted here
group = ""  # a column of the sheet whose groups are to be compared, or a list
control = ""  # the group to compare with; by default "control", or else the largest
adjust = []  # columns to adjust for, beside age, sex and study
cluster = ""  # a column of families, or of other related samples
time = ""  # a column with the length of follow-up, for survival
event = ""  # a column that is 1 if follow-up ended in the event
person = ""  # a column of people, if some were measured more than once
visit = ""  # a column of visits, to compare the groups in their change
save_to = ""  # a folder for the files of `compendium report`, if you want them too
seed = 0  # only for an embedded cohort

# %% tags=["hide-input"]
import numpy as np
import pandas as pd

from compendium import make_report
from compendium.book.chapter import Chapter
from compendium.book.own_study import open_study
from compendium.figures import your_cohort as draw
from compendium.stats.acceleration import compare_groups, residuals

chapter = Chapter("your_cohort")

# %% [markdown]
# ## What was read
#
# `open_study` reads the files, and settles which clock and which groups to use.
# Then `make_report` applies the clock, checks every sample, and compares the groups.

# %%
study = open_study(
    chapter, cohort, samples, clock, group, control, seed, where, reading
)
report = make_report(
    study.people,
    clocks=study.clocks,
    adjust=adjust,
    cluster=cluster,
    time=time,
    event=event,
    person=person,
    visit=visit,
    **study.comparison,
)

# %% tags=["bookkeeping"]
from compendium.book.findings import your_cohort as findings

findings.in_brief(chapter, report)
findings.save(report, save_to)

# %% [markdown]
# ## Samples to check
#
# When a sample stands out, suspect a swapped label, a failed array or another tissue before remarkable ageing.
# One such sample can tilt a line that is fitted to all, and so change everyone else's result.
# A sample that has clearly failed is therefore kept out of the regressions below, which we call the *fits*, and each test is then repeated with it put back.
# A sample that is only unusual is listed, and stays in.

# %% tags=["bookkeeping"]
findings.samples_to_check(chapter, report)

# %% [markdown]
# ## The ages
#
# Each age comes from that sample's own measurements, and does not depend on the other samples.

# %% tags=["lesson"]
name = report.lead_clock
ages = report.samples.query("in_fits")
chapter.table(
    ages[["age", name]].head(), "The first samples' stated and predicted ages."
)

# %% tags=["bookkeeping"]
findings.ages(chapter, report)

# %% [markdown]
# ## Older or younger than expected?
#
# Delta age is the predicted age less the stated one.
# It carries the laboratory's offset, and it usually drifts with age, because most clocks read the young too old and the old too young.
# So we fit a straight line to predicted against stated age, and take each sample's height above that line.
# That is its {term}`residual`, which has neither fault.

# %% tags=["lesson"]
predicted, stated = ages[name], ages["age"]
slope = predicted.cov(stated, min_periods=10) / stated.var()
line = predicted.mean() + slope * (stated - stated.mean())
delta, residual = predicted - stated, predicted - line

# %% tags=["lesson", "hide-input"]
chapter.figure(
    draw.delta_and_residual(stated, delta, residual),
    "Two ways to say how much older a sample reads than expected. "
    "The orange line is the trend with age, which the residual does not have.",
    alt="Scatter plots of delta age and of the residual against stated age.",
    data=study.people,
)

# %% [markdown]
# Blood is a mix of cells that each read a different age.
# Where the mix is known, a second residual allows for it too.
# Both are relative to this cohort, and change if its samples do.

# %% tags=["bookkeeping"]
findings.residuals(chapter, report)

# %% [markdown]
# ## Groups
#
# Groups are compared at equal age, in one regression that holds both the group and a curve in age.
# Its standard errors allow for a spread that grows with age, and for people who were measured twice.

# %% tags=["lesson"]
columns = ["clock", "term", "estimate", "low", "high", "p_adjusted"]
chapter.table(report.tests[columns], "The tests, as a table for your own code.")

# %% tags=["bookkeeping"]
findings.groups(chapter, report)
chapter.finish()

# %% [markdown]
# ## Limits
#
# - **An epigenetic age is not a diagnosis.** One person's delta age is mostly noise, and two arrays from the same tube can differ by years.
# - **A clock knows only what it was trained on.** Another tissue, species or assay can give confident and wrong ages.
# - **Batches can pass for biology.** If groups were run on different plates or days, no adjustment can tell the two apart.
#
# The CSV has a row for each sample.
# `age_residual` is adjusted for age, and `cell_residual` for cell mix too.
# `unusual` is empty unless the sample deserves a look, by [the report's checks](../docs/report.md).

# %% [markdown] tags=["lesson"]
# ## Exercises
#
# The group comparison fits predicted age $\hat a$ to stated age $a$ and group $g$ together, as $\hat a = b_0 + b_1 a + d\,g$.
# (The report lets the line in age bend.)
# With $g$ equal to one for a case and zero for a control, $d$ is the difference between the groups at equal age.
# The first two exercises use simulated people to show why the two easier ways go wrong.
#
# **1. An effect from nothing.**
# Simulate a clock that pulls everyone towards middle age, $\hat a = 10 + 0.8a$ plus noise, and cases who are 20 years older than their controls but otherwise the same.
# Compare the groups' delta ages.

# %% tags=["solution", "lesson"]
# The cases seem about four years younger: a fifth of the 20 between the groups.
rng = np.random.default_rng(seed)
case = np.repeat([0, 1], 500)
age = rng.normal(45 + 20 * case, 8)
delta = 10 + 0.8 * age + rng.normal(0, 3, 1000) - age
difference = delta[case == 1].mean() - delta[case == 0].mean()
print(f"simulated difference in delta age: {difference:+.1f} years")

# %% [markdown] tags=["lesson"]
# **2. An effect that goes missing.**
# Now make the cases truly read three years older.
# Compare the groups' residuals, and then fit age and group together.

# %% tags=["solution", "lesson"]
# The fit on age alone takes most of the effect for ageing, and removes it.
rng = np.random.default_rng(seed)
case = pd.Series(np.repeat(["control", "case"], 5000))
age = pd.DataFrame({"age": rng.normal(45 + 20 * (case == "case"), 8)})
reads = 10 + 0.8 * age["age"] + 3 * (case == "case") + rng.normal(0, 3, len(case))
means = residuals(reads, age).groupby(case).mean()
together = compare_groups(reads, case, age)["difference"]["case"]
print(f"simulated, from residuals: {means['case'] - means['control']:+.1f} years")
print(f"simulated, from one fit:   {together:+.1f} years")

# %% [markdown] tags=["lesson"]
# **3. Would a swap be caught?**
# Exchange the stated ages of the samples that read youngest and oldest, and make the report again.

# %% tags=["solution", "lesson"]
# A swap between two people of much the same age would pass unseen.
from dataclasses import replace

by_age = predicted.sort_values().index
pair = [by_age[0], by_age[-1]]
sheet = study.people.samples.copy()
sheet.loc[pair, "age"] = stated[pair[::-1]].to_numpy()
swapped = make_report(replace(study.people, samples=sheet), clocks=study.clocks)
print(*swapped.samples.loc[pair, "check"], sep="\n")
