# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A clock that reads its CpGs together
#
# How old is this person, and how sure can we be?
# The WKDE paper {footcite}`wkde2025` had the right idea: ask of every age how well it explains the sample.
# But it asks one {term}`CpG` at a time, discards most of its training set, and gives no interval.
# This chapter keeps the idea and models the CpGs together.
# The result is the {term}`joint clock`, the default of `compendium predict`.
#
# ```{glue} banner
# ```
#
# ```{admonition} What you will learn
# :class: tip
# - Why CpGs are not independent witnesses, and what it costs to treat them so.
# - How one covariance matrix makes shared noise cancel.
# - Why a missing CpG needs no imputation.
# - How to check that a 90 % interval deserves its name.
# ```

# %% tags=["parameters", "hide-input"]
cohort = "embedded:blood"  # a file, geo:GSE…, or a list of them
samples = None  # a sheet of ages, if the cohort has none
where = {}  # keep only some samples, such as {"group": "control"}
validation_studies = []  # by default every second study, or a random half
n_sites = 30
seed = 0

# %%
import numpy as np
import pandas as pd

from compendium import JointClock, WKDEClock
from compendium.book.chapter import Chapter
from compendium.cohorts.holdout import hold_out, shared_sites
from compendium.figures.accuracy import predicted_against_age
from compendium.figures.theme import COLOURS, GREY, panels
from compendium.models.evaluation import leave_one_study_out
from compendium.models.joint.posterior import quantiles
from compendium.models.sites import choose_sites
from compendium.stats.studies import summarise_studies

chapter = Chapter("joint_clock")
everyone = chapter.read(cohort, samples, where=where)
split = hold_out(everyone, validation_studies, seed=seed)
training, validation = split.training, split.validation

# %% tags=["hide-input"]
chapter.say(split.describe())

# %% [markdown]
# ## A curve for each CpG
#
# We first build a small version by hand, on the CpGs most correlated with age.
# Methylation changes fast in childhood and steadily afterwards, so we give each CpG $k$ a line with a bend, and call what is left over its *residual*:
#
# $$
# x_k = \mu_k(a) + \varepsilon_k, \qquad \mu_k(a) = c_{k0} + c_{k1}\, a + c_{k2} \log(1 + a / 6).
# $$
#
# That is three numbers for a CpG, where a {term}`density map` has thousands, and every training sample helps to find them.
# To keep this version short, we fill the few {term}`gaps <gap>` with training means; the real clock will not.

# %%
sites = choose_sites(training.betas, training.age, n_sites).index
means = training.betas[sites].mean()
known = training.betas[sites].fillna(means).to_numpy()
unseen = validation.betas[sites].fillna(means).to_numpy()


def basis(age):
    return np.c_[np.ones(len(age)), age, np.log1p(np.maximum(age, 0) / 6)]


coefficients = np.linalg.lstsq(basis(training.age), known)[0]
residuals = known - basis(training.age) @ coefficients
ages = np.linspace(training.age.min(), training.age.max(), 200)
curves = basis(ages) @ coefficients

# %% tags=["hide-input"]
correlation = np.atleast_2d(np.corrcoef(residuals.T))
order = correlation[0].argsort()
figure, (left, right) = panels(1, 2)
for column in range(min(3, len(sites))):
    left.scatter(
        training.age, known[:, column], 3, COLOURS[column], alpha=0.2, linewidths=0
    )
    left.plot(ages, curves[:, column], color=COLOURS[column], label=sites[column])
left.set(xlabel="Age (years)", ylabel="Methylation (fraction)", title="Curves")
left.legend(fontsize="small")
image = right.imshow(
    correlation[np.ix_(order, order)], cmap="RdBu_r", vmin=-1, vmax=1
)
right.set(xlabel="CpG", ylabel="CpG", xticks=[], yticks=[], title="Residuals")
figure.colorbar(image, label="Correlation", shrink=0.8)
chapter.figure(
    figure,
    "The best CpGs with their curves, and the correlations between all residuals.",
    alt="Methylation against age with fitted curves, beside a matrix of correlations.",
)

# %% [markdown]
# Age has been taken out of the right-hand panel.
# If each CpG erred by itself, all but the diagonal would be white.
# Any colour there is noise that CpGs share: the mix of cells in the tube, the chip, the laboratory's normalisation.
#
# ## Separate densities count the same mistake many times
#
# Independent evidence multiplies.
# So the obvious clock gives each CpG a normal density about its curve and adds up the logs:
#
# $$
# \log p(x \mid a) = -\tfrac12 \sum_k \frac{(x_k - \mu_k(a))^2}{\sigma_k^2} + \text{constant}.
# $$
#
# This is a special case of the multivariate normal, with a covariance $\Sigma$ that is zero off its diagonal:
#
# $$
# \log p(x \mid a) = -\tfrac12\, (x - \mu(a))^\top \Sigma^{-1} (x - \mu(a)) + \text{constant}.
# $$
#
# One function therefore serves both.
# It turns the likelihoods into probabilities over the ages, and reports their median and their middle 90 %.


# %%
def estimate(values, covariance):
    weights = np.linalg.solve(covariance, curves.T)
    log_likelihood = values @ weights - (curves.T * weights).sum(axis=0) / 2
    probability = np.exp(log_likelihood - log_likelihood.max(axis=1)[:, None])
    probability /= probability.sum(axis=1)[:, None]
    found = quantiles(ages, probability, [0.05, 0.5, 0.95]).T
    columns = ["age_low", "predicted_age", "age_high"]
    return pd.DataFrame(found, validation.betas.index, columns)


# The small ridge keeps the matrix invertible when samples are few.
together = residuals.T @ residuals / len(residuals) + 0.005**2 * np.eye(len(sites))
separate = np.diag(together.diagonal())
tables = {
    "separate": estimate(unseen, separate),
    "together": estimate(unseen, together),
}

# %% tags=["hide-input"]
HEADINGS = {
    "median_error": "median error",
    "offset": "offset",
    "width": "interval width",
    "coverage": "coverage, %",
}


def scores(table, groups="all"):
    summary = summarise_studies(table.assign(age=validation.age, study=groups))
    summary = summary.reindex(columns=list(HEADINGS))
    return summary.assign(coverage=100 * summary["coverage"]).rename(
        columns=HEADINGS
    )


def compare(tables):
    rows = {name: scores(table).iloc[0] for name, table in tables.items()}
    return pd.DataFrame(rows).T.rename_axis("clock")


by_hand = compare(tables)
chapter.table(
    by_hand,
    "The same CpGs and curves on the validation samples, with and without their correlations. All but coverage are in years.",
)
chapter.glue(
    separate_coverage=round(by_hand.loc["separate", "coverage, %"]),
    joint_coverage=round(by_hand.loc["together", "coverage, %"]),
)

# %% [markdown]
# {term}`Coverage <coverage>` is the share of people whose interval holds their real age, and should be 90 %.
# It is {glue:text}`separate_coverage` % with separate densities and {glue:text}`joint_coverage` % with the CpGs together.
#
# To see why, suppose that the curves are straight, with slopes $d$.
# The estimate is then a weighted sum of the CpGs, with
#
# $$
# w = \frac{\Sigma^{-1} d}{d^\top \Sigma^{-1} d}, \qquad \operatorname{Var}(\hat a) = \frac{1}{d^\top \Sigma^{-1} d}.
# $$
#
# With a diagonal $\Sigma$, every weight has the sign of its slope, and the variance falls towards zero as CpGs are added.
# But if an unusual cell mix pushes them all in the direction of old age, they all vote for the same wrong answer, and the clock takes that for agreement.
# The full $\Sigma$ knows which departures come together, and sets the weights so that they cancel.
# It can even use a CpG that ignores age, as a gauge of the noise to subtract from the others.
#
# ## From the sketch to the clock
#
# A new {term}`study` is the harshest case of shared noise, since its {term}`batch effect` moves every sample in the same way.
# `JointClock` adds to our sketch what it needs to meet one.
#
# | Addition | Reason |
# |---|---|
# | Each training study gets an offset, and the offsets' covariance joins $\Sigma$. | Studies differ in age, so a flexible curve would learn their batches as ageing. |
# | A sample may be shifted, and stretched about one half. | That is roughly what another normalisation does. |
# | CpGs are added one by one, by the gain in $d^\top \Sigma^{-1} d$. | The CpGs most correlated with age tend to repeat each other. |
# | A CpG that contradicts all the others is pulled in. | Probes fail, and some sit on a genetic variant. |
# | Intervals are rescaled on samples left out inside the fit: whole studies, given three or more. | The model is only roughly true, and is too sure of itself. |

# %%
clock = chapter.fit(JointClock(n_sites), training)
tables["JointClock"] = clock.predict_table(validation.betas)

# %% tags=["hide-input"]
wkde = chapter.fit(WKDEClock(n_sites, random_state=seed), training)
tables = {"WKDE": wkde.predict_table(validation.betas)} | tables
figure, axes = panels(1, 3, sharex=True, sharey=True)
for ax, name in zip(axes, ["WKDE", "separate", "JointClock"], strict=True):
    predicted_against_age(ax, validation.age, tables[name]["predicted_age"], name)
    ax.label_outer()
chapter.figure(
    figure,
    "The validation samples, by the paper's sum of densities, by a product of separate densities, and by the joint clock.",
    alt="Three scatter plots of predicted against real age.",
)

# %% [markdown]
# ## Across studies
#
# Within a study, shared noise scatters people around their age.
# Between studies it becomes an *offset*, the typical {term}`delta age` of a whole cohort, which no number of samples will average away.

# %% tags=["hide-input"]
if split.across_studies:
    by_study = {
        name: scores(table, validation.samples["study"])
        for name, table in tables.items()
    }
    figure, axes = panels(1, 3, 3, sharey=True)
    for ax, column, ideal, label in zip(
        axes,
        ["offset", "median error", "coverage, %"],
        [0, 0, 90],
        ["Offset (years)", "Median error (years)", "Coverage (%)"],
        strict=True,
    ):
        ax.axvline(ideal, color=GREY, linewidth=1)
        for (name, part), marker in zip(by_study.items(), "s^vo", strict=True):
            ax.plot(part[column], part.index, marker, label=name, alpha=0.85)
        ax.set(xlabel=label)
    figure.legend(
        *axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4
    )
    chapter.figure(
        figure,
        "Each validation study, under clocks that never saw it. Grey lines mark the ideal. WKDE has no interval.",
        alt="Offset, median error and coverage of four clocks in each validation study.",
        store="across_studies",
    )
else:
    chapter.say(
        "This run has no second study to validate on, so here is the figure from the real studies."
    )
    chapter.stored("across_studies")

# %% [markdown]
# One split can be lucky.
# The fairer test makes each study in turn the {term}`left-out study`, and repeats everything without it, the choice of CpGs included.

# %% tags=["hide-input"]
aged = shared_sites(everyone.subset(everyone.age.notna()))
if len(aged.studies) >= 3:
    rivals = {
        "WKDE": WKDEClock(random_state=seed),
        "Joint clock": JointClock(n_sites),
    }
    figure, axes = panels(1, 2, 3.7, sharex=True, sharey=True)
    left_out = {}
    for ax, (name, rival) in zip(axes, rivals.items(), strict=True):
        left_out[name] = found = chapter.cached(
            leave_one_study_out, rival, aged.betas, aged.age, aged.samples["study"]
        )
        predicted_against_age(
            ax, found["age"], found["predicted_age"], name, found["study"]
        )
        ax.label_outer()
    figure.legend(
        *ax.get_legend_handles_labels(),
        loc="outside lower center",
        ncols=5,
        markerscale=2.5,
    )
    chapter.figure(
        figure,
        f"Every sample's age, from clocks that never saw its study: WKDE with the paper's 27 CpGs, and the joint clock with up to {n_sites}. The figures in the corners pool all samples.",
        alt="Predicted against real age for WKDE and for the joint clock, coloured by study.",
        store="left_out_ages",
    )
    summary = summarise_studies(left_out["Joint clock"])
    summary["coverage"] *= 100
    chapter.table(
        summary[["samples", *HEADINGS]].rename(columns=HEADINGS),
        f"The joint clock with up to {n_sites} CpGs on each left-out study. Errors, offsets and widths are in years.",
        store="left_out",
    )
else:
    chapter.say(
        "That takes three studies or more, so these results are stored too."
    )
    chapter.stored("left_out_ages")
    chapter.stored("left_out")

# %% [markdown]
# The clock's design was chosen while looking at nine studies of GSE207605, so its figures on those are somewhat optimistic; its [model card](../docs/clocks.md) says how much.
#
# ## When CpGs go missing
#
# Arrays change, probes fail, and a laboratory may measure only a handful.
# Most clocks need a number for every CpG, so someone must invent one.
# A multivariate normal does not: the distribution of the CpGs that remain is found by striking the others from $\mu$ and $\Sigma$.
# With less evidence, the answer simply gets wider.

# %%
person = (validation.age - validation.age.median()).abs().idxmin()
counts = np.unique(np.geomspace(1, len(clock.sites_), 8).round().astype(int))
densities = {
    count: clock.distribution(validation.betas.loc[[person], clock.sites_[:count]])
    for count in counts[::-2]
}

# %% tags=["hide-input"]
figure, ax = panels(height=2.6)
for count, density in densities.items():
    if density.notna().all(axis=None):
        ax.plot(density.columns, density.iloc[0], label=f"first {count} CpGs")
ax.axvline(validation.age[person], color=GREY, linewidth=1, label="real age")
ax.set(
    xlabel="Age (years)", ylabel="Probability per year", xlim=(ages[0], ages[-1])
)
ax.legend()
chapter.figure(
    figure,
    "One person's age, from more and more of the clock's CpGs.",
    alt="Bell-shaped curves over age, with a vertical line at the real age.",
)

# %% [markdown]
# Wider is not yet honest.
# So we give each validation sample a random few of the CpGs, and count how often the interval still holds the truth.

# %%
rng = np.random.default_rng(seed)
betas = validation.betas[clock.sites_]
orders = rng.random((200, betas.shape[1])).argsort(axis=1)
rank = rng.choice(orders, len(betas))
thinned = {
    count: clock.predict_table(betas.where(rank < count)) for count in counts
}

# %% tags=["hide-input"]
answered = {
    count: table
    for count, table in thinned.items()
    if table["predicted_age"].notna().mean() > 0.5
}
by_count = compare(answered or {counts[-1]: thinned[counts[-1]]})
fifths = pd.qcut(tables["JointClock"]["predicted_age"], 5, duplicates="drop")
by_age = scores(
    tables["JointClock"],
    tables["JointClock"]["predicted_age"]
    .groupby(fifths, observed=True)
    .transform("median"),
)
figure, axes = panels(2, 2, 2.4, sharex="col", sharey="row")
for (top, bottom), part, label in zip(
    axes.T,
    [by_count, by_age],
    ["CpGs measured", "Predicted age (years)"],
    strict=True,
):
    top.plot(part["interval width"] / 2, "o-", label="half the interval")
    top.plot(part["median error"], "s-", label="median error")
    bottom.plot(part["coverage, %"], "o-")
    bottom.axhline(90, color=GREY, linewidth=1)
    bottom.set(
        xlabel=label,
        ylim=(
            min(60, by_age["coverage, %"].min(), by_count["coverage, %"].min()) - 2,
            102,
        ),
    )
axes[0, 0].set(ylabel="Years", ylim=0)
axes[1, 0].set(ylabel="Coverage (%)")
axes[0, 1].legend()
chapter.figure(
    figure,
    "Error, interval and coverage as CpGs go missing (left), and in each fifth of the predicted ages with all CpGs (right). Counts at which most samples are refused an age are not drawn.",
    alt="Four line charts: error and interval above, coverage below, against the number of CpGs and against predicted age.",
    store="calibration",
)
chapter.say(
    f"From {by_count.index[0]} to {by_count.index[-1]} CpGs, coverage stays between {by_count['coverage, %'].min():.0f} and {by_count['coverage, %'].max():.0f} %."
)
if not split.across_studies:
    chapter.say("The same check across real studies:")
    chapter.stored("calibration")

# %% [markdown]
# ## When no age fits
#
# Probabilities add up to one even if every age explains the sample badly.
# So the clock also reports how far the sample lies from the curves at its best age, as a multiple of what is usual: its {term}`misfit`.
# To see it work, we spoil the validation samples on purpose, by giving each CpG's column the name of its neighbour.

# %%
mislabelled = betas.set_axis(np.roll(betas.columns, 1), axis="columns")
spoilt = clock.predict_table(mislabelled)

# %% tags=["hide-input"]
usual, wrong = tables["JointClock"]["misfit"], spoilt["misfit"]
chapter.say(
    f"The median misfit goes from {usual.median():.1f} to {wrong.median():.1f}. "
    f"The clock writes a note above {clock.misfit_limit_:.1f}, which {100 * (usual > clock.misfit_limit_).mean():.0f} % of the real samples "
    f"and {100 * (wrong > clock.misfit_limit_).mean():.0f} % of the spoilt ones exceed."
)
chapter.finish()

# %% [markdown]
# ## Where this fails
#
# - **A batch that looks just like ageing cannot be cancelled.** A study can still be off by a year or two as a whole, so compare groups within a study.
# - **90 % is an average.** A study's offset moves all of its samples at once, so one study may be covered less and another more.
# - **One training study teaches nothing about the next.** The intervals then hold only for samples from the same laboratory and pipeline.
# - **The interval is for calendar age.** Someone outside it is unusual, as one person in ten must be. That is no diagnosis.
# - **A clock that tracks the calendar better is not a better measure of health.** It gets there by ignoring whatever else varies.
#
# ## Exercises
#
# **1. A useful CpG that ignores age.**
# Two CpGs have noise with an SD of 0.03 and a correlation of 0.9.
# The first gains 0.005 a year, and the second nothing.
# What is the SD of the estimated age from the first alone, and from both?
# What weight does the second get?

# %% tags=["solution"]
# The second measures the noise of the first, and is subtracted from it.
slopes = np.array([0.005, 0])
weights = np.linalg.solve(0.03**2 * np.array([[1, 0.9], [0.9, 1]]), slopes)
print(
    f"alone: {0.03 / 0.005:.1f} years; both: {(slopes @ weights) ** -0.5:.1f} years"
)
print("years per unit of methylation:", (weights / (slopes @ weights)).round())

# %% [markdown]
# **2. Play the other laboratory.**
# Add 0.03 to every validation value, as a different background correction might.
# How far does the median estimate move with separate densities, with the sketch's covariance, and with `JointClock`?

# %% tags=["solution"]
# A shift is harmless only if the weights add up to about zero.
shifted = {
    "separate": estimate(unseen + 0.03, separate),
    "together": estimate(unseen + 0.03, together),
    "JointClock": clock.predict_table(betas + 0.03),
}
for name, table in shifted.items():
    moved = table["predicted_age"] - tables[name]["predicted_age"]
    print(f"{name:>10}: {moved.median():+.1f} years")

# %% [markdown]
# **3. Fill in, or leave out?**
# Remove every second CpG.
# Compare leaving them out with filling in the training means, as many tools do.

# %% tags=["solution"]
# A filled-in mean is false evidence for an average age, and the clock believes it.
half = betas.iloc[:, ::2].reindex(columns=betas.columns)
for name, given in [
    ("left out", half),
    ("filled", half.fillna(training.betas.mean())),
]:
    error = (clock.predict(given) - validation.age).abs().median()
    print(f"{name:>8}: median error {error:.1f} years")

# %% [markdown]
# ## References
#
# ```{footbibliography}
# ```
