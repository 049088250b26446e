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
from dataclasses import replace

import numpy as np
import pandas as pd

from compendium import ElasticNetClock, Pacemaker
from compendium.arrays.cells import CELL_TYPES, CellComponents
from compendium.arrays.covariates import with_covariates
from compendium.arrays.quantiles import QuantileReference, read_probe_types
from compendium.book.chapter import Chapter
from compendium.cohorts.holdout import hold_out
from compendium.cohorts.training import drop_incomplete
from compendium.errors import InputError
from compendium.figures.accuracy import scatter
from compendium.figures.moderators import (
    cluster_curves,
    fits_figure,
    p_values_figure,
    state_against_age,
)
from compendium.figures.theme import GREY, panels
from compendium.models.clusters import line_residuals, select_sites
from compendium.models.splits import stratified_split
from compendium.models.trend import fit_trend
from compendium.stats.accuracy import accuracy
from compendium.stats.moderators import moderator_test

chapter = Chapter("epm_universal")

# %% [markdown]
# ## Three sets of people
#
# The *training* set fits the models.
# A small *test* set from the same studies, with the same mix of sexes and ages, shows whether they have merely memorised it.
# The *validation* set should come from other laboratories, and is where we look for {term}`moderators <moderator>`.

# %% tags=["hide-input"]
pool = with_covariates(chapter.read(cohort, samples, where=where))
if validation:
    pool = pool.subset(
        pool.age.dropna().sample(frac=1, random_state=seed).index[:n_training]
    )
    across_studies = True
else:
    pool, set_aside, across_studies = hold_out(
        pool, n_training=n_training, seed=seed
    )
drawn = len(pool)
pool = drop_incomplete(pool, 0.2)

is_test = stratified_split(pool.samples, test_share, random_state=seed)
training, test = pool.subset(~is_test), pool.subset(is_test)
chapter.glue(n_training=len(training), n_test=len(test))
chapter.glue(n_sites=pool.betas.shape[1], n_dropped=drawn - len(pool))
sheet = pool.samples
del pool  # a whole array takes gigabytes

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

# %% tags=["hide-input"]
reference = None
if manifest:
    designs = read_probe_types(manifest)
    reference = QuantileReference.fit(
        training.betas, designs, sex_probes=sex_probes
    )


def normalised(people):
    if reference is None:
        return people
    return replace(people, betas=reference.transform(people.betas))


training, test = normalised(training), normalised(test)

steps = {
    "Cleaning the scanner's raw signals": "no: we start from processed values",
    "Quantile normalisation": "yes"
    if reference
    else "no: it needs whole arrays and a manifest",
    "Choice of CpGs from a whole array": "yes"
    if (whole_array := training.betas.shape[1] > 350_000)
    else "no: the cohort holds only some CpGs",
    "Test set balanced by sex": "yes"
    if training.varies("sex")
    else "no: by age alone",
    "Validation on other studies": "yes"
    if across_studies
    else "no: a random split, which is easier",
}
chapter.table(
    pd.Series(steps, name="done here?").rename_axis("the paper's step"),
    "The paper's preparation, and ours.",
)
if training.notes:
    chapter.say(" ".join(["Notes on the data:", *dict.fromkeys(training.notes)]))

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

# %% tags=["hide-input"]
shown = training
if selection_cohort not in ("training", None):
    shown = chapter.read(selection_cohort, role="choice of CpGs")
    shown = shown.subset(shown.age.notna())
    chapter.say(
        f"Choosing is best seen among many CpGs, so we watch it on {shown.name}. "
        "We return to the training set for the three models."
    )

pacemaker = Pacemaker(None, zero_sum=zero_sum, folds=min(10, len(training) // 2))
cuts = {
    "min_correlation": min_correlation,
    "max_residual": max_residual,
    "preference": preference,
    "max_error": max_error,
    "min_cluster": min_cluster,
    "random_state": seed,
}
selection = chapter.cached(select_sites, shown.betas, shown.age, pacemaker, **cuts)
chapter.glue(
    shown_sites=shown.betas.shape[1],
    correlated=len(selection.candidates),
    tight=len(selection.tight_sites),
    correlation_cut=selection.settings["min_correlation"],
    residual_cut=selection.settings["max_residual"],
    error_cut=selection.settings["max_error"],
)


def only(people, sites):
    return replace(people, betas=people.betas[sites])


# %% [markdown]
# The package's `select_sites` has measured every CpG of that cohort, `shown`, and left its record in `selection`.
# Here is the first CpG again, by hand.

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
candidates = selection.candidates
largest = candidates[
    candidates["cluster"].isin(selection.clusters["sites"].nlargest(8).index)
]
ordered = (
    largest.groupby("cluster").head(25).sort_values("cluster", kind="stable").index
)
residuals = np.nan_to_num(
    line_residuals(shown.betas[ordered].to_numpy(float), shown.age.to_numpy())
)

figure, (left, right) = panels(1, 2)
scatter(
    left,
    candidates["r"].abs(),
    candidates["residual"],
    np.where(candidates["cluster"] < 0, "loose", "tight"),
)
left.axhline(selection.settings["max_residual"], color=GREY, linewidth=1)
left.set(
    xlabel="|Correlation with age|",
    ylabel="Mean |residual|",
    title="The two filters",
)
left.legend(markerscale=2)
image = right.imshow(np.corrcoef(residuals.T), cmap="RdBu_r", vmin=-1, vmax=1)
right.set(
    xticks=[],
    yticks=[],
    xlabel="CpGs, in order of cluster",
    title="Residuals that move together",
)
figure.colorbar(image, label="Correlation", shrink=0.8)
chapter.figure(
    figure,
    "Left: each point is a correlated CpG. Right: the correlation between the residuals of CpGs from the largest clusters, at most 25 from each of eight.",
    alt="A scatter of CpGs cut by a horizontal line, and a correlation matrix with blocks along its diagonal.",
    simulated=shown.simulated,
)

# %% [markdown]
# If residuals were pure noise, the right panel would be white but for its diagonal.
# A red block is a family of CpGs that err together.
# A blue block is a pair of families that err in opposite directions.
# The similarity counts those as far apart, so one cause can make two clusters.
#
# The obvious next step is one pacemaker on all the tight CpGs.
# The paper goes further, and fits one to each cluster that is large enough.
# Through that pacemaker's states it draws their {term}`trend` with age, the curve $A\sqrt{a} + C$, and it takes their mean distance from the curve as the cluster's {term}`mean error`.
# The best clusters, here those with an error up to {glue:text}`error_cut`, are *merged* into one set of CpGs, and the rest are thrown away.

# %%
# only(...) narrows a cohort to some of its CpGs.
on_tight = chapter.fit(pacemaker, only(shown, selection.tight_sites))
on_merged = chapter.fit(pacemaker, only(shown, selection.sites))

# %% tags=["hide-input"]
figure, axes = panels(1, 3, sharey=True)
state_against_age(
    axes[0], shown.age, on_tight.predict(shown.betas), "All tight CpGs"
)
cluster_curves(axes[1], selection, shown.age)
axes[1].set_title("Each cluster's trend")
state_against_age(
    axes[2], shown.age, on_merged.predict(shown.betas), "Merged clusters"
)
chapter.figure(
    figure,
    "Pacemakers on the samples that trained them. The middle panel has the clusters with an R² of 0.4 or more; those that were merged are orange. Compare the paper's Fig. 2.",
    alt="Three panels of state against age: a cloud with a curve, a bundle of curves, and a second cloud with a curve.",
    simulated=shown.simulated,
)
errors, counts = selection.clusters["mean_error"], selection.counts()
chapter.say(
    f"Of {counts['clusters']} clusters, {len(errors)} had enough CpGs for a pacemaker, with mean errors from {errors.min():.1f} to {errors.max():.1f}. "
    f"The cut keeps {counts['merged clusters']}, with {counts['merged CpGs']:,} CpGs. "
    f"The mean error is {on_tight.trend.mean_error:.1f} with all the tight CpGs, and {on_merged.trend.mean_error:.1f} with these."
)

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
merged = only(training, chosen.sites)
models = {
    "pacemaker": chapter.fit(pacemaker, merged),
    "cluster net": chapter.fit(ElasticNetClock(min_variance=0), merged),
    "full net": chapter.fit(ElasticNetClock(), training),
}


# %% tags=["hide-input"]
def scores_of(people):
    columns = {name: model.predict(people.betas) for name, model in models.items()}
    return pd.DataFrame(columns, people.betas.index)


scores = {"training": scores_of(training), "test": scores_of(test)}
if scores["test"].count().min() < 3:
    del scores["test"]
    chapter.say(
        "Fewer than three test samples have scores, which is too few to judge by. Raise test_share to see them."
    )
chapter.table(
    chosen.counts().to_frame().T,
    "What each step of the choice left on the training set.",
)
chapter.figure(
    fits_figure(scores, sheet),
    f"The three models on the {' and on the '.join(f'{part} set' for part in scores)}. Compare the paper's Fig. S1.",
    alt="State or predicted age against age, with a column for each model and a row for each set of samples.",
)

# %% [markdown]
# Read the first column differently from the others.
# A state is not an age, and is judged against its own curve; a predicted age is judged against the diagonal.
#
# A model that had memorised its training set would do much worse on the test set.
# The harder trial is the validation set.


# %% tags=["hide-input"]
def validate(people):
    if people.samples.index.isin(sheet.index).any():
        raise InputError(
            f"{people.name} shares sample ids with the training cohort."
        )
    if reference:
        people = normalised(drop_incomplete(people, 0.2))
    table = scores_of(people)[people.age.notna()]
    if table["pacemaker"].count() < 3:
        raise InputError(f"{people.name} lacks ages, or the CpGs of the pacemaker.")
    return people.samples.loc[table.index].dropna(axis=1, how="all"), table


# Each study is read, scored and let go, so that only one is ever in memory.
parts = [] if validation else [validate(set_aside)]
for source in validation or []:
    series = chapter.read(source, samples, where=where, role="validation")
    parts.append(validate(with_covariates(series)))
    del series
others = pd.concat([people for people, _ in parts], ignore_index=True)
others = others.reindex(columns=["study", "age", "sex", *CELL_TYPES])
scores["validation"] = pd.concat([table for _, table in parts], ignore_index=True)


def r2_of(table, age):
    age = age[table.index]
    nets = {
        name: accuracy(age, table[name])["r2"]
        for name in ["cluster net", "full net"]
    }
    return {"pacemaker": fit_trend(age, table["pacemaker"]).r2} | nets


r2 = pd.DataFrame(
    {
        part: r2_of(table, (others if part == "validation" else sheet)["age"])
        for part, table in scores.items()
    }
)
r2.insert(0, "CpGs", [len(model.sites_) for model in models.values()])
chapter.figure(
    fits_figure({"validation": scores["validation"]}, others),
    "The three models on the validation set. Compare the paper's Fig. 3.",
    alt="Three panels of state or predicted age against age, for the validation samples.",
    store="validation",
)
chapter.table(
    r2.assign(
        **{"validation samples scored": scores["validation"].count()}
    ).rename_axis("model"),
    "The CpGs that each model uses, and its R² on each set: with age, or for the pacemaker with √age. A sample that lacks too many of a model's CpGs gets no score.",
)
order = ", ".join(r2["validation"].sort_values(ascending=False).index)
theirs = "full net, cluster net, pacemaker"
chapter.say(
    f"From best to worst on validation: {order}. "
    + (
        "That is the paper's order too."
        if order == theirs
        else f"The paper's order is {theirs}."
    )
)
if not across_studies:
    chapter.say(
        "This run has no second study to validate on. Here is the same figure across real studies."
    )
    chapter.stored("validation")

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

# %% tags=["hide-input"]
cells = list(CELL_TYPES)
trainable = len(training.samples[cells].dropna()) > 3
factors = ["sex"] if others["sex"].nunique() > 1 else []
if len(others[cells].dropna()) > 3:
    components = CellComponents.fit(
        (training.samples if trainable else others)[cells]
    )
    others = others.assign(**components.transform(others))
    factors = ["PC1", "PC2", "PC3", *factors]

# %% [markdown]
# `moderator_test` fits equation 3 for each model and study, with whichever of these `factors` the data give.

# %%
effects = pd.DataFrame(columns=["study", "model", "factor", "p"])
if factors:
    effects = moderator_test(
        scores["validation"], others, factors, max_female=max_female, method="paper"
    )

# %% tags=["hide-input"]
tested = effects.dropna(subset="p")
found = (tested["p"] < threshold).groupby(
    [tested["factor"], tested["model"]], sort=False
)
if "PC1" in factors:
    fitted_on = (
        "the training samples"
        if trainable
        else "the validation samples, since the training set has no fractions"
    )
    loadings = components.loadings.T.assign(
        **{"share of variance": components.explained}
    )
    chapter.table(
        loadings.round(2),
        f"The weight of each type of cell in each component. They were fitted on {fitted_on}.",
    )
else:
    chapter.say(
        "These data give no cell fractions, so the three components cannot be tested."
    )
if "sex" not in factors:
    chapter.say("These data do not tell women from men, so sex cannot be tested.")
if len(tested):
    chapter.figure(
        p_values_figure(tested, threshold),
        f"Each point is one study. Those above the dashed line have p < {threshold}. Compare the paper's Fig. 4.",
        alt="Strength of evidence for each cell component and for sex, with the three models side by side.",
        store="moderators",
    )
    chapter.table(
        found.agg(lambda hits: f"{hits.sum()} of {len(hits)}").unstack()[
            list(tested["model"].unique())
        ],
        "The studies in which each term is significant, out of those in which it was tested.",
    )
    chapter.download(effects, "blood_moderators.csv")
else:
    chapter.say(
        "Here instead is the test on real studies with known sex and cell fractions."
    )
    chapter.stored("moderators")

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

# %% tags=["hide-input"]
if "sex" in factors:
    by_sex = moderator_test(scores["validation"], others, "sex", adjust=factors)
    chapter.table(
        by_sex[["study", "model", "samples", "estimate", "low", "high", "p"]].round(
            {"estimate": 2, "low": 2, "high": 2}
        ),
        "Women minus men of the same age, in units of state or in years. The 95 % interval runs from low to high.",
        store="sex",
    )
else:
    chapter.stored("sex")

# %% [markdown]
# ## The paper's numbers and ours

# %% tags=["hide-input"]
data = "simulated" if training.simulated else "other"
series = {"pool": sheet["study"].nunique(), "validation": others["study"].nunique()}
described = {
    "all_samples": len(sheet) + len(others),
    "all_series": len({*sheet["study"], *others["study"]}),
    "pool_series": series["pool"],
    "pool_samples": len(sheet),
    "youngest": sheet["age"].min(),
    "oldest": sheet["age"].max(),
    "training_samples": len(training),
    "test_samples": len(test),
    "validation_series": series["validation"],
    "validation_samples": len(others),
    "sex_series": tested.query("factor == 'sex'")["study"].nunique() or np.nan,
}
for name, value in described.items():
    chapter.claim(name, value, data)

counts = chosen.counts()
counted = {
    "correlated_sites": counts["correlated CpGs"],
    "tight_sites": counts["tight CpGs"],
    "tight_sites_caption": counts["tight CpGs"],
    "clusters": counts["clusters with a model"],
    "merged_clusters": counts["merged clusters"],
    "variable_sites": (training.betas.var() > 0.001).sum(),
}
as_published = whole_array and (
    chosen.settings["min_correlation"],
    chosen.settings["max_residual"],
) == (0.4, 0.025)
note = (
    ""
    if as_published
    else "The paper counts over a whole array, with cuts of exactly 0.4 and 0.025."
)
for name, value in counted.items():
    chapter.claim(name, value, data, comparable=as_published, note=note)

note = "" if whole_array else "The paper's full net chooses from a whole array."
for part in r2.columns.intersection(["training", "test"]):
    chapter.claim(
        f"full_{part}_r2",
        r2.loc["full net", part],
        data,
        comparable=whole_array,
        note=note,
    )
shares, tests = found.mean(), found.size()
for model in models:
    short = model.split()[0]
    note = (
        "Other studies than the paper's, and R² grows with their spread of ages."
        if across_studies
        else "The paper validates on other studies; this is a random split."
    )
    chapter.claim(
        f"{short}_r2",
        r2.loc[model, "validation"],
        data,
        comparable=across_studies,
        note=note,
    )
    for term in ["PC2", "sex"] if model == "pacemaker" else ["sex"]:
        if count := tests.get((term, model), 0):
            note = f"Studies tested: {count}. It takes three to compare a share."
            chapter.claim(
                f"{short}_{term.lower()}",
                shares[term, model],
                data,
                comparable=count >= 3,
                note=note,
            )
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
betas = shown.betas[selection.tight_sites[:300]].to_numpy(float)
errors = np.nan_to_num(line_residuals(betas, shown.age.to_numpy()))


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
