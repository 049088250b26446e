"""From a folder of simulated IDAT files to the report's page, as a user would."""

from dataclasses import replace

import numpy as np
import pandas as pd
from fixtures.idat import manifest_text, write_pair

from compendium import load_clock, read_cohort
from compendium.cohorts.stand_ins.scans import made_up_betas, made_up_manifest, made_up_scans

WRONG_SEX, FAILED, DUPLICATE = 3, 5, 11


def test_the_report_finds_the_ages_and_the_planted_faults(blood, command, tmp_path):
    people = blood.subset(blood.age.between(20, 80) & blood.betas.notna().all(axis=1))
    manifest = made_up_manifest(3000)
    names = dict(zip(manifest.probes.index, people.betas.columns, strict=False))
    manifest = replace(manifest, probes=manifest.probes.rename(names))
    (tmp_path / "manifest.csv").write_bytes(manifest_text(manifest))
    sheet = ["[Data]", "Sample_Name,Sentrix_ID,Sentrix_Position,Age,Sex"]
    for row in range(12):
        person = 0 if row == DUPLICATE else row
        betas = made_up_betas(manifest, person)
        betas.update(made_up_betas(manifest).filter(like="site"))
        betas.update(people.betas.iloc[person])
        female = person % 2 == 0
        scans = made_up_scans(manifest, betas, female=female, seed=row)
        if row == FAILED:
            dead = np.isin(scans.addresses, manifest.probes[["a", "b"]][::10])
            scans.green[dead] = scans.red[dead] = 500
        write_pair(tmp_path / f"scans/{200123456700 + row}_R01C01", scans)
        stated = "F" if female != (row == WRONG_SEX) else "M"
        sheet.append(f"P{row},{200123456700 + row},R01C01,{people.age.iloc[person]},{stated}")
    (tmp_path / "scans/plate.csv").write_text("\n".join(sheet))

    assert command("report", "scans", "--manifest", "manifest.csv", "--out", "out")[0] == 0
    samples = pd.read_csv(tmp_path / "out/samples.csv", index_col="sample")
    scanned = read_cohort("scans", manifest="manifest.csv")
    np.testing.assert_allclose(samples["blood"], load_clock("blood").predict(scanned.betas), 1e-5)
    np.testing.assert_allclose(samples["age"][:DUPLICATE], people.age[:DUPLICATE], 1e-5)
    checks = samples["check"].dropna()
    assert set(checks.index) == {"P0", "P3", "P5", "P11"}
    assert "stated female, but reads male" in checks["P3"]
    assert "% of its probes failed" in checks["P5"]
    assert "the same DNA as P0" in checks["P11"]
    assert "Scanner signals" in (tmp_path / "out/report.html").read_text("utf-8")
