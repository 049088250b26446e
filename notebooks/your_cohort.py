# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Epigenetic age report
#
# How old do these samples look, judged by their DNA methylation alone?
#
# ```{glue} banner
# ```

# %% [markdown] tags=["lesson"]
# This chapter is a tool.
# Point it at your own files, and it writes one page that you can forward and a table that you can analyse:
#
# ```console
# compendium run your_cohort -p cohort betas.csv -p samples sheet.csv \
#     -p group diagnosis
# ```
#
# Only `cohort` is needed.
# The other parameters, in the first folded cell, choose another {term}`clock` or say [how to read your files](../docs/inputs.md).
#
# Given no files, the chapter makes an example report on real blood: it fits a {term}`joint clock` to some people and reports on others.
# It then compares two groups drawn by the toss of a coin, so that you can see what no effect looks like.
#
# ```{admonition} What you will learn
# :class: tip
# - What to check before you believe an epigenetic age.
# - Why {term}`delta age` misleads, and what to use in its place.
# - How to compare groups that differ in age.
# ```

# %% tags=["parameters", "hide-input"]
cohort = "embedded:blood"  # a file, geo:GSE…, or a list of them
samples = None  # a sheet of ages and more, if you have one
where = {}  # keep only some samples, such as {"tissue": "blood"}
reading = {}  # overrides for the reader, such as {"scale": "percent", "age_unit": "months"}
clock = ""  # a name or a file; by default blood, or for an embedded cohort one fitted here
group = ""  # a column of the sheet whose groups are to be compared
control = ""  # the group to compare with; by default "control", or else the largest
seed = 0  # only for an embedded cohort

# %% tags=["hide-input"]
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from compendium import InputError, JointClock, load_clock
from compendium.arrays.cells import CELL_TYPES, cell_fractions, cell_reference
from compendium.book.chapter import Chapter
from compendium.clocks.load import SHIPPED, clock_name
from compendium.clocks.predict import (
    check_any_age,
    needs_whole_array,
    predict_cohort,
    trained_on,
)
from compendium.cohorts.holdout import hold_out
from compendium.cohorts.spelling import one_spelling
from compendium.errors import check_choice, examples
from compendium.figures import report
from compendium.stats.acceleration import compare_groups, residuals, unusual_samples
from compendium.stats.studies import summarise_studies

chapter = Chapter("your_cohort")
options = {"where": where, **(reading or {})}

if not clock and str(cohort).startswith("embedded:"):
    # The shipped clocks have seen some of these people, so the report needs a clock of its own.
    split = hold_out(
        chapter.read(cohort, samples, **options), n_training=2000, seed=seed
    )
    model, title, seen = (
        chapter.fit(JointClock(), split.training),
        "a joint clock fitted here",
        [],
    )
    rng = np.random.default_rng(seed)
    people = split.validation.subset(rng.permutation(len(split.validation)) < 200)
    coin = rng.choice(["heads", "tails"], len(people))
    how = (
        f"Drew {len(people)} samples for this report, and fitted the clock to {len(split.training):,} others.",
        "Made up the column 'coin' by tossing one for each sample.",
    )
    people = replace(
        people,
        samples=people.samples.assign(coin=coin),
        notes=(*people.notes, *how),
    )
    group = group or "coin"
else:
    clock = clock or "blood"
    model, title = (
        load_clock(clock),
        f"the clock '{clock_name(clock) or Path(clock).name}'",
    )
    sites = {
        *model.sites_,
        *cell_reference("450K").index,
        *cell_reference("EPIC").index,
    }
    whole = needs_whole_array(model)
    people = chapter.read(
        cohort, samples, sites=sorted(sites), whole_array_stats=whole, **options
    )
    seen = trained_on(model, people)
    if clock_name(clock) in SHIPPED and "embedded:blood" in people.studies:
        seen.append("embedded:blood")
if group:
    check_choice("sheet column", group, people.samples.columns)

ages = predict_cohort(model, people)
check_any_age(ages, model, people)
predicted, sheet = ages["predicted_age"], people.samples
aged = predicted.notna() & people.age.notna()

cells, cells_from = (
    sheet.reindex(columns=CELL_TYPES).apply(pd.to_numeric, errors="coerce"),
    "the sheet",
)
if cells.dropna().empty:
    try:
        cells, cells_from = (
            cell_fractions(people.betas),
            "the methylation, with a blood reference",
        )
    except InputError:
        cells_from = ""
# The fractions add up to about one, so the largest says nothing that the others do not.
cell_mix = cells.drop(columns="granulocyte")

if aged.any():
    ages["age_residual"] = residuals(predicted, sheet[["age"]])
    ages["cell_residual"] = residuals(predicted, sheet[["age"]].join(cell_mix))
ages["unusual"] = unusual_samples(ages)
ages = ages.drop(
    columns=ages.filter(like="_residual").columns[
        ages.filter(like="_residual").isna().all()
    ]
)
NAMES = {
    "age": "age",
    "predicted_age": "predicted",
    "age_low": "90 % from",
    "age_high": "to",
    "delta_age": "delta age",
    "age_residual": "residual",
    "sites_used": "CpGs",
}


def count(number, noun="sample"):
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shown(table, *more):
    return table.filter([*NAMES, *more]).round(1).rename(columns=NAMES)


# %% [markdown]
# ## In brief

# %% tags=["hide-input"]
answered = predicted.dropna()
brief = [
    f"With {title}, {len(answered):,} of {count(len(ages))} got an epigenetic age."
]
if len(answered) == 1:
    only = ages.loc[answered.index[0]]
    interval = (
        f" (90 % interval {only['age_low']:.1f} to {only['age_high']:.1f})"
        if "age_low" in ages
        else ""
    )
    brief.append(f"It is {answered.iloc[0]:.1f} years{interval}.")
else:
    brief.append(
        f"These ages run from {answered.min():.1f} to {answered.max():.1f} years, with a median of {answered.median():.1f}."
    )
if aged.any():
    offset = ages["delta_age"].median()
    brief.append(
        f"{'A typical' if len(answered) > 1 else 'The'} sample reads {abs(offset):.1f} years "
        f"{'older' if offset > 0 else 'younger'} than its stated age."
    )
if len(answered) >= 10 or (ages["unusual"] != "").any():
    flagged, gappy = (
        (ages["unusual"] != "").sum(),
        (ages["unusual"] == "many gaps").sum(),
    )
    brief.append(
        f"Samples that deserve a second look: {flagged or 'none'}"
        + (f" ({gappy:,} of them only for missing CpGs)." if gappy else ".")
    )
chapter.say(" ".join(brief))
if seen:
    chapter.say(
        f"Samples here share their study, {examples(seen)}, with those that the clock was trained on. "
        "A clock fits such people better than strangers, so this report does not score it on them."
    )
carried = sheet[[group]] if group and group not in ages else sheet[[]]
carried = (
    carried.join(cells.drop(columns=carried.columns, errors="ignore"))
    if cells_from
    else carried
)
chapter.download(ages.join(carried), "ages.csv")

# %% [markdown]
# ## What was read
#
# Check this against what you know of the samples before reading on.
# Only CpGs that tell age or cell mix are kept, so a file may hold many more than are counted here.

# %% tags=["hide-input"]
stated, sexes = people.age.dropna(), sheet["sex"].value_counts().sort_index()
needed, used = len(model.sites_), ages["sites_used"]
facts = {
    "Samples": f"{len(people):,}, from {examples(people.studies) or people.name}",
    "Stated ages": f"{len(stated):,}, from {stated.min():.3g} to {stated.max():.3g} years"
    if len(stated)
    else "none",
    "Sex": ", ".join(f"{number:,} {sex}" for sex, number in sexes.items())
    or "not given",
    "CpGs that the clock can use": f"{needed:,}",
    "Of those, in the data": f"{people.betas.reindex(columns=model.sites_).notna().any().sum():,}",
    "Measured in a sample": f"{used.median():,.0f} typically, and {used.min():,} at least",
    "Cell fractions": f"from {cells_from}"
    if cells_from
    else "not in the sheet, and too few CpGs to estimate them",
}
chapter.table(
    pd.Series(facts, name="found"),
    "The cohort, and how many of the clock's CpGs it has.",
)
for note in people.notes:
    chapter.say(note)

# %% [markdown]
# ## The ages
#
# Each age comes from that sample's own CpGs, and does not depend on the other samples or on its stated age.

# %% tags=["hide-input"]
groups = one_spelling(sheet[group]) if group else None
intervals = (
    " The line through each point is its 90 % interval."
    if "age_low" in ages
    else ""
)
chapter.figure(
    report.ages_figure(ages),
    (
        "Predicted against stated age; on the grey line they are equal."
        if report.against_age(ages)
        else "Predicted ages, in order."
    )
    + intervals,
    alt="A chart of each sample's predicted age.",
)
rest = (
    f" The other {len(ages) - 10:,} samples are in the CSV."
    if len(ages) > 20
    else ""
)
later = " The next section explains delta age." if aged.any() else ""
if "age_residual" in ages:
    later = " The next section explains delta age and the residual."
chapter.table(
    shown(ages.head(10 if rest else 20)),
    f"Ages in years, and how many CpGs each rests on.{later}{rest}",
)
if "age_low" in ages:
    chapter.say(
        f"The median interval is {(ages['age_high'] - ages['age_low']).median():.1f} years wide. "
        "Among people like those that the clock learnt from, about nine in ten should have a real age inside theirs."
    )
else:
    chapter.say("This clock gives no intervals. The default clock, 'blood', does.")

# %% [markdown]
# ## Older or younger than expected?

# %% tags=["hide-input"]
if aged.any():
    chapter.say(
        "Delta age is predicted minus stated age, and its median is the cohort's offset. "
        "Laboratories and normalisation methods alone shift whole cohorts by a few years, "
        "so an offset is no evidence that these people age differently."
    )
    scores = summarise_studies(
        ages.assign(study=sheet["study"].fillna(people.name))[aged]
    )
    scores["coverage"] = 100 * scores.get("coverage", np.nan)
    scores.loc[scores.index.isin(seen), ["median_error", "r2", "coverage"]] = np.nan
    scores.loc[scores["samples"] < 10, ["r2", "coverage"]] = np.nan
    labels = {
        "samples": "samples",
        "offset": "offset",
        "median_error": "median error",
        "r2": "R²",
        "coverage": "inside interval (%)",
    }
    scores = (
        scores[list(labels)]
        .dropna(axis=1, how="all")
        .round(2)
        .rename(columns=labels)
    )
    chapter.table(
        scores, "Agreement with the stated ages; offset and error in years."
    )
else:
    chapter.say(
        "No sample has both a stated and a predicted age. With ages in the sheet, this section compares the two."
    )

if "age_residual" in ages:
    chapter.say(
        "Delta age carries the offset, and usually drifts with age as well. The residual is what is left "
        "of the predicted age after a straight-line fit on stated age within this cohort, so it has neither. "
        "Use it to rank people against each other."
    )
    chapter.figure(
        report.residuals_figure(ages),
        "Above zero, a sample reads older than expected.",
        alt="Scatter plots of delta age and of the residuals against stated age.",
    )
    if "cell_residual" in ages:
        both = ages[["age_residual", "cell_residual"]].dropna()
        chapter.say(
            "Blood is a mix of cells that each read a different age. Adjusting for that mix as well takes the "
            f"residuals' standard deviation from {both['age_residual'].std():.2f} to {both['cell_residual'].std():.2f} years."
        )
    else:
        chapter.say(
            "The residuals are not adjusted for the mix of blood cells, because "
            + (
                "there are too few samples."
                if cells_from
                else "that mix is not known."
            )
        )
elif aged.any():
    chapter.say(
        f"Residuals adjusted for age need about ten samples with both ages, and here there {'is' if aged.sum() == 1 else 'are'} {aged.sum()}."
    )

# %% [markdown]
# ## Samples to check
#
# When a sample stands out, suspect a swapped label, a failed array or another tissue before remarkable ageing.

# %% tags=["hide-input"]
reasons = (
    ages["unusual"]
    .where(predicted.notna(), "")
    .str.cat(ages["note"], "; ")
    .str.strip("; ")
)
# What is said of many samples is news about the cohort, and is said once.
common = reasons[reasons != ""].value_counts().loc[lambda counts: counts > 10]
for reason, number in common.items():
    chapter.say(
        f"For {number:,} samples ({examples(ages.index[reasons == reason], 3)}): {reason}."
    )
listed = ages.assign(why=reasons)[(reasons != "") & ~reasons.isin(common.index)]
listed = listed.sort_values(
    "unusual", key=lambda reason: reason == "", kind="stable"
)
if len(listed):
    more = (
        f" The other {len(listed) - 15:,} are marked in the CSV."
        if len(listed) > 15
        else ""
    )
    table = shown(listed.head(15), "why").filter(
        ["age", "predicted", "CpGs", "why"]
    )
    chapter.table(
        table,
        f"Samples that stand out, or that carry a note from the clock. None was removed.{more}",
    )
elif common.empty:
    chapter.say(
        "No sample stands out."
        if len(answered) >= 10
        else "No sample was singled out, but there are too few to compare with each other."
    )

# %% [markdown]
# ## Groups

# %% tags=["hide-input"]
if group:
    covariates = sheet[["age"]] if aged.any() else sheet[[]]
    covariates = covariates.join(
        sheet[["study"]]
        if people.varies("study") and group != "study"
        else sheet[[]]
    )
    adjustments = {" and ".join(covariates.columns) or "nothing": covariates}
    if "cell_residual" in ages:
        adjustments["cell mix too"] = covariates.join(cell_mix)
    results = {}
    for name, terms in adjustments.items():
        try:
            results[name] = compare_groups(
                predicted, groups, terms, None if control == "" else control
            )
        except InputError as error:
            if control != "" and not results:
                raise
            chapter.say(f"No comparison adjusted for {name}. {error}")
            break
if group and results:
    first, result = next(iter(results.items()))
    base, tested = result.index[0], result.dropna()
    for name, row in tested.iterrows():
        chapter.say(
            f"Adjusted for {first}, '{name}' reads {abs(row['difference']):.1f} years {'older' if row['difference'] > 0 else 'younger'} "
            f"than '{base}' (95 % limits {row['low']:+.1f} to {row['high']:+.1f}). "
            + (
                "Chance alone would rarely give that."
                if row["p_holm"] < 0.05
                else "Chance alone could give that."
            )
        )
    if not aged.any():
        chapter.say(
            "Without stated ages, a difference may only mean that one group is older."
        )
    column = next(
        name
        for name in ["age_residual", "delta_age", "predicted_age"]
        if name in ages and ages[name].notna().any()
    )
    chapter.figure(
        report.groups_figure(ages[column], groups),
        "Each group's samples, with their median and quartiles.",
        alt="A box plot for each group, with a point for each sample.",
    )
    table = pd.concat(results, names=["adjusted for", "group"]).round(
        {"difference": 2, "low": 2, "high": 2}
    )
    table = table.rename(
        columns={"low": "95 % from", "high": "to", "p_holm": "p (Holm)"}
    )
    chapter.table(
        table.drop(columns=[] if len(tested) > 1 else "p (Holm)"),
        f"Years of predicted age above '{base}', by least squares. Each sample is taken to be a different, unrelated person."
        + (
            " Holm's p allows for testing several groups."
            if len(tested) > 1
            else ""
        ),
    )
elif not group:
    chapter.say(
        "No comparison was asked for. To get one, name a column of the sheet with -p group COLUMN."
    )
chapter.finish()

# %% [markdown]
# ## Limits
#
# - **An epigenetic age is not a diagnosis.** One person's delta age is mostly noise, and two arrays from the same tube can differ by years.
# - **A clock knows only what it was trained on.** Another tissue, species or assay can give confident and wrong ages.
# - **Batches can pass for biology.** If groups were run on different plates or days, no adjustment here can tell the two apart.
#
# The CSV has a row for each sample.
# `age_residual` is adjusted for age and `cell_residual` for cell mix too; both are relative to this cohort, and change if its samples do.
# A sample is marked `unusual` if it has no age, has a tenth fewer CpGs than is typical, or stands far from the rest in its residual or in how much its CpGs disagree.
# *Far* is over four standard deviations from the median, with the spread estimated so that the outliers do not inflate it.

# %% [markdown] tags=["lesson"]
# ## Exercises
#
# The group comparison fits predicted age $\hat a$ to stated age $a$ and group $g$ together, as $\hat a = b_0 + b_1 a + d\,g$.
# With $g$ equal to one for a case and zero for a control, $d$ is the difference between the groups at equal age.
# The first two exercises use simulated people to show why the two easier ways go wrong.
#
# **1. An effect from nothing.**
# Simulate a clock that pulls everyone towards middle age, $\hat a = 10 + 0.8a$ plus noise, and cases who are 20 years older than their controls but otherwise the same.
# Compare the groups' delta ages.

# %% tags=["solution", "lesson"]
# The cases seem about four years younger: a fifth of the 20 between the groups.
rng = np.random.default_rng(seed)
case = np.repeat([0, 1], 500)
age = rng.normal(45 + 20 * case, 8)
delta = 10 + 0.8 * age + rng.normal(0, 3, 1000) - age
difference = delta[case == 1].mean() - delta[case == 0].mean()
print(f"simulated difference in delta age: {difference:+.1f} years")

# %% [markdown] tags=["lesson"]
# **2. An effect that goes missing.**
# Now make the cases truly read three years older.
# Compare the groups' residuals, and then fit age and group together.

# %% tags=["solution", "lesson"]
# The fit on age alone takes most of the effect for ageing, and removes it.
rng = np.random.default_rng(seed)
case = pd.Series(np.repeat(["control", "case"], 5000))
age = pd.DataFrame({"age": rng.normal(45 + 20 * (case == "case"), 8)})
reads = 10 + 0.8 * age["age"] + 3 * (case == "case") + rng.normal(0, 3, len(case))
means = residuals(reads, age).groupby(case).mean()
together = compare_groups(reads, case, age)["difference"]["case"]
print(f"simulated, from residuals: {means['case'] - means['control']:+.1f} years")
print(f"simulated, from one fit:   {together:+.1f} years")

# %% [markdown] tags=["lesson"]
# **3. Would a swap be caught?**
# Exchange the stated ages of the youngest and the oldest sample in the report, and look for unusual samples again.

# %% tags=["solution", "lesson"]
# A swap between two people of much the same age would pass unseen.
if "age_residual" in ages:
    pair = [people.age[aged].idxmin(), people.age[aged].idxmax()]
    swapped = sheet[["age"]].copy()
    swapped.loc[pair] = swapped.loc[pair[::-1]].to_numpy()
    flags = unusual_samples(ages.assign(age_residual=residuals(predicted, swapped)))
    for sample in pair:
        print(f"{sample}: {flags[sample] or 'not caught'}")
