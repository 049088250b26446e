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

# %% tags=["parameters", "hide-input"]
results = None  # a claims.csv; by default this build's, or _build/claims.csv
chapters = []  # show only these; by default, all

# %% tags=["hide-input"]
from compendium.book import best_evidence, read_ledger, stored_ledger
from compendium.book.chapter import Chapter
from compendium.figures import claims as draw

chapter = Chapter("claims")
this_run = read_ledger(results, chapters)
claims = best_evidence(this_run, stored_ledger(chapters))

# %% [markdown]
# ## The density clock's paper

# %% tags=["bookkeeping"]
from compendium.book.findings import claims as findings

findings.show_main_claims(claims, "wkde")

# %% [markdown]
# ## The pacemaker's paper

# %% tags=["bookkeeping"]
findings.show_main_claims(claims, "pacemaker")

# %% [markdown]
# ## How to read a verdict
#
# ```{admonition} What you will learn
# :class: tip
# - The difference between reproducing a result, replicating it, and testing the method on a simulation.
# - Why a count of verdicts is no mark for a paper.
# ```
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
# | not comparable | We have a value, but our cohort or set-up explains any difference, as with a random split where the paper left out whole studies. A count of samples is always of this kind. |
# | stand-in only | We have a value only from simulated data. It never counts as agreement. |
# | not run | The chapter has not run, or its data cannot give this number. |
#
# ## Every number
#
# Each claim is shown once, with its best evidence.
# That is this run's value, unless a {term}`stored result` from the [public studies](../data.md) allows a firmer verdict.

# %% tags=["hide-input"]
chapter.figure(
    draw.verdict_bars(claims),
    "How the numbers that each chapter checks have fared, on the best evidence for each.",
    alt="One stacked bar for each chapter, divided into the five verdicts.",
    data="the ledger; stand-ins are counted apart",
)

# %% [markdown]
# Open a chapter below to see its numbers.
# A difference can run either way: an error well below the paper's *differs* just as one well above it does.

# %% tags=["bookkeeping"]
findings.show_every_claim(claims)

# %% [markdown]
# A build writes this run's rows to `claims.csv`, with each claim's rule, its place in the paper and a note.
# Slips in the papers themselves are on the [errata page](../errata.md).
#
# ## Where this fails
#
# - **The claims are not independent.** One clock yields a dozen numbers, so the tally shows where to look, and is no mark for either paper.
# - **A tolerance is a judgement.** We allow 0.05 in a clock's R² and about a year in its error, and ask of a p-value only that it falls on the same side of the threshold.
# - **So is *not comparable*.** We gave some claims that verdict after seeing our numbers, such as the error of the density clock without weights, and the large elastic net's response to the mix of cells. Both go against their paper here. Each value is still shown with our reason, so that you can judge for yourself.
# - **Finding nothing is easy to repeat.** Two p-values above 0.05 count as agreeing, but a small cohort finds nothing whatever is true.
#
# ## Exercises
#
# **1. What could be checked?**
# What share of each chapter's claims got a verdict of *agrees* or *differs*?

# %% tags=["solution"]
checked = claims["verdict"].isin(["agrees", "differs"])
share = 100 * checked.groupby(claims["chapter"], sort=False).mean()
chapter.table(share.rename("checked (%)"), "Claims that could be judged.")

# %% [markdown]
# **2. A stricter judge.**
# Among the claims that agree, how many are also within 10 % of the paper's value?
# For which kind of claim is that an unfair demand?

# %% tags=["solution"]
# It is unfair to p-values, which move by powers of ten with the size of the cohort.
agreeing = claims[claims["verdict"] == "agrees"]
ours, paper = agreeing["value"], agreeing["paper_value"]
close = (ours - paper).abs() <= 0.1 * paper.abs()
is_p = agreeing["rule"].str.contains("p =")
print(f"p-values: {close[is_p].sum()} of {is_p.sum()}")
print(f"others:   {close[~is_p].sum()} of {(~is_p).sum()}")

# %% [markdown]
# ## What made this book

# %% tags=["bookkeeping"]
findings.conclude(chapter, claims)
chapter.finish()

# %% [markdown]
# ## References
#
# ```{footbibliography}
# ```
