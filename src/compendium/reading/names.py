"""What the names of rows and columns say about their contents."""

import re
import unicodedata
from collections.abc import Collection

from compendium.reading.probe_ids import PROBE, site_name  # noqa: F401

PANEL_SITE = re.compile(r".*(cpg[ _.#-]?\d|cg\d{8}).*|chr\w+[:_.-]\d+.*", re.IGNORECASE)
GENE_SYMBOL = re.compile(r"[A-Z]{2}")
# Such as "glucose" or "Length (cm)"; a digit is allowed only beside a unit such as (mg/l).
WORDS = re.compile(r"(?![A-Z]{2})(\D*[a-z]{3}\D*|.*[a-z]{3}.*\(.*/.*\))")

# The rest are matched against `plain` names.
UNNAMED = re.compile(r"|unnamed \d+|x|v1|\d|index|row ?names?|no|nr|row")
SAMPLE_ID = re.compile(
    r"sample ?(id|ids|name|code|no|number)?|samples|(sample )?geo accession|gsm|basename|barcode"
)
PERSON_ID = re.compile(r"id|name|(subject|patient|participant|individual|donor|animal)( ?id)?")
SITE_ID = re.compile(r"id ?ref|(cpg|probe|site|target|ilmn|marker)s? ?(id|name|site)?s?")
AGE = re.compile(
    r"((chronological|chron|actual|real|true|sample|donor|patient|subject) ?)?age"
    r"( ?at ?(blood )?(sampling|sample|collection|draw|recruitment|baseline|visit|exam))?"
    r"( ?(in ?)?(?P<unit>y|yrs?|years?|mos?|months?|w|wks?|weeks?|d|days?))?( ch1)?"
    r"|alter( (in )?jahren?)?"
)
AGE_UNIT = re.compile(r"age ?units?|units? of age")
SEX = re.compile(
    r"((reported|donor|patient|subject|biological) ?)?(sex|gender)( [mf12] .*| ch1)?|geschlecht"
)
SUMMARY = re.compile(
    r"(grand )?totals?|sum|mean|average|median|std? ?dev( [sp])?|standard (deviation|error)"
    r"|variance|minimum|maximum|mittelwert"
)
_SHORT_SUMMARY = re.compile(r"sd|std|sem?|cv|min|max|avg|n|count")
ANNOTATION = re.compile(
    r"chr|chrom(osome)?|map ?info|pos(ition)?|start|end|strand|genes?|address.*|genome build"
    r"|(chromosome|coordinate) 36|probeid [ab]|log ?fc|ave ?expr|adj p val|fdr|coef.*"
)
COVARIATE = re.compile(
    r"(.* )?(age|sex|gender|id|bmi|height|weight|batch|plate|slide|array|group|status|study|smoker"
    r"|smoking|pack ?years|years?|days|time|died|event|case|visit|replicate|dnam ?age)( .*)?"
    r"|cd[48] ?t|nk|b ?cell|mono(cyte)?|gran(ulocyte)?|neu(tro(phil)?)?|pc ?\d+|sd"
    r"|(hs ?)?crp|[hl]dl|hba1c|[sd]bp|whr|[rw]bc"
)
GENOME_STUDIO = re.compile(r".+\.(AVG_Beta|Signal_A)")
# The first that matches counts. GenomeStudio calls the unmethylated signal A.
_ROLES = {
    role: re.compile(rf"^(?:{words})(?:[\s._:-]+|$)|[\s._:-]+(?:{words})(?:\.\d+)?$", re.IGNORECASE)
    for role, words in {
        "p": r"(?:detection|det)[\s._-]*p(?:[\s._-]*val(?:ue)?s?)?|p[\s._-]*val(?:ue)?s?",
        "unmethylated": r"(?:signal[\s._]*)?unmeth(?:ylated)?(?:[\s._]*(?:signal|intensity))?"
        r"|signal[\s._]*a",
        "methylated": r"(?:signal[\s._]*)?meth(?:ylated)?(?:[\s._]*(?:signal|intensity))?"
        r"|signal[\s._]*b",
        "beta": r"(?:avg|average)[\s._]*beta|beta(?:[\s._]*values?)?",
        "other": r"intensity|(?:avg_nbeads|bead_stderr)(?:_[ab])?",
    }.items()
}


def tidy(text: str) -> str:
    """Trim a cell, and spell its accents one way."""
    return unicodedata.normalize("NFC", text).strip(" \t\r\n\0\xa0\u200b\ufeff\u3000")


def plain(name: str) -> str:
    """Reduce a name to lower-case words: ``Age_(Years)`` becomes ``age years``."""
    return re.sub(r"[\W_]+", " ", unicodedata.normalize("NFKC", name).casefold()).strip()


def summaries(labels: Collection[str]) -> set[str]:
    """Find, among the names of samples, the totals and averages that a spreadsheet added."""
    words = {label: plain(label) for label in labels}
    sure = {label for label, word in words.items() if SUMMARY.fullmatch(word)}
    short = {label for label, word in words.items() if _SHORT_SUMMARY.fullmatch(word)}
    # SD and Max may be people, but hardly beside a mean or among numbered samples.
    numbered = [bool(re.search(r"\d", label)) for label in words if label not in short]
    return sure | short if sure or (numbered and all(numbered)) else sure


def split_role(name: str) -> tuple[str, str]:
    """Split ``S1 Detection Pval`` into whom it is about and what it holds."""
    if not PROBE.fullmatch(name):
        for role, pattern in _ROLES.items():
            if pattern.search(name):
                return pattern.sub("", name, count=1).strip(), role
    return name, ""
