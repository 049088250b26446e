# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A clock from a small panel
#
# An array measures hundreds of thousands of {term}`CpGs <CpG>`.
# A targeted assay such as pyrosequencing measures a chosen handful, called a {term}`panel`, for a small part of the price.
# Is a handful enough, and how many people does it take to train the {term}`clock`?
# The WKDE paper {footcite}`wkde2025` used nine CpGs in 80 people, and reports a {term}`median error` of 5.33 years (it prints "weeks", which we take for a slip).
# This chapter rebuilds its Figure S5, tries the method on a real forensic panel, and turns it into a tool for planning an assay.
#
# ```{glue} banner
# ```
#
# ```{admonition} What you will learn
# :class: tip
# - How to choose training samples that are even in age, and what that does to the validation.
# - How far one split of 80 people can be trusted.
# - Whether to spend a budget on more people or on more CpGs.
# ```

# %% tags=["parameters", "hide-input"]
cohort = ""  # your own panel: a sheet with ages, and sites under any names, in percent or as fractions
samples = None  # a sheet of ages, if that one has none
arrays = "embedded:blood"  # without a cohort, the paper's design is copied from these array values
n_people = 80  # how many of the arrays to draw
age_range = [19, 73]  # and from which ages
training_share = 0.5  # the rest validate
n_sites = 9  # the most that the clock may use
people_to_try = [10, 20, 40, 80, 160]  # sizes of training set to compare
sites_to_try = [1, 3, 9, 27]  # and sizes of panel
repeats = 3  # splits at each size
seed = 0  # for the draws and the clock's weights

# %%
import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from compendium import JointClock, WKDEClock
from compendium.book.chapter import Chapter
from compendium.book.entries import read_entry
from compendium.figures import pyrosequencing as draw
from compendium.models.linear import MultivariableClock
from compendium.models.wkde import bandwidth
from compendium.stats.accuracy import accuracy
from compendium.stats.panel import panel_study
from compendium.stats.planning import errors_by_design, even_in_age

chapter = Chapter("pyrosequencing")

# %% [markdown]
# ## The panel
#
# The paper's measurements come from an earlier study {footcite}`han2020`, and we did not have them.
# So the chapter takes one of two substitutes, and says below which this run has.
#
# - **A real panel**, given as `cohort`. That may be your own, or the forensic panel {footcite}`naue2017` of [the studies folder](../docs/studies.md).
# - **Array values** that copy the paper's design: people of the same ages, at the usual array {term}`probe` for each of its nine genes, as far as our data include it. Pyrosequencing may read a neighbouring CpG, and has noise of its own, so a clock fitted to these must not be applied to pyrosequencing results.
#
# A panel's CpGs often have no array name, so we call them *sites*.
# `panel_study` prepares either substitute, and its `people` are the cohort that we work with.

# %%
from_arrays = not cohort
measured = read_entry(chapter, cohort or arrays, samples=samples)
study = panel_study(
    measured,
    from_arrays=from_arrays,
    n_people=n_people,
    age_range=age_range,
    seed=seed,
)
people = study.people

# %% tags=["bookkeeping"]
from compendium.book.findings import pyrosequencing as findings

findings.describe(chapter, study, from_arrays=from_arrays)

# %% [markdown]
# ## A split that is even in age
#
# A {term}`density map` pulls predictions towards the ages that are common in its training set, as [the first chapter](kde_construction.ipynb) showed.
# The cure there was to discard people, which we cannot afford with so few.
# So the paper chooses *who* trains: an even spread of ages, with everyone else left to *validate* the clock, that is, to test it.
#
# Its text does not say how.
# To choose $n$ people, we cut the range of ages into $n$ equal steps and draw a target age $t_i$ in each.
# Then we match every target with a different person, so that the ages $a_i$ of those people miss the targets by as little as possible:
#
# $$
# \text{minimise} \quad \sum_{i=1}^{n} \left| t_i - a_i \right| .
# $$
#
# This is known as the *assignment problem*, and SciPy solves it in one call.
# Here it picks three of six people, most of whom are about fifty.

# %%
ages = np.array([22, 48, 50, 51, 53, 79])
targets = np.array([30, 50, 70])

distances = np.abs(targets[:, None] - ages)
_, matched = linear_sum_assignment(distances)
print("Chosen ages:", *ages[matched])

# %% [markdown]
# `even_in_age` does the same for a whole cohort.
# We train on the people it chooses, and validate on the others.

# %%
rng = np.random.default_rng(seed)
n_training = round(training_share * len(people))
chosen = even_in_age(people.age, n_training, rng)

training = people.subset(chosen)
validation = people.subset(people.age.index.difference(chosen))

# %% tags=["hide-input"]
chapter.figure(
    draw.training_ages(training.age, people.age),
    "The ages of the training set, beside those of the whole study. Perfectly even ages would make a straight line.",
    alt="Two rising step curves of the share of people up to each age.",
    data=people,
)

# %% [markdown]
# Where some ages are rare, evenness has a price: the training set takes those, and leaves the validation set the common ones.
# Such a validation says little about the ends of the range, and its narrower spread lowers {term}`R²` whatever the clock does.

# %% tags=["bookkeeping"]
findings.compare_spreads(chapter, training, validation)

# %% [markdown]
# ## Three clocks and a blind guess
#
# Beside WKDE we fit two rivals to the same people: the {term}`joint clock` of [a later chapter](joint_clock.ipynb), and the primer's linear regression (*least squares*).
# An error means little until we know how hard the task was, so we also score a blind guess, which gives everyone the median training age.

# %%
clocks = {
    "WKDE": chapter.fit(WKDEClock(n_sites, random_state=seed), training),
    "joint clock": chapter.fit(JointClock(n_sites), training),
    "least squares": chapter.fit(MultivariableClock(n_sites), training),
}
predicted = pd.DataFrame(index=validation.age.index)
for method, clock in clocks.items():
    predicted[method] = clock.predict(validation.betas)
predicted["blind guess"] = training.age.median()
scores = predicted.apply(lambda ages: accuracy(validation.age, ages))

# %% tags=["hide-input"]
chapter.figure(
    draw.predictions(validation.age, predicted[["WKDE", "joint clock"]]),
    f"Predicted against real age in {len(validation):,} people, by two clocks trained on {len(training):,} others. A perfect prediction lies on the line.",
    alt="Two scatter plots of predicted against real age, around a diagonal line.",
    data=people,
    store="clock",
)
chapter.table(
    draw.scores_table(scores),
    "The accuracy of each method in the validation set. Errors are in years.",
    data=people,
    store="scores",
)

# %% [markdown]
# Look at the youngest and the oldest people.
# WKDE's maps are blurred over several years, and at either end of the training ages that blur can only pull inwards.
# A cloud that is flatter than the line is the sign of it, and R² does not show it, because a squared correlation ignores the slope.

# %% tags=["bookkeeping"]
findings.intervals(chapter, clocks["joint clock"], validation)

# %% [markdown]
# ## More people, or more CpGs?
#
# One split of a small cohort is one throw of the dice.
# To plan an assay we need to know how the error changes with its size, and how much it varies from split to split.
# So `errors_by_design` goes back to everyone in the data, and sets aside a random quarter (500 at most) for testing.
# From the rest it draws training sets that are even in age, and it repeats the whole experiment a few times.
#
# A *design* is a number of people and a number of sites.
# First we vary the people and keep the panel, drawing on `study.more_people`, which is everyone of a suitable age.
# Then we vary the sites, which each clock chooses for itself from all that `study.more_sites` holds.

# %%
panel_size = len(clocks["WKDE"].sites_)
study_size = min(n_training, len(study.more_sites) * 2 // 3)
experiments = {
    "people": (study.more_people, [(n, panel_size) for n in people_to_try or []]),
    "sites": (study.more_sites, [(study_size, n) for n in sites_to_try or []]),
}
errors = {
    varied: chapter.cached(
        errors_by_design, data.betas, data.age, designs, repeats, seed
    )
    for varied, (data, designs) in experiments.items()
}

# %% tags=["hide-input"]
chapter.figure(
    draw.planning(errors),
    f"How the error on people set aside changes with the size of a study. Lines are means over the repeats ({repeats}), and bands run from the best repeat to the worst. Sizes beyond the cohort's are left out, and very large errors run off the top.",
    alt="Two panels of median error, against the number of people in training and against the number of sites, with a line for each of three methods.",
    data=people,
    store="planning",
)

# %% tags=["bookkeeping"]
findings.winners(chapter, errors, people)

# %% [markdown]
# Where a curve has gone flat, more of the same will not help.
# Least squares breaks down as the number of sites nears the number of people, because it then fits their noise.
# WKDE builds each site's map on its own and only weights the maps afterwards, which protects it from that.
# But its maps are blurred, and more people sharpen them very slowly, as the second exercise shows.
#
# ## What a real panel shows

# %% tags=["bookkeeping"]
findings.answer(chapter, training, panel_size, scores, from_arrays=from_arrays)

# %% [markdown]
# ## The paper's numbers and ours

# %% tags=["bookkeeping"]
findings.claims(chapter, people, scores, from_arrays=from_arrays)
chapter.finish()

# %% [markdown]
# ## Where this fails
#
# - **The test is an easy one.** Training and validation share their {term}`batch effects <batch effect>`, so expect a larger error on next year's samples.
# - **The clock knows only the ages that it saw.** A child or a centenarian is given an age from within the training range.
# - **Neighbouring sites repeat each other.** The sites most correlated with age often lie side by side in one gene, and nine of those are worth less than nine from different genes.
# - **The candidates were already winners.** The array CpGs that come with the book were picked for following age, partly in these same people, so the curve over sites is optimistic for them.
#
# ## Exercises
#
# **1. How sure is that error?**
# Draw a new validation set from the old one, of the same size and with replacement, and find WKDE's median error in it.
# Do so 2,000 times (this is the *bootstrap*), and give the range that holds the middle 95 % of the answers.

# %% tags=["solution"]
# This holds the clock fixed. Another training set would add scatter of its own.
misses = (predicted["WKDE"] - validation.age).abs().dropna().to_numpy()
draws = np.random.default_rng(seed).choice(misses, (2000, len(misses)))
low, high = np.percentile(np.median(draws, axis=1), [2.5, 97.5])
print(f"{low:.1f} to {high:.1f} years")

# %% [markdown]
# **2. Why do more people help so little?**
# The function `bandwidth` gives the {term}`bandwidth` of a map, the width of its blur.
# Apply it to the training ages, and then to ten times as many people of the same ages.

# %% tags=["solution"]
# Ten times the people narrow the blur by only 10^(-1/5), a factor of 0.63.
for copies in [1, 10]:
    ages = np.tile(training.age, copies)
    print(f"{len(ages):,} people: {bandwidth(ages):.1f} years")

# %% [markdown]
# **3. A miscalibrated assay.**
# Suppose that next year's kit reads every site 3 percentage points too high.
# How far does the median prediction of each of the `clocks` move?

# %% tags=["solution"]
# Sites that gain methylation with age push one way and those that lose it the other.
for method, clock in clocks.items():
    moved = clock.predict(validation.betas + 0.03) - predicted[method]
    print(f"{method}: {moved.median():+.1f} years")

# %% [markdown]
# ## References
#
# ```{footbibliography}
# ```
