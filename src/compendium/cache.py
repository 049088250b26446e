"""Results that are slow to make, kept in the user's cache."""

from collections.abc import Callable
from typing import TypeVar

import joblib

from compendium.cache_keys import code_version
from compendium.files import cache_folder

LIMIT = "1G"
Result = TypeVar("Result")


def remembered(purpose: str, inputs: object, compute: Callable[[], Result]) -> Result:
    """Call `compute`, unless this code has done so for these inputs before.

    Each purpose has a folder, from which the results unused for longest go once it passes `LIMIT`.
    """
    memory = joblib.Memory(cache_folder(purpose), verbose=0)
    memory.reduce_size(LIMIT)
    key = joblib.hash((code_version(), inputs))
    result: Result = memory.cache(_call, ignore=["compute"])(key, compute)
    return result


def _call(key: str, compute: Callable[[], Result]) -> Result:
    return compute()
