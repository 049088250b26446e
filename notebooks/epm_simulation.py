# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What a good clock hides
#
# Suppose that something, a habit or a pollutant, makes people age a little faster.
# Would a {term}`clock` notice?
# A clock is trained to return the calendar age, so whatever else moves methylation is an error that training tries to remove.
# The pacemaker paper {footcite}`pacemaker2024` argues that a model of methylation itself, the {term}`pacemaker`, keeps what the clock discards.
# It plants two such influences, or {term}`moderators <moderator>`, in simulated people.
# The pacemaker detects effects that are too small for an {term}`elastic net`, the kind of regression behind most clocks.
# This chapter rebuilds that experiment, the paper's Figure 1, and then asks why it comes out as it does.
#
# ```{glue} banner
# ```
#
# ```{admonition} What you will learn
# :class: tip
# - How to fit a pacemaker in six lines, and why its state is not an age.
# - How to test for a moderator, and how to invent one by mistake.
# - How to measure a test's power and its false-positive rate by simulation.
# - How to judge a published simulation that set no seed.
# ```

# %% tags=["parameters", "hide-input"]
people = 500  # in each data set; half of them train the models
repeats = 50  # data sets for each setting
# The sizes of the effect on carriers; 1 is none.
carrier_q = [0.995, 0.99625, 0.9975, 0.99875, 1.0]
# The standard deviations of health. The finer ones meet only the first carrier_q.
health_sd = [0.0, 0.0025, 0.005, 0.0075, 0.01]
finer_health_sd = [0.00025, 0.0005, 0.001, 0.0015, 0.002]
draws = 19  # fresh draws of the CpGs, to judge the paper's numbers; 0 skips them
level = 0.05  # a p-value below this is a detection
seed = 0

# %%
from dataclasses import replace

import numpy as np
import pandas as pd
from statsmodels.api import OLS

from compendium import Pacemaker
from compendium.book.chapter import Chapter
from compendium.cohorts.traits import draw_sites, simulate
from compendium.figures import epm_simulation as draw
from compendium.stats import fit_both, make_grid
from compendium.stats.power import run_grid

chapter = Chapter("epm_simulation")

# %% [markdown]
# ## People whose ageing we know
#
# In real people we never know the right answer, so the paper makes people up.
# Each has 61 hidden *traits*, which stand for the processes of ageing.
# In person $j$, whose age $a_j$ is between 0 and 100, trait $k$ is proportional to
#
# $$
# a_j^{\gamma_k}\, q_{kj}.
# $$
#
# The exponent $\gamma_k$ gives the trait its shape: near 1 it is a straight line, and near ½ it rises fast in childhood and then slows.
# The factor $q_{kj}$ is close to 1, and says how far this person is ahead or behind in this trait.
# Both moderators act through $q$:
#
# - **Being a carrier** is a yes or no, like sex. Half of the people are carriers, and their $q$ is slightly below 1 in a single trait, the *binary* one.
# - **Health** is an amount, like body mass. It averages zero and is added to $q$ in twenty traits at once, so the more it varies between people, the larger its effect.
#
# The table gives the settings that the authors' notebook ran, which are not quite those of their text.
# SD is the standard deviation: of $\gamma$ between traits, and of $q$ between people.
# The experiment is a *grid*: a table with a row for each data set, which holds the sizes of its two effects.

# %%
grid = make_grid(carrier_q, health_sd, finer_health_sd, repeats)

# %% tags=["bookkeeping"]
from compendium.book.findings import epm_simulation as findings

findings.describe(chapter, grid, people)
chapter.glue(repeats=repeats, draws=draws, level=f"{level:g}")

# %% [markdown]
# Each {term}`CpG` follows one trait: it moves from its own starting value by at least 0.4 over a lifetime, up or down, with some noise.
# Fifty more CpGs follow the sum of five traits, one from each family.
# We draw the CpGs once, and then one *data set* of people, with both moderators at work.

# %%
sites = draw_sites(seed)
effects = {"carrier_q": carrier_q[0], "health_sd": max(health_sd)}
example = simulate(sites, people, **effects, seed=seed + 1)
betas = pd.DataFrame(example.betas, dtype=float).add_prefix("site")
age = example.age

# %% tags=["hide-input"]
chapter.figure(
    draw.traits(sites, example),
    "Three simulated traits against age, and below each, three of the CpGs that follow it. Each dot is one person. Compare the paper's Fig. S3.",
    alt="Six scatter plots against age. Two traits rise along curves and one along a line, and their CpGs rise or fall in the same shapes.",
    data="the paper's simulation",
    simulated=True,
)

# %% [markdown]
# The first panel holds both carriers and others.
# At the paper's largest effect, $q = 0.995$, the two curves are half a percent apart, which is less than the width of a dot.
# That small gap is what the models must find.
#
# ## The pacemaker
#
# The pacemaker {footcite}`farrell2020` gives each person one hidden number, the {term}`state` $s_j$, and says that their {term}`beta value` $m_{ij}$ at every CpG $i$ is a straight line in it:
#
# $$
# m_{ij} = m_i^0 + r_i\, s_j + \text{noise}.
# $$
#
# If we knew the states, each intercept $m_i^0$ and rate $r_i$ would be a simple regression.
# If we knew the lines, each state would be one too:
#
# $$
# s_j = \frac{\sum_i r_i\,(m_{ij} - m_i^0)}{\sum_i r_i^2}.
# $$
#
# So we start with the ages as states, and take the two steps in turn.
# Subtracting each CpG's mean first takes care of the intercepts.

# %%
centred = (betas - betas.mean()).to_numpy()
states = age
for _ in range(20):
    ahead = states - states.mean()
    rates = ahead @ centred / (ahead @ ahead)  # the lines, given the states
    states = states.mean() + centred @ rates / (rates @ rates)  # and the reverse

# %% [markdown]
# Age appears only in the starting guess.
# After that the states go wherever methylation takes them.
# They end at its *first principal component*: the one number per person that accounts for the most variation in the whole table.
# Let us check that, and also that the package's `Pacemaker`, which copes with {term}`gaps <gap>` too, agrees with our loop.

# %%
pacemaker = Pacemaker(None).fit(betas, age)
np.testing.assert_allclose(pacemaker.predict(betas), states, atol=0.05)

component = np.linalg.svd(centred, full_matrices=False).U[:, 0]
agreement = abs(np.corrcoef(states, component)[0, 1])
print(f"Correlation with the first component: {agreement:.6f}")

# %% [markdown]
# The authors' software differs from their equations in one step: it subtracts the mean rate from every rate, so that the rates sum to zero.
# That is `Pacemaker(zero_sum=True)`, and we use it from here on, because the aim is to reproduce them.
# Exercise 1 shows when it matters.
#
# The pacemaker's rival, the elastic net {footcite}`zou2005`, is a linear regression of age on all the CpGs, with a penalty on large weights that sets many of them to zero.
# We train both models on half of the people.
# Each then gives everyone a *score*: a state from the pacemaker, and a predicted age from the net.
# `fit_both` returns those scores, and the weight that each model gives to each CpG.

# %%
scores, weights = fit_both(example)
state, predicted_age = scores.T

# %% tags=["hide-input"]
chapter.figure(
    draw.test_half(age, scores),
    "The two models on the half of one data set that they were not trained on. The dashed line is equality with age.",
    alt="Two scatter plots against age. The pacemaker's states bend sharply in childhood, and the elastic net's predictions bend gently.",
    data="the paper's simulation",
    simulated=True,
)

# %% [markdown]
# The states bend, because more than half of the CpGs do.
# A state is therefore not an age, and state minus age is not a {term}`delta age`: it would make every infant look young and everyone in middle life look old.
# The net bends less, because it was trained to follow the dashed line.
#
# ## Testing a moderator
#
# To ask whether carriers are behind others *of the same age*, the paper fits a regression, in which $\sqrt{a}$ absorbs the bend:
#
# $$
# \begin{aligned}
# s_j = b_0 &+ b_1 a_j + b_2 \sqrt{a_j} \\
# &+ b_3\, \text{carrier}_j + b_4\, \text{health}_j + \text{noise}.
# \end{aligned}
# $$
#
# Here $b_3$ is the shift in a carrier's state, and $b_4$ the shift per unit of health.
# A moderator is *detected* when the p-value of its $b$ is below {glue:text}`level`.
#
# Is $\sqrt{a}$ really needed?
# Fit the regression (`OLS`, for ordinary least squares) without it and with it, and slip in a factor that does nothing at all to methylation: being between 30 and 70 years old.

# %%
terms = pd.DataFrame({"intercept": 1.0, "age": age})
terms["middle-aged"] = ((age > 30) & (age < 70)).astype(float)
terms["carrier"] = example.carrier.astype(float)

straight = OLS(state, terms).fit().params
bent = OLS(state, terms.assign(root=np.sqrt(age))).fit().params

shifts = pd.DataFrame([straight, bent], ["age only", "age and √age"])
chapter.table(
    shifts[["middle-aged", "carrier"]].round(2).add(0).rename_axis("adjusted for"),
    "The estimated shift in state for a factor that has no effect, and for the planted one, in one simulated data set.",
)

# %% [markdown]
# Without $\sqrt{a}$, the bend itself is credited to middle age.
# Any factor that is more common at some ages can be mistaken for a moderator in this way.
# The cure works here because the simulated curves are close to a square root.
# Real ones need not be, so the package's own tests use [a more flexible curve](../docs/statistics.md).
# The simulated carriers and health are drawn independently of age, so they are safe from this.
#
# ## The whole experiment
#
# One data set is an anecdote.
# The paper pairs each size of one effect with each size of the other, and we repeat each pair {glue:text}`repeats` times, which makes the {glue:text}`n_data_sets` data sets of the grid.
# In each, we train both models on one half, and then test the moderators in two ways.
# One uses only the *test half*, as the paper's text says.
# The other uses *all people*, the training half included, as the authors' notebook does.
# `run_grid` does all this, and returns the p-values.

# %%
results = run_grid(grid, sites, people, seed)

# %% tags=["hide-input"]
chapter.figure(
    draw.p_values(results, level),
    "Each moderator's p-value from all people: a small dot for each data set, and a black one for their mean. Effects grow from left to right, and a dot below the dashed line is a detection. Compare the paper's Fig. 1.",
    alt="Four panels of p-values against the size of the effect, for the binary trait and for health, by pacemaker and by elastic net.",
    data="the paper's simulation",
    simulated=True,
)

# %% [markdown]
# Where there is no effect, p-values should fill the range from 0 to 1 evenly.
# As an effect grows they sink, and the model whose dots sink first is the more sensitive.
#
# The paper calls a model significant when its *mean* p-value is below 0.05.
# But a researcher runs one study and not the mean of fifty, and wants to know its chance of finding the effect.
# That chance is the *power*: the share of dots below the line.

# %% tags=["hide-input"]
chapter.figure(
    draw.power(results, level),
    "Power against the size of the effect, with 95 % intervals shaded. On the left all people are tested, as in the authors' code, and on the right only the test half, as in their text.",
    alt="Four panels of power curves for the pacemaker and the elastic net, which rise from left to right as the effect grows.",
    data="the paper's simulation",
    simulated=True,
)

# %% tags=["bookkeeping"]
findings.power(chapter, results, level)

# %% [markdown]
# Power alone proves nothing, since a test that always says yes has plenty.
# So we count the *false positives*: the detections at $q = 1$, where there is nothing to detect.
# A sound test gives a share near {glue:text}`level`.

# %% tags=["bookkeeping"]
findings.false_positives(chapter, results, level)

# %% [markdown]
# Testing the training half is less of a sin than it looks, because neither model was told who is a carrier.
# Its main effect is to double the number of people in the regression.
#
# ## Why do the models differ?
#
# Both scores are weighted sums of the same CpGs, so the difference must lie in the weights.
# A CpG's weight times its change over a lifetime is what it adds to the score between birth and old age.
# We total that by family.

# %%
added = weights * sites.rate[:, None]  # a row for each CpG, a column for each model

# %% tags=["bookkeeping"]
findings.shares_of_score(chapter, sites, added)

# %% [markdown]
# The pacemaker weights a CpG by how much it moves, so each family counts roughly in proportion to its CpGs.
# The elastic net wants a straight line in age, and so favours the linear traits and the mixed CpGs, which are nearly linear too.
# The binary trait is curved.
# Could the net be less sensitive to it just because of its *shape*?
#
# The paper does not ask, but a simulation lets us.
# We change one number, the binary trait's exponent $\gamma$, and measure the power of both models again.

# %%
one_setting = make_grid([carrier_q[0]], [0], [], repeats=2 * repeats)
by_shape = {}
for gamma in [0.5, 0.625, 0.75, 0.875, 1.0]:
    exponents = [gamma, *sites.power[1:]]  # the binary trait comes first
    reshaped = replace(sites, power=np.array(exponents))
    by_shape[gamma] = run_grid(one_setting, reshaped, people, seed)

# %% tags=["hide-input"]
chapter.explore(
    draw.shapes(by_shape, level),
    "The share of data sets in which each model detects carriers, as their trait goes from a square root of age (γ = 0.5) to a straight line (γ = 1). The threshold grows stricter to the right, and the higher curve is the more sensitive model.",
    alt="Two falling curves, one for each model, at several shapes of the trait. They move as the trait straightens.",
    data="the paper's simulation, with one trait reshaped",
    simulated=True,
)

# %% tags=["bookkeeping"]
findings.shapes(chapter, results, by_shape, level)

# %% [markdown]
# ## The paper's numbers and ours
#
# The paper reports the mean and standard deviation of the p-values at two settings.
# We cannot expect the same digits: the authors drew their CpGs once, with no seed, and another draw is easier or harder.
# The fair question is whether their numbers could be one more of our draws.
# So we draw the CpGs afresh {glue:text}`draws` times, and rerun the paper's two settings on each.
# We say that a number *agrees* if it lies within the range of ours.
# One more draw falls outside the range of $n$ others with probability $2/(n+1)$, so an occasional "differs" is expected even of a perfect copy.


# %% tags=["bookkeeping"]
fresh = findings.fresh_draws(draws, people, repeats, seed)
findings.among_fresh_draws(chapter, results, fresh)

# %% [markdown]
# Where the table has a mean or an SD of p-values, ours is the median of the fresh draws, and a note gives their range.

# %% tags=["bookkeeping"]
findings.claims(chapter, sites, results, fresh, people, repeats)
chapter.finish()

# %% [markdown]
# ## Where this fails
#
# - **The simulation is built in the pacemaker's image.** Every CpG follows age strongly, and nothing else moves them together. On a real array, the first principal component is usually cell composition or a {term}`batch effect`. The [next chapter](epm_universal.ipynb) is largely about choosing CpGs for that reason.
# - **The rival is not a real clock.** The strength of its penalty is fixed, where a clock's would be tuned on held-out people. That is why its predictions above bend too, and fall short of the oldest ages.
# - **Sensitivity cuts both ways.** A score that keeps every influence on methylation also keeps those that have nothing to do with ageing.
# - **A mean p-value is not a test.** One data set with $p = 0.9$ outweighs dozens at $p = 0.001$. Read the power curves instead.
#
# ## Exercises
#
# **1. Break the zero-sum form.**
# Fit both forms of the pacemaker to all the CpGs, to those that rise with age, and to those that rise by much the same amount (`sites.rate` from 0.4 to 0.5).
# How well do the states follow age?
# A fitted pacemaker's `trend.r2` is the {term}`R²` of its states with √age.

# %% tags=["solution"]
# With rates of both signs the mean is near zero, so subtracting it changes little.
# When all rise, it removes the signal that they share and leaves only their
# differences. The more alike the rates, the less is left.
for name, panel in {
    "all CpGs": betas,
    "rising CpGs": betas.loc[:, sites.rate > 0],
    "rising alike": betas.loc[:, (sites.rate >= 0.4) & (sites.rate <= 0.5)],
}.items():
    plain_r2, zero_sum_r2 = (
        Pacemaker(None, zero_sum=form).fit(panel, age).trend.r2
        for form in [False, True]
    )
    print(f"{name:>12}: least squares {plain_r2:.3f}, zero-sum {zero_sum_r2:.3f}")

# %% [markdown]
# **2. Do without a model.**
# Run the paper's regression on each column of `betas` alone, and keep the p-value for carriers.
# Multiply the smallest p-value by the number of CpGs, to pay for having tried them all (a Bonferroni correction).
# Does that CpG still beat the two models?
# What is special about it?

# %% tags=["solution"]
# Some simulated CpGs have almost no noise. The pacemaker weights by rate alone, so it
# dilutes them with noisy ones. No real CpG is that clean.
design = terms.drop(columns="middle-aged")
design = design.assign(root=np.sqrt(age), health=example.health)


def p_of_carriers(score):
    return OLS(score, design.loc[:, design.any()]).fit().pvalues["carrier"]


single = betas.apply(p_of_carriers).to_numpy()
best = single.argmin()
corrected = min(1, single[best] * len(single))
print("best CpG:", f"p = {corrected:.0e}" if corrected > 1e-9 else "p < 1e-09")
print(
    f"its noise is {sites.noise[best] / np.median(sites.noise):.2g} times the median"
)
print(f"pacemaker: p = {p_of_carriers(state):.0e}")
print(f"elastic net: p = {p_of_carriers(predicted_age):.0e}")

# %% [markdown]
# **3. Plan a study.**
# You will test only people that the model was not trained on.
# Roughly how many must you test for the pacemaker to detect the grid's first effect, `carrier_q[0]`, four times in five?
# Estimate it from `results`, and check by simulation.

# %% tags=["solution"]
from scipy.stats import norm

# A p-value says how many standard errors, z, an estimate lies from zero.
# Power of 80 % at p < 0.05 needs a mean z of 1.96 + 0.84, and z grows as the
# square root of the number tested.
held_out = "analysis == 'test half' and model == 'pacemaker'"
pilot = results[results["carrier_q"] == carrier_q[0]].query(held_out)["binary"]
z = norm.isf(pilot.clip(lower=1e-300) / 2).mean()
needed = max(20, int(round(people / 2 * (2.8 / z) ** 2, -1)))
print(f"{people // 2} people give a mean z of {z:.1f}, so test about {needed}.")

tested = min(needed, 1000)  # more would be slow to simulate
check = run_grid(one_setting, sites, 2 * tested, seed).query(held_out)["binary"]
print(f"With {tested}, {(check < 0.05).sum()} of {len(check)} data sets detect it.")

# %% [markdown]
# ## References
#
# ```{footbibliography}
# ```
