# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Which claims hold?
#
# Every number in the results of the two papers {footcite}`wkde2025,pacemaker2024` is listed in a ledger, with a rule for what would count as agreeing with it.
# Each chapter records its own values, and this page gathers them.
# Nothing was tuned to agree: a difference is a finding.
#
# ```{glue} banner
# ```
#
# ```{admonition} What you will learn
# :class: tip
# - The difference between reproducing a result, replicating it, and testing the method on a simulation.
# - Which of the papers' claims this book could check, and how they fared.
# ```

# %% tags=["parameters", "hide-input"]
results = None  # a claims.csv; by default this build's, or _build/claims.csv
chapters = []  # show only these; by default, all

# %%
import pandas as pd

from compendium import InputError
from compendium.book.chapter import Chapter
from compendium.book.ledger import VERDICTS, read_ledger
from compendium.book.stored import stored_ledger
from compendium.cache_keys import provenance
from compendium.figures.ledger import verdict_bars

chapter = Chapter("claims")
this_run, stored = read_ledger(results, chapters), stored_ledger(chapters)

# %% tags=["hide-input"]
kinds = {
    "paper": "the papers' own cohorts or simulation",
    "other": "other real cohorts",
    "simulated": "simulated stand-ins",
}
counts = this_run["data"].value_counts()
sources = [
    f"{counts[kind]} from {text}" for kind, text in kinds.items() if kind in counts
]
chapter.uses(
    f"The chapters' own results: {'; '.join(sources) or 'none has run yet'}"
)
chapter.uses("Stored results from the real studies, where marked")
chapter.glue(n_claims=len(this_run))

# %% [markdown]
# ## How to read a verdict
#
# A number can be checked on three kinds of data.
# On the **paper's** own data, agreement shows that we have rebuilt the analysis: a reproduction.
# On **other** real people, it shows that the finding travels: a replication.
# With other people, though, a difference may come from the cohort as easily as from the paper.
# On a **simulated** {term}`stand-in`, we planted the answer ourselves, so it can only show that the analysis works.
#
# | Verdict | Meaning |
# |---|---|
# | agrees | Within the claim's rule, on real data or the paper's own simulation. |
# | differs | Outside the rule, on the same kinds of data. |
# | not comparable | We have a value, but of an easier or different test, such as a random split where the paper left out whole studies. |
# | stand-in only | We have a value only from simulated data. It never counts as agreement. |
# | not run | The chapter has not run, or its data cannot give this number. |
#
# ## The tally
#
# The ledger has {glue:text}`n_claims` claims.
# The default build reaches only the two cohorts that come with the install, so we also show a {term}`stored result`: the same chapters, run on [public studies](../data.md) that have labels for study, sex and disease.

# %% tags=["hide-input"]
if this_run.empty:
    raise InputError(
        f"There are no claims in {', '.join(chapters)}. Name other chapters."
    )
chapter.figure(
    verdict_bars({"This run": this_run, "Stored: the public studies": stored}),
    "How each chapter's claims fared, in this run and in the stored one.",
    alt="Stacked bars of the five verdicts for each chapter, for this run and for the stored run.",
)
tally = pd.DataFrame(
    {
        name: table["verdict"].value_counts().reindex(VERDICTS, fill_value=0)
        for name, table in {"this run": this_run, "stored": stored}.items()
    }
)
chapter.table(tally, "Claims by verdict.")

# %% [markdown]
# ## Where we differ
#
# A difference can run either way: an error well below the paper's *differs* just as one well above it does.
# Look first at the validation figures, since they say what a clock will do for someone else.
# Each chapter's own page gives the context.

# %% tags=["hide-input"]
both = pd.concat([this_run.assign(run="this run"), stored.assign(run="stored")])
differing = both[both["verdict"] == "differs"].rename(
    columns={"paper_value": "paper", "value": "ours"}
)
for name in this_run["chapter"].unique():
    if len(table := differing[differing["chapter"] == name]):
        shown = table[["claim", "paper", "ours", "rule", "run"]]
        chapter.table(shown, f"Claims that differ in {name}.")
if differing.empty:
    chapter.say("No claim differs, in this run or the stored one.")

# %% [markdown]
# ## The whole ledger
#
# There is one table for each chapter, with the paper's value, this run's and the stored run's.
# A dash means that a run gave no value.

# %% tags=["hide-input"]
side_by_side = this_run.assign(
    stored_value=stored["value"], stored_verdict=stored["verdict"]
)
names = {
    "claim": "claim",
    "paper_value": "paper",
    "value": "this run",
    "verdict": "verdict",
    "stored_value": "stored",
    "stored_verdict": "stored verdict",
}
for name, table in side_by_side.groupby("chapter", sort=False):
    chapter.table(
        table[list(names)].rename(columns=names), f"All claims of {name}."
    )
chapter.finish()

# %% [markdown]
# A build writes this run's rows to `claims.csv`, with each claim's rule, its place in the paper and a note.
# Slips in the papers themselves are on the [errata page](../errata.md).
#
# ## Where this fails
#
# - **The claims are not independent.** One clock yields a dozen numbers, so the tally shows where to look, and is no mark for either paper.
# - **A tolerance is a judgement.** We allow 0.05 in a clock's R² and about a year in its error, and ask of a p-value only that it falls on the same side of the threshold.
# - **Finding nothing is easy to repeat.** Two p-values above 0.05 count as agreeing, but a small cohort finds nothing whatever is true.
#
# ## Exercises
#
# **1. What could be checked?**
# For the stored run, what share of each chapter's claims got a verdict of *agrees* or *differs*?

# %% tags=["solution"]
checked = stored["verdict"].isin(["agrees", "differs"])
share = 100 * checked.groupby(stored["chapter"], sort=False).mean()
chapter.table(
    share.rename("checked (%)"), "Claims that the stored run could judge."
)

# %% [markdown]
# **2. A stricter judge.**
# Among the stored claims that agree, how many are also within 10 % of the paper's value?
# For which kind of claim is that an unfair demand?

# %% tags=["solution"]
# It is unfair to p-values, which move by powers of ten with the size of the cohort.
agreeing = stored[stored["verdict"] == "agrees"]
ours, paper = agreeing["value"], agreeing["paper_value"]
close = (ours - paper).abs() <= 0.1 * paper.abs()
is_p = agreeing["rule"].str.contains("p =")
print(f"p-values: {close[is_p].sum()} of {is_p.sum()}")
print(f"others:   {close[~is_p].sum()} of {(~is_p).sum()}")

# %% [markdown]
# ## What made this book

# %% tags=["hide-input"]
chapter.table(pd.Series(provenance(), name="version"), "The code behind this run.")

# %% [markdown]
# ## References
#
# ```{footbibliography}
# ```
