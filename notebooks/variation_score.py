# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Do a sample's CpGs agree?
#
# Two people can get the same predicted age for different reasons: in one every CpG says fifty, and in the other half say thirty and half say seventy.
# The WKDE paper {footcite}`wkde2025` measures this with a {term}`variation score`.
# It found that 99 % of real ages lie within one score of the prediction and that the score is highest in middle age, and it saw no difference between the sexes.
# This chapter rebuilds Figure 3, and asks what that 99 % is worth.
#
# ```{glue} banner
# ```
#
# ```{admonition} What you will learn
# :class: tip
# - How the variation score is computed, and how much of it is disagreement.
# - Why an interval's {term}`coverage` means nothing without its width.
# - Why any comparison of scores must adjust for age.
# ```

# %% tags=["parameters", "hide-input"]
cohort = "embedded:blood"  # a file, geo:GSE…, or a list of them
samples = None  # a sheet of ages and sexes, if the cohort has none
where = {}  # keep only some samples, such as {"group": "control"}
validation_studies = []  # by default, every split that follows the paper's design
n_splits = 10  # if more splits do, this many are drawn at random
n_training = 1029  # the size of the paper's training set
n_sites = 27  # how many CpGs the clock uses
seed = 0

# %%
import numpy as np
import pandas as pd

from compendium import WKDEClock
from compendium.book.chapter import Chapter
from compendium.clocks.predict import predict_cohort
from compendium.figures import variation_score as draw
from compendium.models.wkde import paper_splits

chapter = Chapter("variation_score")

# %% [markdown]
# We use the weighted clock of [an earlier chapter](weighting.ipynb), on the same splits.
# `results` holds a table for the training samples and one for the validation samples, with each person's predicted age and score.

# %%
everyone = chapter.read(cohort, samples, where=where)
splits = paper_splits(everyone, validation_studies, n_training, seed, n_splits)
chapter.say(splits.describe())

# %%
clock = chapter.fit(WKDEClock(n_sites, random_state=seed), splits[0].training)
results = {
    side: predict_cohort(clock, people).dropna(subset="predicted_age")
    for side, people in splits[0].sides.items()
}
validated = results["validation"]
betas = everyone.betas.loc[validated.index, clock.sites_]

# %% [markdown]
# ## From rows to a score
#
# The score ignores the weights.
# It adds a sample's rows from all the {term}`density maps <density map>` and scales the sum to one.
# With no negative weights in it, this really is a distribution: a probability $p(a)$ for each age.
# The score is its standard deviation, the typical distance from its mean $\mu$:
#
# $$
# \mu = \sum_a a\, p(a), \qquad \text{score} = \sqrt{\sum_a (a - \mu)^2\, p(a)} .
# $$

# %%
ages = clock.ages_
p = clock.distributions(betas).to_numpy()  # validation samples × ages
mean = p @ ages
score = np.sqrt(p @ ages**2 - mean**2)

# %% tags=["bookkeeping"]
from compendium.book.findings import variation_score as findings

findings.by_hand(chapter, score, validated)

# %% [markdown]
# The paper first interpolates $p$ at tenths of a year, and so does the package; that typically changes the score by {glue:text}`rounding` years.
# Here are the distributions of eight people, from the youngest to the oldest.

# %% tags=["hide-input"]
chapter.figure(
    draw.eight_people(clock.distributions(betas), validated),
    "The distribution over ages of eight validation samples, each with its variation score beneath it. The wider a shape is at an age, the more probable that age.",
    alt="Eight violin shapes over age, each with marks for the real and the predicted age.",
    data=everyone,
)

# %% [markdown]
# ## What is in the score?
#
# The median score is {glue:text}`typical` years.
# Is that how far the CpGs disagree?
# A sum of rows can be wide for two reasons: each row is wide, or the rows are centred on different ages.
# Its variance, the square of the score, splits exactly into those two parts, *within* the rows and *between* them.
# Only the second is disagreement.

# %%
rows = clock.rows(betas).astype(float)  # samples × CpGs × ages
mass = rows.sum(axis=2) + 1e-300  # the row of a gap is all zeros
own_mean = rows @ ages / mass  # the age that each CpG points to
between = np.average((own_mean - mean[:, None]) ** 2, weights=mass, axis=1)
within = score**2 - between

# %% tags=["bookkeeping"]
findings.parts(chapter, between, within)

# %% [markdown]
# In a typical sample the ages that the CpGs point to have a standard deviation of {glue:text}`between` years, while a single row has one of {glue:text}`within` years.
# Disagreement is thus {glue:text}`share` % of the variance.
# The rest is the vagueness of one CpG and the blur of its map, which would be there even if all the CpGs agreed exactly.
#
# ## Ninety-nine percent of what?
#
# The paper draws a band of one score on either side of each prediction, and counts how often the real age falls inside.
# A band can always be made to cover by making it wide, so we put its width beside it.
# We also ask how wide a band of *constant* width would have to be, to cover the same share.


# %%
def band(table):
    error = table["delta_age"].abs()
    covered = (error <= table["variation_score"]).mean()
    return {
        "ages inside (%)": 100 * covered,
        "median width": 2 * table["variation_score"].median(),
        "constant width that does as well": 2 * error.quantile(covered),
        "constant width for 90 %": 2 * error.quantile(0.9),
    }


# %%
bands = pd.DataFrame({side: band(table) for side, table in results.items()}).T
chapter.table(
    bands,
    "How many real ages lie within one variation score of the predicted age, beside the width of that band in years, in one split.",
    store="bands",
)

# %% tags=["bookkeeping"]
findings.show_stored(chapter, splits, "bands")

# %% tags=["hide-input"]
chapter.figure(
    draw.bands(results),
    "Predicted against real age for the weighted clock. Each prediction has a grey band of one variation score on either side.",
    alt="Predicted against real age for training and validation samples, inside a broad grey band.",
    data=everyone,
)

# %% [markdown]
# Read the band's width in the table against a human lifespan.
# Then compare it with the next column: where a constant band is no wider, the score has told us nothing about *which* predictions are wrong.
# The last column shows what settling for 90 % would save.
#
# The paper itself says that the score measures disagreement and not the chance of being right, so do not report it as an error bar.
# For an interval that is meant as one, see the [joint clock](joint_clock.ipynb).
#
# ## The score changes with age
#
# Before comparing people by their scores, we should know what else moves a score.
# The paper tries real age, predicted age, and their difference, the {term}`delta age`.

# %% tags=["hide-input"]
chapter.figure(
    draw.score_against_ages(results),
    "The variation score of each sample of one split against its real age, its predicted age and the difference between the two. R² is for training and validation together.",
    alt="Three scatter plots of the variation score.",
    data=everyone,
)

# %% [markdown]
# The paper's scores form an arch, highest from 25 to 75 years.
# Some of that needs no biology: a middle-aged person's distribution can spread both ways, while a child's runs into the end of the axis.
# {term}`R²` measures only the straight part of a relation, so it understates an arch.
# Whenever two groups differ in age, their scores must be compared at equal ages, as the [next chapter](disease_variation.ipynb) does.
#
# ## Women and men
#
# The paper compares delta age and the score between the sexes with a {term}`rank-sum test`, which asks whether one group's values tend to lie above the other's.

# %% tags=["bookkeeping"]
findings.sexes(chapter, results, everyone)

# %% [markdown]
# The rank-sum test adjusts for nothing.
# If the women and men of a pooled cohort differ in age or come from different studies, it can report that as a difference between the sexes.
# So compare the two at equal age before you believe a small p.
#
# ## The paper's numbers and ours

# %% tags=["bookkeeping"]
findings.claims(chapter, splits, clock)
chapter.finish()

# %% [markdown]
# ## Where this fails
#
# - **Scores belong to one clock.** Other CpGs, or other people in the maps, shift every score.
# - **A wild CpG barely counts.** A value that no training sample had falls on an empty row of its map, and adds almost nothing to the sum. The strangest measurements are the ones that the score cannot see.
# - **Gaps move the score,** since they take rows out of the sum. Compare samples that have the same CpGs.
#
# ## Exercises
#
# **1. Is it an error bar?**
# If the score measured uncertainty, samples with a higher score would have larger errors.
# Split the validation samples into thirds by score, and compare their median errors.

# %% tags=["solution"]
# For an error bar, the error would rise in proportion to the score.
place = validated["variation_score"].rank(method="first") - 1
thirds = (3 * place // len(place)).astype(int)
for third, table in validated.groupby(thirds):
    print(
        f"third {third + 1}: score {table['variation_score'].median():.1f},",
        f"error {table['delta_age'].abs().median():.1f} years",
    )

# %% [markdown]
# **2. Build a chimera.**
# Make up a sample that has every second CpG of the youngest validation sample, and the rest from the oldest.
# What are its predicted age and its score, beside those of its two parents?

# %% tags=["solution"]
# If the parents are far apart, the sum has two humps. The prediction picks one of
# them and looks ordinary; only the score shows that something is wrong.
young = betas.loc[validated["age"].idxmin()]
old = betas.loc[validated["age"].idxmax()]
chimera = young.where(young.index.isin(clock.sites_[::2]), old)
trio = pd.DataFrame({"young": young, "old": old, "chimera": chimera}).T
table = clock.predict_table(trio)[["predicted_age", "variation_score"]]
table.columns = ["predicted age", "variation score"]
chapter.table(table, "An artificial sample and its two parents, in years.")

# %% [markdown]
# ## References
#
# ```{footbibliography}
# ```
