# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # From signals to betas
#
# Every other chapter starts from {term}`beta values <beta value>`, but no instrument measures one.
# A scanner measures how brightly each {term}`probe` of an array glows in green and in red, and writes the two colours to two IDAT files.
# Some of that light is background, and one dye shines more than the other.
# How much does this distort a beta, and how is it undone?
# The pacemaker paper {footcite}`pacemaker2024` uses a correction called *noob* {footcite}`triche2013,fortin2017`, which needs nothing but the array itself.
# This chapter takes one array through it.
#
# ```{glue} banner
# ```
#
# ```{admonition} What you will learn
# :class: tip
# - Why background pulls every beta towards one half.
# - How an array measures its own background, and how noob removes it.
# - How to tell a probe that measured something from one that did not.
# ```

# %% tags=["parameters", "hide-input"]
cohort = "simulated:array"  # or your own folder or archive of IDAT files
sample = None  # the array to look at; by default, the first
manifest = None  # Illumina's CSV manifest; by default it comes from GEO
detection_p = 0.01  # a probe with a larger P has failed
seed = 0  # for the simulated array

# %%
import numpy as np
from scipy.stats import norm

from compendium.arrays import read_signals
from compendium.book.chapter import Chapter
from compendium.figures import signals_to_betas as draw

chapter = Chapter("signals_to_betas")

# %% [markdown]
# ## Two signals make a beta
#
# Each probe gives a methylated signal $M$ and an unmethylated signal $U$, and its beta is the methylated share:
#
# $$
# \beta = \frac{M}{M + U} .
# $$
#
# Probes come in two designs.
# *Design II* uses one kind of bead, which glows green where the {term}`CpG` is methylated and red where it is not.
# *Design I* uses two kinds, one for each state, and both glow in the same colour.
#
# No real IDAT file comes with the book, so by default the array is simulated, and we know its true methylation.
# Set `cohort` to a folder of your own files to see one of those instead.

# %%
array = read_signals(cohort, sample, manifest=manifest, seed=seed)
raw_betas = array.raw["methylated"] / array.raw.sum(axis=1)

# %% tags=["bookkeeping"]
from compendium.book.findings import signals_to_betas as findings

findings.describe(chapter, array)

# %% [markdown]
# A CpG with no methylation at all should have $M = 0$.
# But every bead glows a little, so with a signal of 9,000 and a background of 600 in each reading, its beta is $600 / 10{,}200 = 0.06$.
# A fully methylated CpG falls short of 1 by as much.
# Background differs from array to array, so this squeeze would pass for a difference between people.
#
# ## The array measures its own background
#
# The scanner reads every bead in both colours.
# A design I bead that belongs to red has no business glowing green, so its green reading is pure background.
# Such readings are called *out of band*, and an array has many thousands of them.

# %% tags=["hide-input"]
chapter.figure(
    draw.background(array),
    "The raw signals of one array in each colour, on a logarithmic scale. Out-of-band readings hold only background. The probes' own readings overlap them where a CpG has none of the state that a bead looks for.",
    alt="Two panels, for green and red, each with a low hump of background and a wider spread of probe signals that starts within it.",
    data=array.name,
)

# %% [markdown]
# ## Taking the background out
#
# Subtracting the mean background would leave many signals below zero.
# Noob instead treats a reading $x$ as the sum of a normal background, with mean $\mu$ and standard deviation $\sigma$, and a true signal that is exponential with mean $\alpha$.
# The out-of-band readings give $\mu$ and $\sigma$, and the probes' own readings give $\alpha$.
# Each reading is then replaced by the true signal that we should expect, given what we saw:
#
# $$
# z + \sigma \, \frac{\varphi(z / \sigma)}{\Phi(z / \sigma)} + 15, \qquad z = x - \mu - \frac{\sigma^2}{\alpha} .
# $$
#
# Here $\varphi$ and $\Phi$ are the normal density and its integral, and the 15 keeps the dimmest probes from giving wild ratios.
# We try it on four green readings, from half the background to ten times it.

# %%
mu, sigma, alpha = array.model.loc["green", ["mu", "sigma", "alpha"]]
readings = mu * np.array([0.5, 1, 2, 10])

z = readings - mu - sigma**2 / alpha
expected = z + sigma * norm.pdf(z / sigma) / norm.cdf(z / sigma) + 15
for before, after in zip(readings, expected, strict=True):
    print(f"{before:6,.0f} becomes {after:6,.0f}")

# %% [markdown]
# A bright reading simply loses the background, and a dim one shrinks towards zero without crossing it.
#
# One step is left.
# Design II compares green with red, so a weaker dye would tilt its betas.
# The array has control probes that should be equally bright in both colours, and noob scales every red signal by the factor that makes them so.
# `array.corrected` holds the signals after both steps.

# %%
betas = array.corrected["methylated"] / array.corrected.sum(axis=1)

# %% tags=["hide-input"]
chapter.figure(
    draw.before_and_after(array, raw_betas, betas),
    "The betas of one array, before and after noob, for each design of probe. Most CpGs are nearly unmethylated or nearly fully methylated, so peaks that move outward show background being removed.",
    alt="Histograms of betas with peaks near 0 and 1, which lie further out after the correction.",
    data=array.name,
)

# %% [markdown]
# ## Probes that measured nothing
#
# A probe whose DNA is absent, such as a Y probe in a woman, still gets a beta: background over background, which is near one half and looks like a measurement.
# The array's *negative controls* match no human DNA, and show how bright background alone can be.
# A probe's *detection P* is the chance that background would give a total signal as large as its own.
# Where that chance is too high, the value becomes a {term}`gap`.

# %%
failed = array.detection_p > detection_p
clean = betas.mask(failed)

# %% tags=["bookkeeping"]
findings.failures(chapter, betas, failed)

# %% [markdown]
# `clean` is what `read_cohort` gives for each array of a folder, so every command and chapter takes such a folder as its cohort.
# [The manual](../docs/idat.md) shows how, and lists the checks that each array gets on the way.

# %% tags=["bookkeeping"]
findings.answer(chapter, array, raw_betas, clean)
chapter.finish()

# %% [markdown]
# ## Where this fails
#
# - **Noob does not make the two designs alike.** On real arrays, design II keeps a narrower range than design I. The [pacemaker chapter](epm_universal.ipynb) normalises each design apart for that reason.
# - **It does not remove {term}`batch effects <batch effect>`.** Incomplete bisulfite conversion, for one, changes the DNA itself, and no background model can see that.
# - **A clock remembers its pipeline.** One that was trained on betas without noob can be off by a constant on betas with it. Compare samples that were processed alike.
# - **The simulated array is kinder than a real one.** Its probes bind nothing but their targets, and its background is the same all over the slide.
#
# ## Exercises
#
# **1. Why not just subtract?**
# Take the mean green background off the methylated signals that are read in green. What share of them falls below zero?

# %% tags=["solution"]
subtracted = array.raw.loc[array.design != "Red", "methylated"] - mu
print(f"{(subtracted < 0).mean():.1%} of the signals would be negative")

# %% [markdown]
# **2. The other beta.**
# Illumina's software adds 100 to the denominator, $M / (M + U + 100)$. How far does that move the betas, and which of them most?

# %% tags=["solution"]
with_offset = array.corrected["methylated"] / (array.corrected.sum(axis=1) + 100)
shift = (with_offset - betas)[~failed]
print(f"Betas below one half move by {shift[betas[~failed] < 0.5].mean():.4f}")
print(f"and the others by {shift[betas[~failed] >= 0.5].mean():.4f}")

# %% [markdown]
# ## References
#
# ```{footbibliography}
# ```
