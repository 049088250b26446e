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
validation_studies = []  # set aside for the next chapter; by default, every second study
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
from compendium.cohorts.holdout import hold_out
from compendium.figures.densities import balance_figure, density_image, joint_curve
from compendium.figures.theme import panels
from compendium.models.sites import choose_sites
from compendium.models.wkde.maps import PERCENT, age_grid, bandwidth, kde2d
from compendium.stats.accuracy import accuracy

chapter = Chapter("kde_construction")

# %% [markdown]
# ## Which CpGs follow age?
#
# A {term}`CpG` is a place in the genome that can be methylated, and its {term}`beta value` is the fraction of DNA copies in a sample that are.
# Most CpGs ignore age.
# The paper keeps those whose {term}`R²` with age in the {term}`training set` is above 0.7, and so gets 27 from a whole array.
# Its list of CpGs and its training studies are in a supplement that we did not have, so we choose again, on our own training set.

# %%
everyone = chapter.read(cohort, samples, where=where)
training = hold_out(everyone, validation_studies, n_training, seed).training
ranked = choose_sites(training.betas, training.age, None, correlation=correlation)
r2 = ranked**2  # every CpG, the best first

# %% tags=["hide-input"]
chapter.glue(
    n_training=len(training),
    n_candidates=len(r2),
    n_strong=(r2 > 0.7).sum(),
    n_sites=len(r2[:n_sites]),
    weakest=r2[:n_sites].min(),
    site=r2.index[0],
)

# %% [markdown]
# Among our {glue:text}`n_training` training samples, {glue:text}`n_strong` of {glue:text}`n_candidates` candidates pass that threshold.
# How many pass depends on the spread of ages as much as on biology, so we fix the number instead and take the best {glue:text}`n_sites`, down to an R² of {glue:text}`weakest`.
# As in the paper, we pass over {term}`probes <probe>` on the sex chromosomes, and those that measure a person's DNA sequence instead of its methylation.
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
site = r2.index[0]
percent = 100 * training.betas[site].dropna()
age = training.age[percent.index]
a, m = age.to_numpy(), percent.to_numpy()
ages = age_grid(training.age.max())  # 101 steps; PERCENT is 0, 1, …, 100


def bells(values, grid):
    sigma = bandwidth(values)
    z = (grid[:, None] - values) / sigma  # grid points × people
    return np.exp(-(z**2) / 2) / (sigma * np.sqrt(2 * np.pi))


density = bells(a, ages) @ bells(m, PERCENT).T / len(a)
np.testing.assert_allclose(density, kde2d(a, m, ages, PERCENT))

# %% [markdown]
# The last line checks our few lines against the package, which in turn is tested against R.
#
# To read the map, draw a horizontal line at a sample's methylation.
# The density along that line, which we call the sample's *row*, says which ages go with that value.
# We follow one person through the chapter: the one whose age is nearest to a third of the way along the axis.

# %%
person = (age - ages[-1] / 3).abs().idxmin()
nearest = np.abs(PERCENT - percent[person]).argmin()
row = density[:, nearest]

# %% tags=["hide-input"]
figure, (left, right) = panels(1, 2)
density_image(left, density, ages, percent[person], points=(age, percent))
left.set_title(site)
joint_curve(right, ages, row[None], age[person])
right.set_title(f"The row at {percent[person]:.0f} %")
chapter.figure(
    figure,
    "Left: one CpG's map, darker where the density is higher, with a dot for each training sample and a line at our person's methylation. Right: the density along that line. Compare the paper's Fig. 1A–C.",
    alt="A density map of methylation against age, crossed by a horizontal line, beside the density along that line.",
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
# We first build the maps in the obvious way, from all training samples.


# %%
def unweighted(balance):
    clock = WKDEClock(n_sites, balance=balance, weighted=False, random_state=seed)
    clock.set_params(correlation=correlation, per_bin=per_bin)
    return chapter.fit(clock, training)


clocks = {"all": unweighted("all")}

# %% tags=["hide-input"]
chapter.figure(
    balance_figure(clocks["all"], training, person),
    "Maps built from all samples: the ages that went in, the best CpG's map, our person's rows (grey) with their mean (orange), and the predictions for the training set. Compare Fig. 1A–F.",
    alt="Four panels: a histogram of ages, a density map, curves over age, and predicted against real age, for maps built from all samples.",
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

# %% tags=["hide-input"]
clocks["histogram"] = unweighted("histogram")
chapter.figure(
    balance_figure(clocks["histogram"], training, person),
    "Maps divided by the histogram of ages. Compare Fig. 1F–J.",
    alt="The same four panels for maps divided by the histogram. The map has vertical stripes.",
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

# %% tags=["hide-input"]
clocks["conditional"] = unweighted("conditional")
chapter.figure(
    balance_figure(clocks["conditional"], training, person),
    "Conditional maps, in which every age's column sums to one.",
    alt="The same four panels for conditional densities. The map is a ridge that runs across all ages.",
)

# %% [markdown]
# Every age now counts equally, even one at which we saw almost nobody.
# There the dark ridge rests on one or two people, so it is as narrow as a single bell, and therefore high.
# Look for predictions that jump to the end of the axis.
#
# **Draw equal numbers.**
# The paper settles on the bluntest remedy: cut the ages into bins of five years, with one more for everyone over 90, draw 15 people from each, and discard the rest.
# A bin with too few people gives all that it has.

# %% tags=["hide-input"]
clocks["bins"] = unweighted("bins")
short = clocks["bins"].short_bins()
listed = ", ".join(f"{years} years ({count})" for years, count in short.items())
chapter.say(
    f"The maps rest on {clocks['bins'].bin_counts_.sum()} people. "
    + (
        f"These bins had fewer than {per_bin}, with the number in brackets: {listed}."
        if short
        else "Every bin is full."
    )
)
chapter.figure(
    balance_figure(clocks["bins"], training, person),
    "Maps built from equal numbers of every age. Compare Fig. 1K–O.",
    alt="The same four panels for maps built from a fixed number of people in each age bin.",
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


scores = pd.DataFrame({name: scores_of(clock) for name, clock in clocks.items()}).T

# %% tags=["hide-input"]
chapter.table(
    scores.rename_axis("maps"),
    "The four unweighted clocks on their training set; errors in years.",
)
alike = scores["error, all ages alike"]
chapter.say(
    f"Counting all ages alike, '{alike.idxmin()}' does best in this run and "
    f"'{alike.idxmax()}' worst. The next chapters follow the paper, and use 'bins'."
)

# %% [markdown]
# ## The paper's numbers and ours
#
# Each chapter that rebuilds a paper ends with a table like this one.
# The *rule* says how close we must come to agree, and *other* data are real people, but not the paper's.
# [The ledger](claims.ipynb) explains the verdicts and gathers them all.

# %% tags=["hide-input"]
whole_array = {"comparable": len(r2) > 400_000}
if not whole_array["comparable"]:
    whole_array["note"] = (
        "The paper counts over a whole array; this cohort holds chosen CpGs."
    )
chapter.claim("sites_above_07", (r2 > 0.7).sum(), training, **whole_array)
chapter.claim("sites_above_06", (r2 > 0.6).sum(), training, **whole_array)
chapter.claim("over_85", (training.age > 85).sum(), training)
chapter.claim("binned_samples", clocks["bins"].bin_counts_.sum(), training)
as_published = len(clocks["bins"].sites_) == 27 and per_bin == 15
chapter.claim(
    "training_r2", scores.loc["bins", "R²"], training, comparable=as_published
)
chapter.claim(
    "training_error",
    scores.loc["bins", "median error"],
    training,
    comparable=as_published,
)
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
