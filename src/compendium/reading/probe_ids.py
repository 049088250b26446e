"""The ids of Illumina's probes, as files spell them."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# CpG, non-CpG, SNP and EPICv2 variant probes. EPICv2 adds a suffix such as _BC21, and pandas
# adds .1 to a repeated name. In capitals, short ones such as CG01 and RS12 are samples.
PROBE = re.compile(
    r"(cg\d+|rs\d+|(?i:cg\d{8}|rs\d{6,}|ch\.\w+?\.\d+[FR]?|nv-GRCh[\w-]+?))"
    r"(?i:_[TB][CO]\d{2,3})?(?:\.\d+)?"
)
# The rows that sesame adds for control probes.
CONTROL_PROBE = re.compile(r"ctl[_.-]\w*\d{4}.*")
# The usual spellings alone. The group is the id as `site_name` gives it.
USUAL_PROBE = r"(cg\d+|rs\d+|ch\.[\dXY]+\.\d+[FR])(?:_[TB][CO]\d{2,3})?"


def is_plain_cpg(label: str) -> bool:
    """Recognise an id such as ``cg16867657``, faster than `PROBE` does."""
    return label[:2] == "cg" and label[2:].isdigit()


def are_plain_cpgs(labels: Sequence[str]) -> np.ndarray:
    """Mark the ids that `is_plain_cpg` would, with no Python call for each."""
    text = pa.array(labels, pa.string())
    numbered = pc.ascii_is_decimal(pc.utf8_slice_codeunits(text, len("cg")))
    return np.array(pc.and_(pc.starts_with(text, "cg"), numbered), bool)


def site_name(label: str) -> str:
    """Return a probe's plain id, and any other name as it is."""
    if is_plain_cpg(label) or not (probe := PROBE.fullmatch(label)):
        return label
    return probe[1] if label[0] in "nN" else probe[1][:2].lower() + probe[1][2:].upper()
