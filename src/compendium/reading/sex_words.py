"""The words for sex. A cohort's sheet holds only `FEMALE` and `MALE`."""

from compendium.reading.names import plain

FEMALE, MALE = "female", "male"
_WORDS = {
    FEMALE: "f female females woman women girl w weiblich xx femme mujer femenino",
    MALE: "m male males man men boy männlich xy homme hombre masculino",
}
_SEXES = {word: sex for sex, words in _WORDS.items() for word in words.split()}


def sex_of(word: object) -> str | None:
    """Give ``female`` or ``male`` for a word such as ``F`` or ``Men``, and None for any other."""
    return _SEXES.get(plain(str(word)))
