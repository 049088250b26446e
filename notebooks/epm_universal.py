# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # One pacemaker for all blood
#
# The [simulation](epm_simulation.ipynb) suggested that a {term}`pacemaker` notices influences on ageing that an {term}`elastic net` learns to ignore.
# Does that hold in real people?
# The pacemaker paper {footcite}`pacemaker2024` trained both on four blood studies and tried them on fourteen others.
# The elastic net told age better, and the pacemaker responded far more to sex and to the mix of cells in the blood.
# This chapter rebuilds its Figures 2 to 4.
#
# ```{glue} banner
# ```
#
# ```{admonition} What you will learn
# :class: tip
# - Why a pacemaker, unlike a regression, must have its CpGs chosen for it.
# - How the errors that CpGs share sort them into families.
# - How to test whether something moderates ageing, and why the more accurate model can be the less useful one.
# ```

# %% tags=["parameters", "hide-input"]
cohort = "embedded:blood"  # for training and testing: a file, geo:GSE…, or a list of them
samples = None  # a sheet of ages, and of sex and cell fractions if known
where = {}  # keep only some samples, such as {"group": "control"}
validation = []  # other cohorts, read one at a time; with none, part of `cohort` is set aside
n_training = 1605  # the most samples to train and test on; the paper's number
selection_cohort = "embedded:brain"  # shows the choice of CpGs; or "training"
manifest = None  # to normalise whole arrays: Illumina's manifest, or "450K" to get it from GEO
sex_probes = False  # whether X and Y take part in that, as in the paper
min_correlation = None  # None: the paper's 0.4, loosened if the cohort needs it
max_residual = None  # None: the paper's 0.025, likewise
preference = None  # None: the median similarity; the paper's is -2.5
max_error = None  # None: the paper's 6, likewise
min_cluster = 10  # the fewest CpGs for which a cluster gets a pacemaker
zero_sum = True  # the form of the pacemaker that the authors ran
test_share = 0.05  # of the samples for training and testing
max_female = 0.7  # a study with a larger share of women is not tested for sex
threshold = 0.0038  # the paper's level of significance
seed = 1

# %%
import numpy as np
import pandas as pd

from compendium import ElasticNetClock, Pacemaker
from compendium.book.chapter import Chapter
from compendium.figures import epm_universal as draw
from compendium.models import ThreeSets, score_table
from compendium.models.clusters import select_sites
from compendium.stats import with_cell_components
from compendium.stats.moderators import moderator_test

chapter = Chapter("epm_universal")

# %% [markdown]
# ## Three sets of people
#
# The *training* set fits the models.
# A small *test* set from the same studies, with the same mix of sexes and ages, shows whether they have merely memorised it.
# The *validation* set should come from other laboratories, and is where we look for {term}`moderators <moderator>`.
# `ThreeSets` makes the split, and holds the sets.

# %%
sets = ThreeSets.split(
    chapter.read(cohort, samples, where=where),
    n_training,
    test_share,
    set_aside=not validation,
    seed=seed,
)

# %% [markdown]
# We train on {glue:text}`n_training` samples at {glue:text}`n_sites` {term}`CpGs <CpG>`, and test on {glue:text}`n_test`.
# Samples that lack over a fifth of those CpGs are left out; here there are {glue:text}`n_dropped`.
#
# Laboratories differ in how bright their arrays come out, which stretches or squeezes every {term}`beta value` of a sample.
# The paper undoes this by *quantile normalisation*: a sample's $k$-th smallest value is replaced by the $k$-th smallest of a reference, which holds each CpG's median in the training set.
# The array has two designs of {term}`probe`, and each is treated apart.
# This rests on most CpGs being alike in everyone, so it needs the whole array.
# On a panel of age CpGs it would erase age itself, and the package refuses to do it.
# The table says which of the paper's steps this run can take.

# %%
sets = sets.normalised(manifest, sex_probes=sex_probes)
training = sets.training

# %% tags=["bookkeeping"]
from compendium.book.findings import epm_universal as findings

findings.preparation(chapter, sets)

# %% [markdown]
# ## Choosing the CpGs
#
# A regression is told the ages, and gives no weight to a CpG that does not help.
# A pacemaker only *starts* from the ages.
# It then finds whichever {term}`state` best explains the CpGs that it was given, and if most of those follow something else, so will the state.
# The choice of CpGs is therefore most of the model.
#
# The paper begins with two filters.
# For each CpG $i$, fit a straight line to its beta values $m_{ij}$ against the ages $a_j$, and call what is left the *residual*:
#
# $$
# e_{ij} = m_{ij} - (\text{intercept}_i + \text{slope}_i\, a_j).
# $$
#
# A CpG is kept if it is *correlated* with age (above 0.4, or below −0.4) and *tight* (the mean of $|e_{ij}|$ is under 0.025).
#
# The package's `select_sites` applies both filters, and the further steps that we come to next.
# The steps are best seen among many CpGs, so we watch them on a cohort that need not be the training set.
# The code calls it `shown`, and in this run it is {glue:text}`shown_name`.
# `cuts` holds the thresholds of the steps, and `Pacemaker(None)` is a pacemaker that uses all the CpGs it is given.

# %%
pacemaker = Pacemaker(None, zero_sum=zero_sum, folds=min(10, len(training) // 2))
cuts = {
    "min_correlation": min_correlation,
    "max_residual": max_residual,
    "preference": preference,
    "max_error": max_error,
    "min_cluster": min_cluster,
    "random_state": seed,
}

# %%
shown = sets.get(selection_cohort) or chapter.read(
    selection_cohort, role="choice of CpGs"
)
shown = shown.subset(shown.age.notna())
selection = chapter.cached(select_sites, shown.betas, shown.age, pacemaker, **cuts)

# %% tags=["bookkeeping"]
findings.choice(chapter, selection, shown)

# %% [markdown]
# `selection` records each candidate CpG's correlation and mean residual.
# We work out both by hand for the first candidate.

# %%
site = selection.candidates.index[0]
beta = shown.betas[site].dropna()
age = shown.age[beta.index]

slope, intercept = np.polyfit(age, beta, 1)
looseness = (beta - (intercept + slope * age)).abs().mean()
assert np.isclose(looseness, selection.candidates["residual"][site])
print(f"{site}: correlation {beta.corr(age):.2f}, mean |residual| {looseness:.3f}")

# %% [markdown]
# In all, {glue:text}`correlated` of {glue:text}`shown_sites` CpGs pass a correlation of {glue:text}`correlation_cut`, and {glue:text}`tight` of those have a mean residual within {glue:text}`residual_cut`.
# If a cut differs from the paper's, either this run set it, or the package loosened it because too few CpGs would have been left.
#
# ## CpGs that err together
#
# A residual is not only noise.
# If someone has unusually many of one kind of cell, every CpG that marks those cells is off its line *in that same person*.
# So two CpGs $i$ and $k$ with similar residuals probably answer to the same hidden cause, and we can measure their similarity without knowing the cause:
#
# $$
# \text{similarity}(i, k) = -\sum_j (e_{ij} - e_{kj})^2.
# $$
#
# *Affinity propagation* {footcite}`frey2007` turns similarities into clusters.
# It elects some CpGs as leaders and attaches every other CpG to one of them, so as to make the total similarity as large as it can.
# Left at that, every CpG would lead itself.
# So each leader adds a fixed negative amount to the total, the *preference*: the price of one more cluster.

# %% tags=["hide-input"]
chapter.figure(
    draw.filters(selection, shown),
    "Left: each point is a CpG that is correlated with age, and those under the line are tight. Right: the correlation between the residuals of CpGs from the largest clusters, at most 25 from each of eight.",
    alt="A scatter of CpGs cut by a horizontal line, and a correlation matrix with blocks along its diagonal.",
    data=shown,
)

# %% [markdown]
# If residuals were pure noise, the right panel would be white but for its diagonal.
# A red block is a family of CpGs that err together.
# A blue block is a pair of families that err in opposite directions.
# The similarity counts those as far apart, so one cause can make two clusters.
#
# The obvious next step is one pacemaker on all the tight CpGs.
# The paper goes further, and fits one to each cluster that is large enough.
# It then fits the curve $A\sqrt{a} + C$, called the {term}`trend`, to that pacemaker's states against age.
# The mean distance of the states from their trend is the cluster's {term}`mean error`.
# The best clusters, here those with an error up to {glue:text}`error_cut`, are *merged* into one set of CpGs, and the rest are thrown away.
# `selection.narrow` cuts a cohort down to the merged CpGs, or with `merged=False` to all the tight ones, and we fit a pacemaker to each.

# %%
on_tight = chapter.fit(pacemaker, selection.narrow(shown, merged=False))
on_merged = chapter.fit(pacemaker, selection.narrow(shown))

# %% tags=["hide-input"]
chapter.figure(
    draw.merging(selection, shown, on_tight, on_merged),
    "Pacemakers' states against age, in the samples that trained them. The middle panel has the trend of each cluster with an R² of 0.4 or more; those that were merged are orange. Compare the paper's Fig. 2.",
    alt="Three panels of state against age: a cloud with a curve, a bundle of curves, and a second cloud with a curve.",
    data=shown,
)

# %% tags=["bookkeeping"]
findings.merging(chapter, selection, on_tight, on_merged)

# %% [markdown]
# Averaging over many CpGs removes the noise that is private to each, but never an error that they share.
# That is why a few good clusters can beat thousands of CpGs.
# But the errors of different clusters partly cancel, so keeping too few can also make things worse.
#
# ## Three models
#
# Now we make the same choice of CpGs on the training set.
# The paper compares the pacemaker on the merged CpGs with two elastic nets {footcite}`zou2005`.
# The *cluster net* gets the same CpGs, so it shows what the method alone changes.
# The *full net* gets every CpG with a variance above 0.001, as an ordinary {term}`clock` would.

# %%
chosen = chapter.cached(
    select_sites, training.betas, training.age, pacemaker, **cuts
)
merged = chosen.narrow(training)
models = {
    "pacemaker": chapter.fit(pacemaker, merged),
    "cluster net": chapter.fit(ElasticNetClock(min_variance=0), merged),
    "full net": chapter.fit(ElasticNetClock(), training),
}


# %%
on_training = score_table(models, training)
on_test = score_table(models, sets.test)
chapter.table(
    chosen.counts().to_frame().T,
    "How many CpGs and clusters each step of the selection left.",
)

# %% tags=["hide-input"]
chapter.figure(
    draw.fits(sets, on_training, on_test),
    "Each model's score against age, on the training set and on the test set from the same studies. Compare the paper's Fig. S1.",
    alt="State or predicted age against age, with a column for each model and a row for each set of samples.",
    data=training,
)

# %% [markdown]
# Read the first column differently from the others.
# A state is not an age, and is judged against its own curve; a predicted age is judged against the diagonal.
#
# A model that had memorised its training set would do much worse on the test set.
# The harder trial is the validation set.
# Its studies are read, scored and let go one at a time, because whole arrays take gigabytes.
# We keep only their sheet, `others`, and their `scores`.


# %%
studies = (
    chapter.read(source, samples, where=where, role="validation")
    for source in validation or []
)
others, scores = sets.validate(models, studies)

# %% tags=["hide-input"]
chapter.figure(
    draw.validation(scores, others),
    "Each model's score against age in the validation set, which played no part in training. Compare the paper's Fig. 3.",
    alt="Three panels of state or predicted age against age, for the validation samples.",
    store="validation",
    data=", ".join(others["study"].dropna().unique()),
)

# %% tags=["bookkeeping"]
r2 = findings.r2_table(sets, others, on_training, on_test, scores)
findings.accuracy_found(chapter, sets, models, r2)

# %% [markdown]
# ## What else moves the state?
#
# Among people of the same age, do women have a different state from men?
# Does it matter which kinds of white cell their blood holds?
# The paper asks with one regression for each validation {term}`study`, its equation 3:
#
# $$
# \begin{aligned}
# s_j = b_0 &+ b_1 a_j + b_2 \sqrt{a_j} \\
# &+ b_3\,\text{PC1}_j + b_4\,\text{PC2}_j + b_5\,\text{PC3}_j \\
# &+ b_6\,\text{female}_j + \text{noise}.
# \end{aligned}
# $$
#
# Here $s_j$ is a model's score for person $j$: a state or a predicted age.
# The two terms in age absorb the trend, straight or curved, and each other term asks for a shift on top of it.
# Fitting each study apart keeps {term}`batch effects <batch effect>` between them out of the answer.
#
# PC1 to PC3 describe the mix of cells.
# A sample's methylation is a weighted mean of that of its cells, so {term}`cell fractions` can be recovered by regression on profiles of purified cells {footcite}`houseman2012`.
# The six fractions depend on one another, since more of one cell means less of the others.
# So the paper sums them up in their first three *principal components*: the three weighted sums of them that vary most between people, without repeating one another.
#
# `moderator_test` fits equation 3 for each model and study, and leaves out a term that the data lack.

# %%
others = with_cell_components(others, training.samples)
factors = ["PC1", "PC2", "PC3", "sex"]
effects = moderator_test(
    scores, others, factors, max_female=max_female, method="paper"
)

# %% tags=["bookkeeping"]
findings.moderators(chapter, sets, others, effects, threshold)

# %% [markdown]
# A higher point is a smaller p-value, and so stronger evidence that the score depends on that term: 3 on the axis means p = 0.001, and 10 means p = 10⁻¹⁰.
# If the paper is right, the pacemaker's points stand above those of both nets.
# It found a sex effect in 9 of 15 tests with the pacemaker, in 4 with the cluster net, and in none with the full net.
#
# Why would the better clock see less?
# A net is trained to get age right, and anything else that moves its CpGs is an error to be cancelled, by adding CpGs that move the other way.
# A pacemaker is trained to describe its CpGs, and keeps whatever moves them together.
#
# The paper does not test sex in a study that is over 70 % female.
# But a large study can be mostly female and still hold plenty of men, so here is $b_6$ with that rule switched off.
# This is our own question, so we ask it by the package's default method, which [allows for a bent clock and unequal spread](../docs/statistics.md).

# %%
by_sex = moderator_test(scores, others, "sex", adjust=factors)

# %% tags=["bookkeeping"]
findings.sex(chapter, by_sex)

# %% [markdown]
# ## The paper's numbers and ours

# %% tags=["bookkeeping"]
detections = findings.detections(effects, threshold)
findings.answer(chapter, sets, others, r2, detections)
findings.claims(chapter, sets, others, chosen, r2, detections)
chapter.finish()

# %% [markdown]
# ## Where this fails
#
# - **Sensitive is not the same as informative.** A state that follows the cell mix may be measuring an infection or a drug. Nothing here shows that a shift in state is a shift in health.
# - **A smaller p-value is not a larger effect.** To show that two models differ, test the difference; the [next chapter](pbb_moderators.ipynb) does.
# - **The selection works against the aim.** Clusters are kept for following age closely, so the family of CpGs that a strong moderator moves is the first to be thrown away.
# - **Normalising can make a sex effect.** The authors rank the CpGs of the X and Y chromosomes along with the rest. Those differ between the sexes, so every other CpG's rank does too. We leave them out unless `sex_probes` is set.
# - **The cuts belong to one data set.** The paper's largest error, 6, would pass any cluster in mice, which live two years, and its preference of −2.5 suits only its own number of people (exercise 1).
# - **R² across pooled studies flatters.** It rewards telling a study of children from a study of pensioners.
#
# ## Exercises
#
# **1. The price of a cluster.**
# Similarities are sums over people.
# Take 300 of the tight CpGs, and cluster them on a tenth, a third and all of the people, once with the paper's preference of −2.5 and once with the package's default, the median similarity.
# How does the number of clusters change under each?

# %% tags=["solution"]
from sklearn.cluster import affinity_propagation
from sklearn.metrics import euclidean_distances

# More people make every distance larger, so a fixed price buys ever more clusters.
# The median similarity grows along with the distances.
betas = shown.betas[selection.tight_sites[:300]]
betas = betas.fillna(betas.mean()).to_numpy(float)
slopes, intercepts = np.polyfit(shown.age, betas, 1)
errors = betas - (intercepts + np.outer(shown.age, slopes))


def count_clusters(similarity, price):
    leaders, _ = affinity_propagation(
        similarity, preference=price, damping=0.9, max_iter=2000, random_state=0
    )
    return len(leaders)


print("Number of clusters")
for step in [10, 3, 1]:
    some = errors[::step]
    similarity = -euclidean_distances(some.T, squared=True)
    fixed = count_clusters(similarity, -2.5)
    scaled = count_clusters(similarity, np.median(similarity))
    print(f"{len(some):>5} people: {fixed} at -2.5, {scaled} at the median")

# %% [markdown]
# **2. Teach a net to look away.**
# Pick half of the training set at random, and age half of the merged CpGs by ten years in those people only.
# Refit the pacemaker and the cluster net.
# How much of the ten years does each report?

# %% tags=["solution"]
# The net learns that the shifted CpGs are unreliable, and leans on the others.
# The pacemaker goes on averaging them all, so expect about half, in units of state.
rng = np.random.default_rng(seed)
betas = training.betas[chosen.sites]
people = training.samples[["age"]].assign(exposed=rng.integers(2, size=len(betas)))
per_year = np.polyfit(people["age"], betas.fillna(betas.mean()), 1)[0]
per_year[::2] = 0  # every second CpG is spared
shifted = betas + np.outer(10 * people["exposed"], per_year)
for name, model in [
    ("pacemaker", Pacemaker(None, zero_sum=zero_sum)),
    ("cluster net", ElasticNetClock(min_variance=0)),
]:
    score = pd.Series(
        model.fit(shifted, people["age"]).predict(shifted), people.index
    )
    print(f"{name}: {moderator_test(score, people, 'exposed')['estimate'][0]:.1f}")

# %% [markdown]
# **3. Normalise a panel.**
# Apply quantile normalisation by hand to the chosen CpGs that rise with age, as if they were a whole array.
# What happens to the correlation of a sample's mean methylation with age?

# %% tags=["solution"]
# Every sample ends up with the same set of values, so its mean can no longer say anything.
rising = training.betas[chosen.candidates.query("r > 0").index[:200]].dropna()
target = np.sort(rising.median())
after = target[rising.rank(axis=1, method="first").to_numpy(int) - 1]
print(f"before: r = {rising.mean(axis=1).corr(training.age):.2f}")
spread = np.ptp(after.mean(axis=1))
print(f"after: the means differ by {spread:.3f}, so nothing is left to correlate")

# %% [markdown]
# ## References
#
# ```{footbibliography}
# ```
