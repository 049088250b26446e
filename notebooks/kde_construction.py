# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Reading age from a density map
#
# Can we tell someone's age from their blood without assuming that methylation changes in a straight line?
# The WKDE paper {footcite}`wkde2025` says yes: draw a map of how methylation and age occur together, and look the sample up on it.
# WKDE stands for *weighted kernel density estimation*; the densities come first, and the weights in the next chapter.
# The paper found that such a {term}`clock` is drawn towards whichever ages are common in its training set, and that training on equal numbers of every age works best.
# This chapter rebuilds the paper's Figure 1.
#
# ```{glue} banner
# ```
#
# ```{admonition} What you will learn
# :class: tip
# - How a cloud of points becomes a {term}`density map`, in a few lines of NumPy.
# - How several maps add up to one estimate of age.
# - Why the ages of the training set leak into the predictions, and what three remedies do about it.
# ```

# %% tags=["parameters", "hide-input"]
cohort = "embedded:blood"  # a file, geo:GSE…, or a list of them
samples = None  # a sheet of ages, if the cohort has none
where = {}  # keep only some samples, such as {"group": "control"}
validation_studies = []  # by default, split as the next chapter explains
n_splits = 10  # the most splits of the studies that are run
n_training = 1029  # the size of the paper's training set
n_sites = 27  # how many CpGs the clock uses
correlation = "pearson"  # or "spearman"
per_bin = 15  # people drawn from each five-year bin of age
seed = 0

# %%
import numpy as np
import pandas as pd

from compendium import WKDEClock
from compendium.book.chapter import Chapter
from compendium.figures import kde_construction as draw
from compendium.models.sites import choose_sites
from compendium.models.wkde import age_grid, bandwidth, kde2d, paper_splits
from compendium.stats.accuracy import accuracy

chapter = Chapter("kde_construction")

# %% [markdown]
# ## Which CpGs follow age?
#
# A {term}`CpG` is a place in the genome that can be methylated, and its {term}`beta value` is the fraction of DNA copies in a sample that are.
# Most CpGs ignore age.
# The paper keeps those whose {term}`R²` with age in the {term}`training set` is above 0.7, and so gets 27 from a whole array.
# Its list of CpGs and its training studies are in a supplement that we did not have, so we choose again, on our own training set.
# The other samples are set aside for the [next chapter](weighting.ipynb), which explains how they are split.
#
# Names such as `cohort` and `n_sites` are the chapter's parameters, which are set in the folded cell above.
# The object `chapter` does the book's chores: it reads data, shows figures and tables, and fits clocks, remembering each fit to save time.
# `paper_splits` lists ways to divide the samples into a training set and the rest, and we use the first.

# %%
everyone = chapter.read(cohort, samples, where=where)
splits = paper_splits(everyone, validation_studies, n_training, seed, n_splits)
training = splits[0].training
ranked = choose_sites(training.betas, training.age, None, correlation=correlation)
r2 = ranked**2  # every CpG, the best first

# %% tags=["bookkeeping"]
from compendium.book.findings import kde_construction as findings

findings.candidates(chapter, training, r2, n_sites)

# %% [markdown]
# The candidates are the CpGs that every study measured.
# Among our {glue:text}`n_training` training samples, {glue:text}`n_strong` of {glue:text}`n_candidates` candidates pass that threshold.
# How many pass depends on the spread of ages as much as on biology, so we fix the number instead and take the best {glue:text}`n_sites`, down to an R² of {glue:text}`weakest`.
# Like the paper, we pass over {term}`probes <probe>` on the sex chromosomes.
# We also pass over the few that are made to read a person's DNA sequence instead of its methylation.
# That is [a milder filter](../errata.md) than the paper's.
#
# ## One CpG, one map
#
# Take the best of them, {glue:text}`site`.
# Each of the $n$ training samples is a point $(a_l, m_l)$: an age, and a methylation in percent.
# To turn the points into a smooth map, put a small bell on each and average the bells.
# With $\varphi$ the bell curve of the normal distribution, the height of the map at age $a$ and methylation $m$ is
#
# $$
# K(a, m) = \frac{1}{n} \sum_{l=1}^{n} \frac{1}{\sigma_a \sigma_m}\,
# \varphi\!\left(\frac{a - a_l}{\sigma_a}\right) \varphi\!\left(\frac{m - m_l}{\sigma_m}\right).
# $$
#
# The bell is the *kernel*, and its two widths $\sigma$ are the {term}`bandwidths <bandwidth>`.
# They come from the rule of thumb in R's `kde2d` {footcite}`venables2002`, which the paper uses.
# Each bell is one factor for age times one for methylation, so the whole map is a single matrix product.

# %%
percent = 100 * training.betas[r2.index[0]].dropna()
age = training.age[percent.index]
ages = age_grid(training.age.max())  # the map's axes, of 101 steps each
percents = np.arange(101)


# %%
def bells(values, grid):
    sigma = bandwidth(values)
    z = (grid[:, None] - values) / sigma  # grid points × people
    return np.exp(-(z**2) / 2) / (sigma * np.sqrt(2 * np.pi))


a, m = age.to_numpy(), percent.to_numpy()
density = bells(a, ages) @ bells(m, percents).T / len(a)
np.testing.assert_allclose(density, kde2d(a, m, ages, percents))

# %% [markdown]
# The last line checks our few lines against the package, which in turn is tested against R.
#
# To read the map, draw a horizontal line at a sample's methylation.
# The density along that line, which we call the sample's *row*, says which ages go with that value.
# We follow one person through the chapter: the one whose age is nearest to a third of the way along the axis.

# %%
person = (age - ages[-1] / 3).abs().idxmin()

# %% tags=["hide-input"]
chapter.figure(
    draw.map_and_row(density, ages, age, percent, person),
    "Left: one CpG's density map, darker where the density is higher, with a dot for each training sample and a line at one person's methylation. Right: the density along that line, with its peak and the person's real age.",
    alt="A density map of methylation against age, crossed by a horizontal line, beside the density along that line.",
    data=training,
)

# %% [markdown]
# ## Many CpGs, one age
#
# One row is a vague guide.
# The clock takes the person's row from the map of every CpG $k$, adds the rows, and predicts the age $\hat a$ at which the sum peaks:
#
# $$
# \hat a = \operatorname*{argmax}_a \sum_k K_k(a, m_k).
# $$
#
# That is `WKDEClock` with `weighted=False`; the [next chapter](weighting.ipynb) adds the weights.
# Its option `balance` says how the maps treat common and rare ages.
# We first build them in the obvious way, from all training samples.


# %%
def unweighted(balance):
    clock = WKDEClock(n_sites, balance=balance, weighted=False, random_state=seed)
    clock.set_params(correlation=correlation, per_bin=per_bin)
    return chapter.fit(clock, training)


clocks = {"all": unweighted("all")}

# %% tags=["hide-input"]
chapter.figure(
    draw.balance(clocks["all"], training, person),
    "An unweighted clock whose maps are built from all training samples. The panels show the ages that went in, the best CpG's map, one person's rows (grey) with their mean (orange), and the predictions for the training set.",
    alt="Four panels: a histogram of ages, a density map, curves over age, and predicted against real age, for maps built from all samples.",
    data=training,
)

# %% [markdown]
# Compare the last panel with the first.
# Wherever the histogram has a peak, look for a horizontal band of predictions at that age.
# The reason is in the map itself.
# It shows how often an age and a methylation occur *together*, and that is the product of two things:
#
# $$
# K(a, m) = p(m \mid a)\, p(a).
# $$
#
# The first, how likely methylation $m$ is at age $a$, is biology.
# The second, how common that age is, says only who was recruited, yet it multiplies every row of every map.
#
# ## Evening out the ages
#
# The paper tries three ways to remove $p(a)$.
#
# **Divide by the histogram.**
# Each age's column is divided by the number of people of that age.
# A year with one person in it would tower over the rest, so the paper drops everyone over 85.
# We count by single years, and give no density to a year with nobody in it.

# %%
clocks["histogram"] = unweighted("histogram")

# %% tags=["hide-input"]
chapter.figure(
    draw.balance(clocks["histogram"], training, person),
    "An unweighted clock whose maps are divided by the histogram of ages. The panels show the ages that went in, the best CpG's map, one person's rows, and the predictions for the training set.",
    alt="The same four panels for maps divided by the histogram. The map has vertical stripes.",
    data=training,
)

# %% [markdown]
# The map is smooth and the histogram is not, so their ratio has stripes.
# A thinly sampled year borrows density from its crowded neighbours and is then divided by almost nothing, so it attracts the predictions.
# The paper saw such clusters too, though its predictions improved overall; it does not say how wide its histogram's bins were.
#
# **Use the conditional density.**
# Rescale each age's column so that it sums to one.
# That is like dividing by a histogram exactly as smooth as the map, and it leaves $p(m \mid a)$.
# The paper tried a method of this kind, and reports no gain without showing the result.

# %%
clocks["conditional"] = unweighted("conditional")

# %% tags=["hide-input"]
chapter.figure(
    draw.balance(clocks["conditional"], training, person),
    "An unweighted clock with conditional maps, in which every age's column sums to one. The panels show the ages that went in, the best CpG's map, one person's rows, and the predictions for the training set.",
    alt="The same four panels for conditional densities. The map is a ridge that runs across all ages.",
    data=training,
)

# %% [markdown]
# Every age now counts equally, even one at which we saw almost nobody.
# There the dark ridge rests on one or two people, so it is as narrow as a single bell, and therefore high.
# Look for predictions that jump to the end of the axis.
#
# **Draw equal numbers.**
# The paper settles on the bluntest remedy: cut the ages into bins of five years, with one more for everyone over 90, draw 15 people from each, and discard the rest.
# A bin with too few people gives all that it has.

# %%
clocks["bins"] = unweighted("bins")

# %% tags=["bookkeeping"]
findings.bins(chapter, clocks["bins"])

# %% tags=["hide-input"]
chapter.figure(
    draw.balance(clocks["bins"], training, person),
    "An unweighted clock whose maps are built from equal numbers of every age, as the paper's are. The panels show the ages that went in, the best CpG's map, one person's rows, and the predictions for the training set.",
    alt="The same four panels for maps built from a fixed number of people in each age bin.",
    data=training,
)

# %% [markdown]
# With these maps, watch our person's CpGs add up, the best first.
# See how far the peak moves, and whether the curve gets any narrower.

# %% tags=["hide-input"]
chapter.explore(
    draw.adding_up(clocks["bins"], training, person),
    "One person's CpGs adding up to a curve over ages. Each grey line is the row of one CpG's density map, and the peak of their mean (orange) is the predicted age.",
    alt="Curves of density over age, more of them at each step, with their mean and the real age.",
    data=training,
)

# %% [markdown]
# ## Which remedy works?
#
# The {term}`median error` alone would be a poor judge.
# A clock that favours the common ages is right about most people, for the wrong reason.
# So we also take the median error within each tenth of the age axis and average those, which counts every age alike.


# %%
def scores_of(clock):
    predicted = clock.predict(training.betas)
    errors = (predicted - training.age).abs()
    tenth = training.age // ages[10]
    return {
        "R²": accuracy(training.age, predicted)["r2"],
        "median error": errors.median(),
        "error, all ages alike": errors.groupby(tenth).median().mean(),
    }


# %%
scores = pd.DataFrame({name: scores_of(clock) for name, clock in clocks.items()})
chapter.table(
    scores.T.rename_axis("maps"),
    "The four unweighted clocks on their training set; errors in years.",
)

# %% tags=["bookkeeping"]
findings.remedies(chapter, scores.loc["error, all ages alike"])

# %% [markdown]
# ## The paper's numbers and ours
#
# Each chapter that rebuilds a paper ends with a table like this one.
# Under each claim it says which data we used and, if the claim is judged, how close we must come to agree.
# Where there are several splits, our number is their median, so it can differ from that of the first split above.
# Where our cohort or set-up would by itself explain a difference, the verdict is *not comparable*, however close we come.
# [The ledger](claims.ipynb) explains the verdicts and gathers them all.

# %% tags=["bookkeeping"]
findings.claims(chapter, splits, clocks["bins"])
chapter.finish()

# %% [markdown]
# ## Where this fails
#
# - **All of this is training error.** The next chapter tests the clock on people that it has not seen.
# - **The ends of life are pulled inwards.** Half of the bell around a newborn falls below age zero and is lost, so a binned map peaks some years inside the range.
# - **Equal numbers are wasteful.** However large the cohort, the paper's maps rest on at most 285 people.
# - **Adding is not how evidence combines.** The probabilities of independent clues multiply, and their product narrows with each new clue. A sum forgives one bad CpG, but it never gets narrower. The [joint clock](joint_clock.ipynb) starts from here.
#
# ## Exercises
#
# **1. How blurred is the map?**
# Call `bandwidth` on the ages of 285 people spread evenly from 0 to 95 years.
# How many people would it take to halve it?

# %% tags=["solution"]
# The bandwidth shrinks as n^(-1/5), so halving it takes 2^5 = 32 times the people.
for people in [285, 32 * 285]:
    print(f"{people:>5} people: {bandwidth(np.linspace(0, 95, people)):.1f} years")

# %% [markdown]
# **2. Plant a bias.**
# Keep all training samples from the older half, but only one in five from the younger half.
# Refit with `balance="all"` and with `balance="bins"`.
# What happens to the younger half's median {term}`delta age`?

# %% tags=["solution"]
# Maps from all samples pull the young towards the crowd of older people.
# Equal bins resist that, as long as there are enough people to fill them.
young = training.age < training.age.median()
skewed = training.subset(~young | (np.arange(len(training)) % 5 == 0))
for balance in ["all", "bins"]:
    clock = WKDEClock(n_sites, balance=balance, weighted=False)
    clock.fit(skewed.betas, skewed.age)
    delta = clock.predict(training.betas[young]) - training.age[young]
    print(f"{balance:>4}: {delta.median():+.1f} years")

# %% [markdown]
# **3. Ranks instead of values.**
# Many CpGs change fast in childhood and slowly afterwards, so they follow age along a curve.
# Pearson's correlation, which looks for a straight line, marks them down; Spearman's, which compares only ranks, does not.
# Choose the CpGs both ways with `choose_sites`. How many do the two lists share?

# %% tags=["solution"]
pearson = choose_sites(training.betas, training.age, n_sites)
spearman = choose_sites(
    training.betas, training.age, n_sites, correlation="spearman"
)
print(f"{pearson.index.isin(spearman.index).sum()} of {len(pearson)} are shared")

# %% [markdown]
# ## References
#
# ```{footbibliography}
# ```
