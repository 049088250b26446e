# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # One person, several ages
#
# Blood is a mixture of cells, and each kind has its own methylation.
# If we sort the cells and give each kind to a {term}`clock` trained on whole blood, does it read the same age from all of them?
# The WKDE paper {footcite}`wkde2025` found that it does not.
# Most kinds looked their donor's age, but B cells looked older and CD8 T cells younger.
# This chapter rebuilds its Figure S4, on made-up cells whose shifts we know or on the real ones of Salas and colleagues {footcite}`salas2018`.
#
# ```{glue} banner
# ```
#
# ```{admonition} What you will learn
# :class: tip
# - Why a change in someone's {term}`cell fractions` can pass for ageing.
# - How to tell an effect of cell type from an offset of the whole study.
# - How pairing lets us compare ages without knowing anyone's age.
# ```

# %% tags=["parameters", "hide-input"]
# Each cohort is analysed apart.
cohort = ["simulated:cells", "simulated:paired_cells"]
samples = None  # a sheet with cell_type, and with age or donor
training = "embedded:blood"  # whole blood; a mapping may add samples and where
cell_column = "cell_type"
smoker_column = "smoker"  # "" keeps everyone
reference = "whole blood"  # the cell type that the others are paired with
leave_out = ["mixture"]  # cell types to pass over
n_training = 1029  # the most samples to train on
n_sites = 27  # CpGs in the clock
seed = 0  # for the training draw and the clock's weights

# %%
import numpy as np
import pandas as pd
from scipy.stats import wilcoxon
from statsmodels.stats.multitest import multipletests

from compendium import WKDEClock
from compendium.book.chapter import Chapter
from compendium.book.entries import read_entries, training_sets
from compendium.figures import purified_cells as draw
from compendium.stats.cell_types import CellStudy
from compendium.stats.groups import rank_sum

chapter = Chapter("purified_cells")

# %% [markdown]
# ## Why the mixture matters
#
# The DNA in blood comes from its white cells, of which we meet six kinds.
# *Granulocytes* (mostly neutrophils) and *monocytes* swallow microbes.
# The other four are lymphocytes: *B cells* make antibodies, *CD4 T cells* direct the immune response, and *CD8 T cells* and *NK* (natural killer) cells destroy infected cells.
#
# An array measures all the cells of a sample at once.
# If cell type $c$ makes up a fraction $f_c$ of them and has methylation $m_c$ at some {term}`CpG`, the array sees
#
# $$
# m = \sum_c f_c\, m_c .
# $$
#
# To the extent that a clock is linear, its answer mixes in the same way.
# If it reads cell type $c$ as $\delta_c$ years too old, then a change $\Delta f_c$ in the fractions moves the predicted age by $\sum_c \Delta f_c\, \delta_c$.
# An infection can change the fractions within days, so we want to know the $\delta_c$.
#
# ## Sorted cells, and a clock that has not seen them
#
# To measure the $\delta_c$, we need samples that each hold one kind of cell.
# We read the cohorts of such samples, and the whole blood that will train the clocks.
# `read_entries` returns two dictionaries with an entry for each cohort: `cohorts` holds its data, and `settings` says which columns give the cell type and smoking.

# %%
blood = chapter.read(training, role="training")
columns = {"cell_column": cell_column, "smoker_column": smoker_column}
cohorts, settings = read_entries(
    chapter, cohort, columns, samples=samples, sites=blood.betas.columns
)

# %% [markdown]
# Each cohort gets a clock of its own.
# It is trained on whole blood from other people, at the CpGs that the cohort measured.
# `training_sets` picks those people and CpGs.
# A `CellStudy` holds the cohort, its clock, and a `sheet` with each sample's cell type and predicted age.
# Smoking changes methylation too, so by default we keep only non-smokers, as the paper does.

# %%
trainers = training_sets(blood, cohorts, n_training, seed)

studies = {}
for name, cells in cohorts.items():
    clock = chapter.fit(WKDEClock(n_sites, random_state=seed), trainers[name])
    studies[name] = CellStudy(cells, clock, reference, leave_out, **settings[name])

# %% tags=["bookkeeping"]
from compendium.book.findings import purified_cells as findings

findings.describe(chapter, studies)

# %% [markdown]
# A prediction needs something to be compared with: the donor's age, or the same donor's whole blood.
# We call a cohort `dated` if it offers the first, and `paired` if it offers the second.

# %%
dated = {name: study for name, study in studies.items() if study.dated}
paired = {name: study for name, study in studies.items() if study.paired}

# %% [markdown]
# ## When ages are known
#
# The {term}`delta age` of a sample is its predicted age minus its donor's age.
# The obvious reading is that a cell type whose delta ages lie above zero looks old.

# %% tags=["hide-input"]
for name, study in dated.items():
    chapter.figure(
        draw.delta_ages(study.sheet),
        f"How much older than its donor each sample of {name} looks to a clock trained on whole blood. Each point is a sample, and each bar the median of a cell type.",
        alt="A strip of points for each cell type, above or below a line at zero.",
        data=cohorts[name],
        store="delta_age",
    )

# %% tags=["bookkeeping"]
findings.say_if_undated(chapter, dated)

# %% [markdown]
# But zero is the wrong baseline.
# Real sorted cells seldom come from the laboratory that measured the training blood, and a {term}`batch effect` moves all of them together.
# So does a clock that was trained on people of other ages.
# What belongs to a cell type is its distance from the *other* types of the same study.
#
# The *rank-sum test* asks whether the values of one group tend to lie above or below those of another.
# We run it once for each type, which gives luck several chances.
# {term}`Holm's correction` allows for that: of $k$ p-values it multiplies the smallest by $k$, the next by $k - 1$, and so on.


# %%
def against_the_rest(study):
    sheet = study.sheet.dropna(subset="age")
    rows = {}
    for kind, own in sheet.groupby("cell_type")["delta_age"]:
        rest = sheet["delta_age"].drop(own.index)
        rows[kind] = {
            "n": len(own),
            "delta age": own.median(),
            "from the rest": own.median() - rest.median(),
            "p": rank_sum(own, rest).pvalue,
        }
    table = pd.DataFrame.from_dict(rows, orient="index")
    return table.assign(holm=multipletests(table["p"], method="holm")[1])


deltas = {name: against_the_rest(study) for name, study in dated.items()}

# %% tags=["hide-input"]
for name, table in deltas.items():
    chapter.table(
        draw.table(table),
        f"The median delta age of each cell type of {name}, and its distance from the median of the rest, in years. The p-values test that distance.",
        data=cohorts[name],
        store="medians",
    )

# %% [markdown]
# One trap is left.
# Most clocks read the young too old and the old too young, so a cell type would stand out if its donors merely happened to be younger.
# Rest your conclusion on the next table, which compares samples of the *same age*, and allows for donors who gave several.
# [The chapter on disease](disease_variation.ipynb) explains that test.

# %%
adjusted = {name: study.at_equal_age() for name, study in dated.items()}

# %% tags=["hide-input"]
for name, table in adjusted.items():
    chapter.table(
        draw.table(table),
        f"How many years older each cell type of {name} looks than the other types at the same age, with 95 % limits.",
        data=cohorts[name],
        store="adjusted",
    )

# %% [markdown]
# ## When ages are unknown
#
# The paper's second cohort gives no ages, but each donor gave whole blood as well as sorted cells.
# That is enough.
# Write $\hat a_c$ for the age predicted from cell type $c$, and subtract the prediction from the same donor's blood.
# The unknown age $a$ cancels:
#
# $$
# \hat a_c - \hat a_{\text{blood}} = (a + \delta_c) - (a + \delta_{\text{blood}}) = \delta_c - \delta_{\text{blood}} .
# $$
#
# So does the study's offset, and so does whatever makes this donor look old in all their cells.
# The *signed-rank test* asks whether such differences centre on zero.
# To see what the pairing is worth, we test again with the donors' names erased.

# %%
shifts = {}
for name, study in paired.items():
    shifts[name] = study.against_reference()
    nameless = study.against_reference(by_donor=False)
    shifts[name]["p, ignoring donors"] = nameless["p"]

# %% tags=["hide-input"]
for name, study in paired.items():
    chapter.figure(
        draw.against_reference(study.sheet, shifts[name], reference),
        f"How much older than {reference} each sorted sample of {name} looks. Each point is a sample, and each bar the median of a cell type.",
        alt="A strip of points for each cell type, above or below a line at zero.",
        data=cohorts[name],
    )
    chapter.table(
        draw.table(shifts[name]),
        f"The median difference in predicted age from {reference} in {name}, in years. The last column tests it as if the donors were unknown.",
        data=cohorts[name],
    )

# %% tags=["bookkeeping"]
findings.say_if_unpaired(chapter, shifts, reference)

# %% [markdown]
# Without the pairing, a shift of a few years has to stand out among donors whose ages differ by decades.
# With it, the test can find even differences too small to matter, so read the years before the p-values.
#
# ## What real cells show

# %% tags=["bookkeeping"]
findings.answer(chapter, studies, trainers, adjusted, shifts)

# %% [markdown]
# ## The paper's numbers and ours
#
# The paper's text gives directions and no sizes, so we compare signs: 1 for older and −1 for younger.
# We judge a sign only if our own set-up cannot have decided it, which takes two conditions.
#
# - Weak CpGs give other shifts than strong ones. So all CpGs of our clock must follow age with an {term}`R²` above 0.6, the lowest bar that the paper uses.
# - An offset moves every delta age. So for the sign of a delta age, the median of the whole study must lie within four years of zero, which is the paper's typical error.
#
# These two conditions, and the two claims "against the other types", were **added after we had seen the results** on the real cells.
# They are a second look, and count for less than a test fixed in advance.

# %% tags=["bookkeeping"]
findings.claims(chapter, studies, trainers, deltas, shifts)
chapter.finish()

# %% [markdown]
# ## Where this fails
#
# - **The shifts belong to the clock.** Other CpGs give other shifts, even in sign. Ours are chosen from those that the cohort measured, and are not the paper's 27.
# - **Donors are few.** The paper's first cohort has about five samples of each type. When each type comes from different people, a type's shift is mixed up with who gave it.
# - **A cell type is itself a mixture.** T cells that have met an infection differ in methylation from those that have not, and their ratio changes with age.
# - **"The rest" is not neutral.** One strongly shifted type moves the baseline of all the others a little the opposite way.
#
# ## Exercises
#
# **1. An infection.**
# Suppose that the cell type with the youngest predictions gains 15 percentage points of the white cells, at the expense of the type with the oldest.
# Going by the tables above, how much younger does the person seem?

# %% tags=["solution"]
# The fractions change by +0.15 and −0.15, so any offset that the two types share cancels.
for name, table in (shifts | adjusted).items():
    years = table["difference"]
    print(f"{name}: {0.15 * (years.max() - years.min()):.1f} years younger")

# %% [markdown]
# **2. The smallest possible p-value.**
# Five donors all show a shift in the same direction.
# What is the signed-rank p-value, however large the shift?
# How many donors does it take to pass 0.05 after correcting for six cell types?

# %% tags=["solution"]
# With n donors there are 2^n equally likely patterns of signs, and two are this extreme.
for donors in range(5, 10):
    p = wilcoxon(np.arange(1, donors + 1)).pvalue
    print(f"{donors} donors: p = {p:.4f}, or {6 * p:.3f} for six tests")

# %% [markdown]
# **3. Which CpGs are to blame?**
# For each CpG of the first study's clock, find how far apart the mean methylation of the cell types lies.
# Which three would you drop first?

# %% tags=["solution"]
# A CpG that differs much between types answers to the mixture as well as to age.
study = next(iter(studies.values()))
betas = study.cohort.betas.loc[study.sheet.index, study.clock.sites_]
means = 100 * betas.groupby(study.sheet["cell_type"]).mean()
for site, spread in (means.max() - means.min()).nlargest(3).items():
    print(f"{site}: {spread:.0f} percentage points")

# %% [markdown]
# ## References
#
# ```{footbibliography}
# ```
