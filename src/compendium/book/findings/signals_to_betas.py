"""What the chapter from signals to betas says of its array."""

import pandas as pd

from compendium.arrays.scanned import ArraySignals
from compendium.book.chapter import Chapter


def describe(chapter: Chapter, array: ArraySignals) -> None:
    """Name the array in the banner, and say what it is made of."""
    chapter.uses(f"The signals of {array.name}", simulated=array.simulated)
    single = (array.design == "II").mean()
    chapter.say(
        f"This array has {len(array.raw):,} probes, and {single:.0%} of them are of design II."
    )


def failures(chapter: Chapter, betas: pd.Series, failed: pd.Series) -> None:
    """Say how many probes failed, and what their betas would have been."""
    if not failed.any():
        chapter.say("No probe of this array fails.")
        return
    chapter.say(
        f"On this array {failed.mean():.1%} of the probes fail. "
        f"Left in, they would have had a median beta of {betas[failed].median():.2f}."
    )


def answer(chapter: Chapter, array: ArraySignals, raw: pd.Series, clean: pd.Series) -> None:
    """Say how far noob moves the betas and, if the truth is known, whether towards it."""
    text = (
        f"Noob moves the betas of this {'simulated ' if array.simulated else ''}array by "
        f"{(clean - raw).abs().mean():.3f} on average, after finding a background of "
        f"{array.model.loc['green', 'mu']:,.0f} in green and {array.model.loc['red', 'mu']:,.0f} "
        f"in red, and scaling red by {array.model.loc['red', 'dye_factor']:.2f}."
    )
    if array.truth is not None:
        before, after = (
            (betas - array.truth)[clean.notna()].abs().mean() for betas in (raw, clean)
        )
        text += f" Their mean distance from the true values goes from {before:.3f} to {after:.3f}."
    chapter.answer(text)
