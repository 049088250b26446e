"""Whether a name in a matrix is that of a CpG, of a sample, or of something else."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from compendium.reading import names
from compendium.reading.formats.cells import filled, mostly_numbers
from compendium.reading.matrix.roles import split_role
from compendium.reading.names import plain
from compendium.reading.probe_ids import CONTROL_PROBE, PROBE

PANEL_SITE = re.compile(r".*(cpg[ _.#-]?\d|cg\d{8}).*|chr\w+[:_.-]\d+.*", re.IGNORECASE)
_GENE_SYMBOL = re.compile(r"[A-Z]{2}")
# Such as "glucose" or "Length (cm)"; a digit is allowed only beside a unit such as (mg/l).
_ORDINARY_WORDS = re.compile(r"(?![A-Z]{2})(\D*[a-z]{3}\D*|.*[a-z]{3}.*\(.*/.*\))")
_ANY_NAME, _NO_NAME = re.compile(".*", re.DOTALL), re.compile("")

# The rest are matched against `plain` names.
ANNOTATION = re.compile(
    r"chr|chrom(osome)?|map ?info|pos(ition)?|start|end|strand|genes?|address.*|genome build"
    r"|genomic coordinate|(chromosome|coordinate) 36|probeid [ab]|notes?|comments?|remarks?"
    r"|(ucsc|infinium) .*|(.* )?(tss|maf)|(cpg|relation to.*) island|(quality )?mask"
    r"|call rate|gold ?standard ?\d?|n (missing|obs|beads|samples)"
)
# What pandas, R and Excel call a column that has no name.
PLACEHOLDER = re.compile(r"unnamed \d+|(x|na)( \d+)?|(v|column ?)\d+|")
COVARIATE = re.compile(
    r"(.* )?(age|sex|gender|id|bmi|height|weight|batch|plate|slide|array|group|status|study|smoker"
    r"|smoking|pack ?years|years?|days|time|died|event|case|visit|replicate|dnam ?age)( .*)?"
    r"|cd[48] ?t|nk|b ?cell|mono(cyte)?|gran(ulocyte)?|neu(tro(phil)?)?|pc ?\d+|sd"
    r"|(hs ?)?crp|[hl]dl|hba1c|[sd]bp|whr|[rw]bc"
)
SUMMARY = re.compile(
    r"(grand )?totals?|sum|mean|average|median|std? ?dev( [sp])?|standard (deviation|error)"
    r"|variance|minimum|maximum|mittelwert"
)
_TEST_RESULT = re.compile(
    r"(.* )?(intercept|[pq] ?val(ue)?s?|p ?adj(usted)?|adj(usted)? p|fdr|bonferroni|log2? ?fc"
    r"|fold change|ave ?expr|coef\w*|estimate|effect size|([tfz] ?)?stat(istic)?s?|z ?score"
    r"|delta ?(beta|b|m)|std err(or)?|stderr|r ?squared)( .*)?"
)
_SUMMARY_OF_GROUP = re.compile(
    r"(.* )?(means?|medians?|avg|average|variance|std?ev)( .*)?|(.* )?sem"
)
_SHORT_STATISTIC = re.compile(
    r"sd|std|se|cv|var|min|max|n|count|range|iqr|rank|delta|diff(erence)?|slope|rho|cor|mad|score"
    r"|weight|distance|[tfzpqrb]|(sd|std|se|var|diff) .*|.* (sd|std|se|var|diff)"
)
_FACTS = (
    COVARIATE,
    names.AGE,
    names.SEX,
    names.SEX_INDICATOR,
    SUMMARY,
    names.SAMPLE_ID,
    names.PERSON_ID,
)


@dataclass(frozen=True)
class SiteNames:
    """Tells the CpGs of one table from facts about its samples, such as age.

    `ignored` holds the plain names that the user has ruled out. `foreign` matches the names that
    are too unlike the table's CpGs to be one.
    """

    ignored: Collection[str] = ()
    foreign: re.Pattern[str] = _NO_NAME

    def by_name(self, name: str) -> bool | None:
        """Say whether a name is a CpG's, or give None if that depends on its cells."""
        if (self.ignored and plain(name) in self.ignored) or CONTROL_PROBE.fullmatch(name):
            return False
        if PROBE.fullmatch(name) or PANEL_SITE.fullmatch(name):
            return True
        if PROBE.fullmatch(split_role(name)[0]):
            return True
        word = plain(name)
        if not word or self.foreign.fullmatch(name) or any(f.fullmatch(word) for f in _FACTS):
            return False
        return None

    def is_site(self, name: str, cells: Sequence[str]) -> bool:
        """Whether a row or column holds a CpG. One with no value must be named like a CpG."""
        verdict = self.by_name(name)
        return mostly_numbers(cells) and bool(filled(cells)) if verdict is None else verdict

    def among(self, sites: list[str]) -> "SiteNames":
        """Among probes no other name is a CpG, and among genes' symbols no ordinary word is."""
        if 2 * sum(bool(PROBE.match(name)) for name in sites) >= len(sites):
            return SiteNames(self.ignored, _ANY_NAME)
        genes = sum(bool(_GENE_SYMBOL.match(name) or PANEL_SITE.match(name)) for name in sites)
        return SiteNames(self.ignored, _ORDINARY_WORDS if 2 * genes > len(sites) else _NO_NAME)


def statistics(labels: Collection[str]) -> set[str]:
    """Find, among the names of samples, the summaries and test results that somebody added."""
    words = {label: " ".join(names.words(label)) for label in labels}

    def matching(pattern: re.Pattern[str]) -> set[str]:
        return {label for label, word in words.items() if pattern.fullmatch(word)}

    sure = matching(SUMMARY) | matching(_TEST_RESULT)
    of_groups = matching(_SUMMARY_OF_GROUP) - sure
    short = matching(_SHORT_STATISTIC) - of_groups
    others = set(labels) - sure - of_groups - short
    if not others:
        # The samples themselves may be means, as of replicates.
        return sure | short if of_groups else sure
    sure |= of_groups
    # SD and Max may be people, but hardly beside a mean or among numbered samples.
    if not sure and not all(re.search(r"\d", label) for label in others):
        return set()
    short = {label for label in short if not re.search(r"\d", label)}
    # One letter is a statistic only beside another, as limma's t and B are, or if it is p or q.
    if any(len(label) == 1 and label.isalpha() for label in others):
        short = {label for label in short if len(label) > 1}
    elif not sure:
        short = {label for label in short if len(label) > 1 or label in "pq"}
    return sure | short
