"""What the user has settled about one reading. `cohorts.options` describes and checks each."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Options:
    """The reader's options. Where one is None or empty, the reader decides."""

    cpgs_in: str | None = None
    scale: str | None = None
    out_of_range: str | None = None
    zeros: str | None = None
    detection_p: float | None = None
    signal_offset: float | None = None
    replicates: str | None = None
    not_cpgs: tuple[str, ...] = ()
    manifest: str | None = None
    unmatched: str | None = None
    id_column: str | None = None
    age_column: str | None = None
    age_unit: str | None = None
    sex_column: str | None = None
    sex_codes: tuple[str, ...] = ()
    group_column: str | None = None
    control: tuple[str, ...] = ()
    decimal: str | None = None
    encoding: str | None = None
    samples_encoding: str | None = None
    worksheet: str | None = None
    samples_worksheet: str | None = None
    part: str | None = None
    samples_part: str | None = None

    def for_sheet(self) -> "Options":
        """Give the options with which the sample sheet's file is opened."""
        return replace(
            self,
            encoding=self.samples_encoding or self.encoding,
            worksheet=self.samples_worksheet,
            part=self.samples_part,
        )


# A user cannot correct GEO's files, so a stray byte in an address must not stop the reading.
GEO_FILES = Options(encoding="utf-8")


def flag(name: str) -> str:
    """Name an option as the command line spells it."""
    return f"--{name.replace('_', '-')}"


def spelled(name: str, value: str = "NAME") -> str:
    """Name an option as both the command line and Python spell it."""
    return f'{flag(name)} {value} (in Python, {name}="{value}")'
