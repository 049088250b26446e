"""The names that people give to columns of ids, ages and sex."""

import re
import unicodedata
from collections.abc import Iterable

# All of these are matched against `plain` names.
UNNAMED = re.compile(r"|unnamed \d+|x|v1|\d|index|row ?names?|no|nr|row")
SAMPLE_ID = re.compile(
    r"sample ?(id|ids|name|code|no|number)?|samples|(sample )?geo accession|gsm|basename|barcode"
)
PERSON_ID = re.compile(r"id|name|(subject|patient|participant|individual|donor|animal)( ?id)?")
SITE_ID = re.compile(r"id ?ref|(cpg|probe|site|target|ilmn|marker)s? ?(id|name|site)?s?")
_AGE_IN = r"( ?(in ?)?(y|yrs?|years?|mos?|months?|wks?|weeks?|days?)| (in )?[wd])"
_SPECIMEN = "(blood|sample|specimen|tissue|dnam?|methylation)"
_OCCASION = (
    "(sampling|sample|collection|draw|donation|recruitment|enroll?ment|baseline|visit"
    "|exam(ination)?|measurement|assessment|interview|biopsy)"
)
_AGE_AT = rf" ?(at ?(the )?(time of )?)?({_SPECIMEN} ?)?{_OCCASION}| (at )?(blood|dna)"
AGE = re.compile(
    r"((chronological|chron|calendar|actual|real|true|current|sample|donor|patient|subject"
    r"|participant) ?)?age"
    rf"(({_AGE_AT})?{_AGE_IN}?|{_AGE_IN}({_AGE_AT}))( ch1)?"
    r"|alter( (in )?(jahren?|monaten?|wochen|tagen?))?|âge|edad|età|idade|leeftijd"
)
AGE_UNIT = re.compile(r"age ?units?|units? of age")
# What follows the word may be a key to the codes, as in "sex (1=m, 2=f)".
SEX = re.compile(
    r"((reported|self reported|donor|patient|subject|biological) ?)?(sexe?|gender|geschlecht)"
    r"( at birth)?( ([mf]\d?|(fe)?male) .*| \d.*| ch1)?"
)
SEX_INDICATOR = re.compile(r"(is ?|sex ?|gender ?)?(?P<sex>female|male)( sex| gender)?")
# A slide and a place on it. This one is matched against text as it stands.
ARRAY = re.compile(r"\d{10,12}_R\d\dC\d\d")
_BLANKS = " \t\r\n\0\xa0\u200b\ufeff\u3000"


def tidy(text: str) -> str:
    """Trim a cell, and spell its accents one way."""
    return unicodedata.normalize("NFC", text).strip(_BLANKS)


def tidy_all(cells: list[str]) -> list[str]:
    """Tidy a column. Most need nothing, which one look at all their characters shows."""
    joined = "".join(cells)
    is_tidy = joined.isascii() and not any(blank in joined for blank in _BLANKS)
    return cells if is_tidy else [tidy(cell) for cell in cells]


def plain(name: str) -> str:
    """Reduce a name to lower-case words: ``Age_(Years)`` becomes ``age years``."""
    return re.sub(r"[\W_]+", " ", unicodedata.normalize("NFKC", name).casefold()).strip()


def words(name: str) -> list[str]:
    """Split a name into lower-case words, also where a capital starts one, as in ``AgeDays``."""
    return plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).split()


def names_samples(name: str) -> bool:
    """Whether a column of this name holds the ids of samples or of people."""
    return any(pattern.fullmatch(plain(name)) for pattern in (SAMPLE_ID, PERSON_ID))


def named_column(name: str | None, columns: Iterable[str]) -> str | None:
    """Find the column that an option names, in spite of case and punctuation."""
    same = [column for column in columns if name and plain(column) == plain(name)]
    return name if name in same else next(iter(same), None)


def file_stem(file_name: str) -> str:
    """Name a study or a sample after its file, without the endings that programs add."""
    endings = r"(\.(csv|tsv|txt|tab|xlsx|parquet|rds|rda|rdata|h5ad|gz|bz2|xz|zip))+$"
    stem = re.sub(endings, "", file_name, flags=re.IGNORECASE)
    return stem.removesuffix("_series_matrix") or file_name
