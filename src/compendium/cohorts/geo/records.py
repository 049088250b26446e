"""GEO's records of a series' samples, as a sheet with the catalogue's columns."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from compendium.errors import InputError, examples
from compendium.reading.formats.series_matrix import header_sheet
from compendium.reading.names import AGE, plain
from compendium.reading.notes import Kind, Note
from compendium.reading.options import Options, spelled
from compendium.reading.sheet.columns import describe
from compendium.reading.sheet.ids import find_ids, loose_matches, match_ids
from compendium.reading.sheet.joining import rows_for

_CONTROL = r"(?i)(?<![a-z])(?:controls?|normal|healthy|unaffected)(?![a-z])"
_NOT_KEYS = ("title", "description", "platform", "sentrix")


class Recorded(NamedTuple):
    """The accessions of a matrix's samples, a sheet on those, and the keys that it came from."""

    ids: pd.Index
    samples: pd.DataFrame
    keys: list[str]
    notes: list[Note]


class _Join(NamedTuple):
    """For each id of a matrix, the cell that it matches in one field, and that cell's sample."""

    cells: dict[str, str]
    accessions: dict[str, str]

    @classmethod
    def by(cls, ids: pd.Index, field: pd.Series) -> "_Join":
        unique = field[~field.duplicated(keep=False)]
        owners, cells = dict(zip(unique, unique.index, strict=True)), match_ids(ids, unique)
        return cls(cells, {one: owners[cell] for one, cell in cells.items()})


@dataclass
class GeoRecords:
    """The headers of one series, and its entry in the catalogue.

    `asked` holds the columns that must come from here, and `in_sheet` those of the user's sheet.
    `extra` is the series' own sample sheet, if it has one. `unavailable` says why there are no
    headers, where the values can do without them.
    """

    accession: str
    headers: list[list[str]]
    entry: dict[str, Any]
    options: Options
    asked: set[str]
    in_sheet: set[str]
    extra: pd.DataFrame | None = None
    unavailable: str = ""

    def describe(self, ids: pd.Index) -> Recorded:
        """Find the accessions of a matrix's samples, and what is recorded of them."""
        sheets = [header_sheet(header, self.accession) for header in self.headers]
        text = pd.concat(sheets).fillna("") if sheets else pd.DataFrame(index=ids)
        if self.entry.get("reanalysed"):
            text = text.drop(columns=[key for key in text if AGE.fullmatch(plain(key))])
        accessions, joined = self._accessions(ids, text)
        if self.extra is not None:
            own = self._own_sheet(ids, self.extra).set_axis(accessions)
            text = own.join(text.drop(columns=own.columns, errors="ignore")).fillna("")
        samples, described = self._sheet(text)
        return Recorded(accessions, samples, list(text), joined + described)

    def _own_sheet(self, ids: pd.Index, sheet: pd.DataFrame) -> pd.DataFrame:
        keys = find_ids(ids, sheet, f"the sheet of {self.accession}", None)
        rows = rows_for(match_ids(ids, keys), keys, sheet, self.accession)
        return rows.reindex(ids).rename(columns=str.lower)

    def _accessions(self, ids: pd.Index, text: pd.DataFrame) -> tuple[pd.Index, list[Note]]:
        """Find the field of the header that holds the matrix's ids."""
        fields = {"accession": text.index.to_series(), **dict(text.items())}
        if "title" in text:
            fields["title word"] = text["title"].str.split().str[0].fillna("")
        joins = ("accession", *self.entry.get("join", ["title", "description", "sentrix"]))
        found = [
            _Join.by(ids, fields[name]) for name in fields if re.sub(r" \d+$", "", name) in joins
        ]
        matches, best = max(found, key=lambda join: len(join.accessions))
        if not best or any(len(other) == len(best) and other != best for _, other in found):
            if self.extra is not None or (self.in_sheet and not self.asked):
                said = "GEO's records were not used, as their ids are not the matrix's."
                return ids, [Note(Kind.JOIN, said)]
            offered = "; ".join(f"{name}: {cells.iloc[0]}" for name, cells in fields.items())
            raise InputError(
                f"The columns of {self.accession} ({examples(ids, 3)}) match no one field of its "
                f"header, whose first sample has {offered}. Give a sample sheet with those ids."
            )
        notes = loose_matches(matches, "GEO's records")
        if lacking := [one for one in ids if one not in best]:
            said = f"GEO has no record of {len(lacking):,} samples: {examples(lacking)}."
            notes.append(Note(Kind.JOIN, said))
        return pd.Index([best.get(one, one) for one in ids]), notes

    def _sheet(self, text: pd.DataFrame) -> tuple[pd.DataFrame, list[Note]]:
        keys = examples((key for key in text if key not in _NOT_KEYS), 40) or "none"
        age_key, options = self.entry.get("age"), self.options
        if age_key in text and options.age_column is None:
            unit = self.entry.get("age_unit", "years")
            text = text.assign(age=text[age_key].str.replace(r"(?<=\d)$", f" {unit}", regex=True))
        sheet, notes = describe(text, self.accession, options)
        sheet = sheet.rename(columns={"study": "geo study"})
        has_age = "age" in sheet or "age" in self.in_sheet or options.age_column is not None
        if age_key and not has_age:
            raise InputError(
                f"Found no key for age in the header of {self.accession}. Its keys: {keys}. Name "
                f"one with {spelled('age_column')}, or give none for NAME to go without."
            )
        rules = self.entry.get("columns", {})
        derived = {name: _by_rules(text, rules[name]) for name in rules}
        if options.group_column is None and {"population", "group"} & set(self.entry):
            derived["group"] = self._group(text)
        for name, column in derived.items():
            sheet = sheet.rename(columns={name: f"geo {name}"}).assign(**{name: column})
        return sheet, notes + self._gaps(sheet, keys)

    def _group(self, text: pd.DataFrame) -> pd.Series:
        rules = self.entry.get("group", [["accession", ".+", "control"]])
        group = _find_group(text, rules) if isinstance(rules, dict) else _by_rules(text, rules)
        # Cases alone, in a series that is known to have controls, mean that a rule is wrong.
        if self.entry.get("has_controls", True) and not (group == "control").any():
            group[:] = None
        return group

    def _gaps(self, sheet: pd.DataFrame, keys: str) -> list[Note]:
        """Note the columns that could not be had, and refuse if samples are chosen by one."""
        lacking = (self.asked | {"group"}) - {"age", "study", *sheet.dropna(axis=1, how="all")}
        if self.unavailable and (needed := lacking & self.asked):
            raise InputError(
                f"Choosing by {examples(sorted(needed))} needs a sample sheet, or the series "
                f"matrix of {self.accession}. {self.unavailable}"
            )
        if self.unavailable:
            unknown = "sex and group are" if lacking else "sex is"
            said = f"The study's own series matrix could not be had, so {unknown} unknown."
            return [Note(Kind.UNKNOWN, said)]
        if "group" in lacking - self.in_sheet:
            said = (
                f"Cannot tell cases from controls in {self.accession}. The keys of its header: "
                f"{keys}. Give {spelled('group_column')} and {spelled('control', 'VALUE')}."
            )
            if "group" in self.asked:
                raise InputError(said)
            if "group" in self.entry:
                return [Note(Kind.UNKNOWN, said)]
        return []


def _by_rules(text: pd.DataFrame, rules: list[list[str]]) -> pd.Series:
    """Apply rules of ``[key, pattern, value]``; a sample takes the first that it matches."""
    result = pd.Series(float("nan"), text.index, object)
    done = pd.Series(False, text.index)
    by_word = {plain(key): cells for key, cells in text.assign(accession=text.index).items()}
    for key, pattern, *value in rules:
        if (cells := by_word.get(plain(key))) is not None:
            found = cells.map(re.compile(pattern, re.IGNORECASE).fullmatch)
            hit, template = found.notna() & ~done, value[0] if value else r"\g<0>"
            result[hit] = [one.expand(template) if template else float("nan") for one in found[hit]]
            done |= hit
    return result


def _find_group(text: pd.DataFrame, facts: dict[str, Any]) -> pd.Series:
    """Find controls by their wording, where the keys that use it agree or give the known count."""
    marks = {tuple(text[key].str.contains(_CONTROL)) for key in text}
    marks = {mark for mark in marks if any(mark) and not all(mark)}
    if len(marks) > 1 or len(text) == facts["of"]:
        marks = {mark for mark in marks if sum(mark) == facts["controls"]}
    if len(marks) != 1:
        return pd.Series(float("nan"), text.index, object)
    return pd.Series(["control" if mark else facts["cases"] for mark in marks.pop()], text.index)
