# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Which clock should you trust?
#
# A new {term}`clock` is only worth having if it holds up beside the old ones, in laboratories that none of them has seen.
# The WKDE paper {footcite}`wkde2025` sets its clock beside nine published ones, one {term}`study` at a time.
# It found that some follow age more closely, but that six of the nine miss by over 15 years in at least one study, which WKDE never does.
# It also found that a regression stops improving at about a hundred CpGs.
# This chapter rebuilds Figures 2E–F and S3, and adds three methods and one test that the paper did not try.
#
# ```{glue} banner
# ```
#
# ```{admonition} What you will learn
# :class: tip
# - What a published clock is, and how a missing CpG can quietly ruin it.
# - Why a benchmark needs two scores, and a column for every study.
# - When more CpGs help, and when they only teach a clock the habits of one laboratory.
# - Why a clock that follows age well can still give one blood sample two different ages.
# ```

# %% tags=["parameters", "hide-input"]
cohort = "embedded:blood"  # a file, geo:GSE…, or a list of them
samples = None  # a sheet of ages, if the cohort has none
where = {}  # keep only some samples, such as {"group": "control"}
arrays = None  # a second cohort with all probes, for the published clocks
replicates = None  # a cohort in which the same samples were measured twice
person_column = "person"  # its column that says whose each sample is
validation_studies = []  # by default, every split that follows the paper's design
n_splits = 10  # if more splits do, this many are drawn at random
n_training = 1029  # the size of the paper's training set
n_sites = 27  # CpGs in the clocks trained here
most_sites = 491  # where the curves of error against CpGs end
seed = 0

# %%
import numpy as np
import pandas as pd

from compendium import ElasticNetClock, JointClock, WKDEClock, load_clock
from compendium.book.chapter import Chapter
from compendium.clocks.about import describe_clock
from compendium.figures import benchmarking as draw
from compendium.models.gaussian_process import GaussianProcessClock
from compendium.models.linear import AverageClock, MultivariableClock
from compendium.models.wkde import paper_splits
from compendium.stats.accuracy import accuracy
from compendium.stats.benchmark import benchmark, multivariable_curve

chapter = Chapter("benchmarking")

# %% [markdown]
# ## A published clock is a list of weights
#
# Each of the nine is a constant $b$ and a weight $w_k$ for each of its {term}`CpGs <CpG>`.
# A sample with {term}`beta values <beta value>` $\beta_k$ gets the age
#
# $$
# \hat a = f\Big(b + \sum_k w_k \beta_k\Big).
# $$
#
# For most, $f$ does nothing.
# Horvath's two clocks {footcite}`horvath2013` and Han's {footcite}`han2020` work on a scale that is logarithmic until age 20, because children change fast, and $f$ undoes that.
# Zhang's {footcite}`zhang2019` first rescales each sample by the mean and standard deviation of its whole array.
#
# Hannum's clock {footcite}`hannum2013` is the plainest, with no constant and no $f$.
# Here it is on a {term}`reference profile`: a made-up, typical sample in which each CpG has its median value.

# %%
hannum = load_clock("hannum")
profile = hannum.reference
by_hand = profile @ hannum.weights
np.testing.assert_allclose(by_hand, hannum.predict(profile.to_frame().T))

# %% [markdown]
# ## The silent zero
#
# Now suppose that one CpG failed quality control.
# The obvious code adds up the terms that are there, which is the same as saying that the missing CpG is wholly unmethylated.

# %%
terms = profile * hannum.weights
worst = terms.abs().idxmax()
with_a_gap = terms.drop(worst).sum()

# %% tags=["bookkeeping"]
from compendium.book.findings import benchmarking as findings

chapter.glue(by_hand=by_hand, with_a_gap=with_a_gap, worst=worst)

# %% [markdown]
# The whole profile reads {glue:text}`by_hand` years.
# Without {glue:text}`worst`, one CpG in 71, it reads {glue:text}`with_a_gap`, and nothing warns us.
# The R package that the paper used, methylCIPHER, counts a missing value as zero, so some of the paper's errors of over 15 years may be {term}`gaps <gap>` and not bad clocks.
# Without the paper's data we cannot tell.
#
# Our versions of the nine [fill a gap with its reference value](../docs/published_clocks.md).
# A benchmark must not blame a clock for the filling, so we make them strict.
# A clock then gives no age if it lacks over a tenth of its CpGs, or if its gaps are expected to move the age by over two years.

# %%
names = (
    "horvath hannum phenoage hrsinch-phenoage skin-blood lin vidal-bralo han zhang"
)
strict = {"max_missing": 0.1, "max_shift": 2}
nine = [load_clock(name).set_params(**strict) for name in names.split()]
published = {describe_clock(clock).title: clock for clock in nine}

# %% [markdown]
# So the first question of any benchmark is whether the data hold each clock's CpGs.
# We split the studies as in the [last chapter](weighting.ipynb).
# If the parameter `arrays` names further cohorts that have more of these clocks' CpGs, we read them too, as `extra`.

# %%
everyone = chapter.read(cohort, samples, where=where, whole_array_stats=True)
splits = paper_splits(everyone, validation_studies, n_training, seed, n_splits)
training, validation = splits[0].training, splits[0].validation
chapter.say(splits.describe())

# %%
wanted = set(training.betas).union(*(clock.sites_ for clock in nine))
extra = chapter.read_if_given(
    arrays, role="published clocks", sites=sorted(wanted), whole_array_stats=True
)

# %% tags=["bookkeeping"]
findings.coverage(chapter, published, [splits.cohort, *extra])

# %% [markdown]
# ## Six clocks of our own
#
# Published clocks differ in their method, their CpGs and their training samples all at once.
# To compare *methods*, we train them on the same people.
# Three come from the [last chapter](weighting.ipynb), and three are new:
#
# - The {term}`elastic net` {footcite}`zou2005` is how most published clocks were made: a regression that picks its own CpGs, as many as it likes.
# - A {term}`Gaussian process` predicts from the training samples that look most like the new one, so it needs no straight lines. We measure likeness as the GP-age clock does {footcite}`varshavsky2023`.
# - The {term}`joint clock` is this book's own, and has [a chapter](joint_clock.ipynb) to itself.


# %%
def methods(n_sites):
    return {
        "WKDE": WKDEClock(n_sites, random_state=seed),
        "Average": AverageClock(n_sites),
        "Multivariable": MultivariableClock(n_sites),
        "Gaussian process": GaussianProcessClock(n_sites),
        "Joint": JointClock(n_sites),
    }


# %%
unfitted = methods(n_sites) | {"Elastic net": ElasticNetClock()}
ours = {name: chapter.fit(clock, training) for name, clock in unfitted.items()}

# %% [markdown]
# ## One column for every study
#
# A single pooled score is set by the largest study, and hides the one in which a clock breaks.
# Your samples will be one more study, so what you want to know is how much a clock varies from one to the next.
# A cohort without study labels gets just two columns, for the two sides of its random split.

# %%
scores = benchmark(ours, published, splits[0], extra)

# %% tags=["hide-input"]
chapter.figure(
    draw.heatmap(scores, "r2", ours | published),
    "R² between predicted and real age, for each clock in each study. A star means that the clock was trained on that column's samples or study. A cell is blank if the study lacks the clock's CpGs, or its people are all of one age.",
    alt="A heatmap of R² with a row for each clock and a column for each study.",
    store="r2",
    data=[everyone, *extra],
)

# %% tags=["hide-input"]
chapter.figure(
    draw.heatmap(scores, "median_error", ours | published),
    "Median error in years, for each clock in each study. A star means that the clock was trained on that column's samples or study, and a blank that the study lacks its CpGs.",
    alt="A heatmap of median error with a row for each clock and a column for each study.",
    store="errors",
    data=[everyone, *extra],
)

# %% tags=["bookkeeping"]
findings.show_stored(chapter, splits, "r2", "errors")

# %% [markdown]
# Ignore the starred cells, since a clock is flattered by the samples that it learnt from.
# Then read the two heatmaps together, because each score is blind to something.
# {term}`R²` does not notice a clock that adds ten years to everyone.
# It also falls for every clock in a study whose people are all of much the same age, so compare it down a column and never along a row.
# The {term}`median error` does notice the ten years, but can look good for a clock that gives everyone the study's typical age.
# Last, check the ages under each column before you blame a laboratory: a density clock [misses at both ends of life](weighting.ipynb), whoever measured the samples.
#
# ## Like for like
#
# The heatmaps show one split, so we now train the six methods on every split.
# Each gets the same number of CpGs, except the elastic net.
# We score adults and children apart.
# Children are easy for a clock that follows their fast change and hard for one that does not, so a pooled error would depend on how many we happened to have.


# %%
def errors_by_age_group(split):
    people = split.validation
    group = np.where(people.age >= 18, "aged 18 and over", "under 18")
    errors = {
        name: chapter.fit(clock, split.training).predict(people.betas) - people.age
        for name, clock in unfitted.items()
    }
    return pd.DataFrame(errors).abs().groupby(group).median()


errors = pd.concat(errors_by_age_group(split) for split in splits)

# %% tags=["bookkeeping"]
findings.ranking(chapter, splits, errors)

# %% [markdown]
# ## How many CpGs?
#
# Rank the CpGs by their correlation with age, and give the multivariable clock ever more of them.
# Each new CpG brings a little information about age, and one more weight with which to fit the noise and the {term}`batch effects <batch effect>` of the training set.
# The fit to the training set can only improve, so we watch the validation samples.
# Like the paper's, this regression learns only from samples with no gaps, so in a cohort with many gaps each new CpG also costs it people.

# %%
curves = [
    chapter.cached(multivariable_curve, split, most_sites) for split in splits
]

# %% [markdown]
# The paper draws only this curve.
# We add the other methods at a few sizes, on the first split.


# %%
def validate(clock):
    fitted = chapter.fit(clock, training)
    return accuracy(validation.age, fitted.predict(validation.betas))


most = int(curves[0].index.max())
sizes = sorted({min(size, most) for size in [5, n_sites, 81, most]})
others = {
    name: pd.DataFrame({size: validate(methods(size)[name]) for size in sizes}).T
    for name in ["WKDE", "Average", "Gaussian process", "Joint"]
}

# %% tags=["hide-input"]
chapter.figure(
    draw.sizes(curves[0], others),
    "Accuracy on the pooled validation samples of one split, against the number of CpGs that each method is given.",
    alt="Two line charts, of R² and of median error against the number of CpGs, with a line for each method.",
    store="sites",
    data=validation,
)

# %% tags=["bookkeeping"]
findings.sizes(chapter, splits, curves)

# %% [markdown]
# The average clock can get worse with every CpG, because a weak CpG guesses nearly the same age for everyone and still gets a full vote.
# For the others, look for a turn: the point past which the error rises again.
# Do not take its position too seriously.
# The bottom of such a curve is flat and bumpy, and its lowest point was picked by looking at the validation samples, so the error there is a little too good.
# That holds for the paper's best figures and for ours alike.
#
# ## A new study, measured twice
#
# A clock should give one sample the same age every time.
# An array's reading of a CpG varies from run to run, typically by 0.01 to 0.02, and a weighted sum passes that noise on.
# If the noise of each CpG is independent, with standard deviation $s$, the age gets noise of $s \sqrt{\sum_k w_k^2}$.
#
# Whether that matters depends on how much people differ.
# The intraclass correlation, or {term}`ICC`, is the share of the variance that lies between people, so 1 is perfect:
#
# $$
# \text{ICC} = \frac{\sigma^2_\text{between}}{\sigma^2_\text{between} + \sigma^2_\text{noise}} .
# $$
#
# Suppose that adults' ages have a standard deviation of 15 years, and their {term}`delta ages <delta age>` one of 4.

# %%
noise = 0.015 * np.sqrt((hannum.weights**2).sum())
between = pd.Series({"age": 15, "delta age": 4})
icc = between**2 / (between**2 + noise**2)

# %% tags=["bookkeeping"]
chapter.glue(noise=noise, icc_age=icc["age"], icc_delta=icc["delta age"])

# %% [markdown]
# With $s = 0.015$, Hannum's clock gets {glue:text}`noise` years of noise.
# Its ICC would be {glue:text}`icc_age` for age, but only {glue:text}`icc_delta` for delta age, which is what studies of health use.
# To see whether real clocks behave so, we need a study that measured each sample twice {footcite}`higginschen2022`.
#
# We run every [clock that the package knows](../docs/published_clocks.md) on such a study, including those that score something other than age, such as smoking.
# No clock is known to have been trained on it, so we first use it as the fairest test of their accuracy.
# Then each clock gets two ICCs: one for its value, and one for what is left after taking out a straight line on age.
# For repeats of your own, set `replicates`, or call `retest` from `compendium.stats.benchmark`.

# %% tags=["bookkeeping"]
findings.replicates(chapter, replicates, person_column)

# %% [markdown]
# This book's own clocks run on whatever CpGs they find, so check how many that was before you rank them.
# Read the {term}`offset` beside the error: a shift that a whole study shares does no harm to comparisons inside it.
# Noise does harm, since it hides real differences between groups.
# And a change in one person's reading that is no larger than the difference between repeats means nothing.
#
# ## The paper's numbers and ours

# %% tags=["bookkeeping"]
findings.claims(chapter, splits, ours, published, extra, curves)
chapter.finish()

# %% [markdown]
# ## Where this fails
#
# - **Public studies have been used before.** Many published clocks were trained on the very studies that everyone tests on. The stars show the overlaps that we know of, and there may be more.
# - **Not every clock aims at age.** The two PhenoAge clocks were trained on a measure of health, and several others only on adults. A large error in children is a clock used outside its purpose.
# - **Chosen CpGs flatter our own clocks.** If a cohort holds only CpGs that were picked for following age, using all of its studies, then no study is wholly unseen. That is so for the embedded blood and for GSE207605.
# - **Two methods have a head start.** The settings of the Gaussian process and the design of the joint clock were both worked out on GSE207605, the source of the embedded blood and of the stored studies.
# - **Repeats of a few dozen people are a small test.** Where the lines of two clocks overlap, their order may be chance. An ICC also depends on who was measured: more alike people give a lower one.
# - **Accuracy is not usefulness.** A perfect clock would only repeat the birth certificate. Those who study health want the part that it gets wrong.
#
# ## Exercises
#
# **1. Fool each score.**
# Make one prediction that is the real age plus ten years, and another that is the same age for everyone.
# Score both on all validation samples, and on the fifth of them nearest to the median age.

# %% tags=["solution"]
# R² forgives the first, and in a narrow group the median error forgives the second.
distance = (validation.age - validation.age.median()).abs()
for group, age in {
    "all": validation.age,
    "narrow": validation.age[distance <= distance.quantile(0.2)],
}.items():
    for name, guess in {
        "plus ten": age + 10,
        "constant": 0 * age + age.median(),
    }.items():
        r2, error = accuracy(age, guess)[["r2", "median_error"]].fillna(0)
        print(f"{group:>6}, {name}: R² {r2:.2f}, median error {error:.1f} years")

# %% [markdown]
# **2. How fragile is each clock?**
# For each published clock but Zhang's, set one CpG of its reference profile to zero at a time.
# What is the largest change in age?
# Is a clock with many CpGs safe?

# %% tags=["solution"]
# Many CpGs are no protection. Even among hundreds, a few carry much of the weight.
for title, clock in published.items():
    if not clock.needs_whole_array:
        usual = clock.reference
        zeroed = pd.DataFrame(
            (1 - np.eye(len(usual))) * usual.to_numpy(), columns=usual.index
        )
        change = np.abs(
            clock.predict(zeroed) - clock.predict(usual.to_frame().T)
        ).max()
        print(f"{title:>16}, {len(usual):>3} CpGs: {change:4.1f} years")

# %% [markdown]
# **3. Bring your own model.**
# `leave_one_study_out` takes any scikit-learn regressor.
# Pretend that the younger, middle and older thirds of the training set are three studies, and leave out each in turn.
# Compare the {term}`offsets <offset>` of two models: one that averages the ages of the five most similar samples, and ridge regression, a linear model.
# Why must the first fail at both ends, however many samples it has?

# %% tags=["solution"]
from sklearn.impute import SimpleImputer
from sklearn.linear_model import RidgeCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline

from compendium.models.evaluation import leave_one_study_out
from compendium.stats.studies import summarise_studies

# An average of neighbours can never leave the ages that it has seen. A line can.
third = pd.qcut(
    training.age.rank(method="first"), 3, ["1 younger", "2 middle", "3 older"]
)
betas = training.betas.loc[:, training.betas.notna().mean() > 0.8].iloc[:, :500]
for name, model in {
    "neighbours": KNeighborsRegressor(),
    "ridge": RidgeCV(),
}.items():
    table = leave_one_study_out(
        make_pipeline(SimpleImputer(), model), betas, training.age, third, 1
    )
    offsets = summarise_studies(table)["offset"]
    print(
        f"{name:>10}:",
        ", ".join(f"{part[2:]} {years:+.1f}" for part, years in offsets.items()),
    )

# %% [markdown]
# ## References
#
# ```{footbibliography}
# ```
