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
# A targeted assay such as pyrosequencing measures a chosen handful, called a *panel*, for a small part of the price.
# Is a handful enough, and how many people does it take to train the {term}`clock`?
# The WKDE paper {footcite}`wkde2025` used nine CpGs in 80 people, and reports a {term}`median error` of 5.33 years (it prints "weeks", which we take for a slip).
# This chapter rebuilds its Figure S5, and then turns the method into a tool for planning an assay.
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
from dataclasses import replace

import numpy as np
import pandas as pd
import seaborn as sns
from scipy.optimize import linear_sum_assignment

from compendium import WKDEClock
from compendium.book.chapter import Chapter
from compendium.errors import InputError
from compendium.figures.accuracy import predicted_against_age
from compendium.figures.theme import COLOURS, GREY, panels
from compendium.models.linear import MultivariableClock
from compendium.models.wkde.maps import bandwidth
from compendium.stats.accuracy import accuracy
from compendium.stats.planning import errors_by_design, even_in_age

chapter = Chapter("pyrosequencing")

# %% [markdown]
# ## The panel
#
# The paper's measurements come from an earlier study {footcite}`han2020`, and we did not have them.
# Unless you give a sheet of your own, we copy the design with **array values**: people of the same ages, at the usual array {term}`probe` for each of the paper's nine genes, as far as our data include it.
# Pyrosequencing may read a neighbouring CpG, and has noise of its own, so a clock fitted here must not be applied to pyrosequencing results.

# %% tags=["hide-input"]
genes = {
    "cg16867657": "ELOVL2", "cg22454769": "FHL2", "cg19283806": "CCDC102B",
    "cg11807280": "MEIS1-AS3", "cg00329615": "IGSF11", "cg18618815": "COL1A1",
    "cg17861230": "PDE4C", "cg02228185": "ASPA", "cg25809905": "ITGA2B",
}  # fmt: skip

if not cohort and len(age_range or []) != 2:
    raise InputError("`age_range` takes two ages, such as [19, 73].")
everyone = chapter.read(
    cohort or arrays, samples, role="panel" if cohort else "array values"
)
everyone = everyone.subset(
    everyone.age.notna() if cohort else everyone.age.between(*age_range)
)
if not cohort and not len(everyone):
    raise InputError(
        f"{everyone.name} has nobody aged {age_range[0]} to {age_range[1]}. Widen `age_range`."
    )
panel = people = everyone
if not cohort:
    panel = replace(
        everyone, betas=everyone.betas.filter(list(genes)).rename(columns=genes)
    )
    people = panel.subset(
        panel.age.sample(frac=1, random_state=seed).index[:n_people]
    )

if panel.betas.columns.empty:
    raise InputError(
        f"{everyone.name} has none of the panel's probes. Give it as `cohort` to use its own sites."
    )
chapter.say(
    f"This run has {len(people):,} individuals aged {people.age.min():.0f} to {people.age.max():.0f}, and "
    + (
        f"{people.betas.shape[1]:,} sites. {' '.join(people.notes)}"
        if cohort
        else f"array values for {people.betas.shape[1]} of the nine genes: {', '.join(people.betas)}."
    )
)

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

clock = chapter.fit(WKDEClock(n_sites, random_state=seed), training)
predicted = clock.predict(validation.betas)

# %% tags=["hide-input"]
scores = accuracy(validation.age, predicted)
at_random = people.age.sample(n_training, random_state=rng).index

figure, (left, middle, right) = panels(1, 3, height=2.8)
for ids, label, colour in [
    (at_random, "at random", GREY),
    (chosen, "even", COLOURS[0]),
]:
    left.ecdf(people.age[ids], label=label, color=colour)
left.set(title="Training ages", xlabel="Age (years)", ylabel="Share up to this age")
left.legend(fontsize="small")
predicted_against_age(
    middle,
    training.age,
    clock.predict(training.betas),
    f"Training, n = {len(training)}",
)
predicted_against_age(
    right, validation.age, predicted, f"Validation, n = {len(validation)}"
)
chapter.figure(
    figure,
    f"A clock of {len(clock.sites_)} sites, from {'a targeted panel' if cohort else 'array values'}. Left: the ages of the even training set, beside those of a random one. In the other panels, a perfect prediction lies on the line. Compare Fig. S5.",
    alt="The cumulative ages of two training sets, and predicted against real age for training and validation.",
    store="clock",
)
guess = accuracy(validation.age, np.full(len(validation), training.age.median()))
chapter.say(
    f"The median error in validation is {scores['median_error']:.1f} years. "
    f"A blind guess, the median training age for everyone, would give {guess['median_error']:.1f} years. "
    f"Ages have a standard deviation of {training.age.std():.1f} years in training and {validation.age.std():.1f} in validation."
)

# %% [markdown]
# In the first panel, perfectly even ages would make a straight line.
# Evenness has a price: the training set takes the rare ages, and leaves the validation set the common ones.
# Such a validation says little about the ends of the range.
# Its narrower spread also lowers {term}`R²` whatever the clock does, which is why we set the error beside that of a blind guess.
#
# ## More people, or more CpGs?
#
# One split of a small cohort is one throw of the dice.
# To plan an assay we need to know how the error changes with its size, and how much it varies from split to split.
# So we go back to everyone in the data, and set aside a random quarter (500 at most) for testing.
# From the rest we draw training sets that are even in age, and we repeat the whole experiment a few times.
#
# First we vary the number of people, and keep the panel.
# Then we vary the number of sites, taking those most correlated with age in the training people, from all that the data hold.
# For comparison, we fit the primer's linear regression (*least squares*) to the same people and sites.

# %% tags=["hide-input"]
size = min(n_training, len(everyone) * 2 // 3)
designs = {
    "people": (panel, [(n, len(clock.sites_)) for n in people_to_try or []]),
    "sites": (everyone, [(size, n) for n in sites_to_try or []]),
}
errors = {
    varied: chapter.cached(
        errors_by_design, source.betas, source.age, tried, repeats, seed
    )
    for varied, (source, tried) in designs.items()
}

figure, axes = panels(1, 2, sharey=True)
titles = {
    "people": f"With {len(clock.sites_)} sites",
    "sites": f"With {size} individuals in training",
}
labels = {"people": "Individuals in training", "sites": "Sites"}
for ax, (varied, table) in zip(axes, errors.items(), strict=True):
    ax.set(
        title=titles[varied], xlabel=labels[varied], ylabel="Median error (years)"
    )
    if len(table):
        sns.lineplot(
            table,
            x=varied,
            y="median_error",
            hue="method",
            marker="o",
            errorbar=("pi", 100),
            ax=ax,
        )
        ax.set_xscale("log")
        ax.set_xticks(table[varied].unique(), table[varied].unique())
        ax.minorticks_off()
        ax.legend(title="")
axes[0].set_ylim(0, min(axes[0].get_ylim()[1], 1.5 * guess["median_error"] + 1))
chapter.figure(
    figure,
    f"Error on individuals set aside. Lines are means over the repeats ({repeats}), and bands run from the best to the worst. Sizes beyond the cohort's are left out, and very large errors run off the top.",
    alt="Two panels of median error, against the number of training individuals and against the number of sites, for WKDE and least squares.",
    store="planning",
)
means = (
    pd.concat(errors.values())
    .astype({"median_error": float})
    .pivot_table("median_error", ["people", "sites"], "method")
)
if len(means):
    ahead = (means["WKDE"] < means["least squares"]).sum()
    chapter.say(
        f"WKDE has the smaller error in {ahead} of these {len(means)} combinations of people and sites."
    )

# %% [markdown]
# Where a curve has gone flat, more of the same will not help.
# Least squares breaks down as the number of sites nears the number of people, because it then fits their noise.
# WKDE builds each site's map on its own and only weights the maps afterwards, which protects it from that.
# But its maps are blurred, and more people sharpen them very slowly, as the second exercise shows.

# %% tags=["hide-input"]
if not cohort:
    chapter.say(
        "Nothing above was measured by a targeted assay. Here is the same analysis of one that was: "
        "a panel measured in false killer whales, whose ages are themselves estimates. It comes from the repository kmartien/FKW_epigenetic_age."
    )
    chapter.stored("clock")
    chapter.stored("planning")

# %% [markdown]
# ## The paper's numbers and ours

# %% tags=["hide-input"]
judging = {
    "comparable": bool(cohort) and people.betas.shape[1] == 9 and len(people) == 80
}
if not judging["comparable"]:
    judging["note"] = (
        "The paper measured nine sites in 80 people by pyrosequencing; this run has other measurements."
    )
chapter.claim("validation_r2", scores["r2"], people, **judging)
chapter.claim("validation_error", scores["median_error"], people, **judging)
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
# Draw a new validation set from the old one, of the same size and with replacement, and find its median error.
# Do so 2,000 times (this is the *bootstrap*), and give the range that holds the middle 95 % of the answers.

# %% tags=["solution"]
# This holds the clock fixed. Another training set would add scatter of its own.
misses = (predicted - validation.age).abs().dropna().to_numpy()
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
# How far does the median prediction move, for WKDE and for least squares?

# %% tags=["solution"]
# Sites that gain methylation with age push one way and those that lose it the other.
linear = MultivariableClock(n_sites).fit(training.betas, training.age)
for name, fitted in {"WKDE": clock, "least squares": linear}.items():
    moved = fitted.predict(validation.betas + 0.03) - fitted.predict(
        validation.betas
    )
    print(f"{name}: {np.nanmedian(moved):+.1f} years")

# %% [markdown]
# ## References
#
# ```{footbibliography}
# ```
