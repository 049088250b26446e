import numpy as np

from compendium import Pacemaker, load_clock, read_cohort


def test_two_processes_give_the_results_of_one(folder, follow, command):
    printed = follow("docs/howto/cluster.md")
    cohort = read_cohort(folder / "betas.csv", samples=folder / "sheet.csv")
    r2 = {n: Pacemaker(n).fit(cohort.betas, cohort.age).trend.r2 for n in [10, 20, 40]}
    assert "".join(f"{n} CpGs: R² {value:.3f}\n" for n, value in r2.items()) in printed

    options = ["--samples", "sheet.csv", "--method", "elastic-net", "--out", "alone.npz"]
    command("train", "betas.csv", *options)
    shared, alone = (load_clock(folder / name) for name in ["net.npz", "alone.npz"])
    np.testing.assert_allclose(shared.predict(cohort.betas), alone.predict(cohort.betas), atol=1e-3)
