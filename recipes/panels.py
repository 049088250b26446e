"""Two targeted panels, in percent."""

import pandas as pd

from recipes.origins import Raw
from recipes.r_objects import read_r


def human_panel(raw: Raw) -> dict[str, pd.DataFrame]:
    """Stack the forensic panel's two files, and number its people, who have no ids."""
    parts = [
        pd.read_csv(raw[f"panel_{split}"], sep="\t").assign(split=split)
        for split in ["train", "test"]
    ]
    table = pd.concat(parts).rename(columns={"Age": "age"})
    table.index = pd.Index([f"N{row + 1:03}" for row in range(len(table))], name="sample")
    return {"human_targeted_panel.csv": table}


def whale_panel(raw: Raw) -> dict[str, pd.DataFrame]:
    """Keep the whales and the sites that passed their authors' checks."""
    study = read_r(raw["whales"])
    shares = study["cpg"].pivot(index="id", columns="loc.site", values="pct.meth")
    percent = 100 * shares.loc[study["ids.to.keep"], study["sites.to.keep"]]
    ages = study["age.df"].set_index("swfsc.id")["age.best"].rename("age")
    table = pd.concat([ages[percent.index], percent.round(2)], axis=1)
    return {"whale_targeted_panel.csv": table.rename_axis("sample")}
