"""Store what the authors' package gives: ``python tests/reference/pacemaker.py``.

It needs EpigeneticPacemaker 0.0.3, and writes the states of its fits to pacemaker.json. The inputs
are every 25th CpG of ``embedded:brain``, and one data set of our simulation.
"""

import json
from pathlib import Path

from EpigeneticPacemaker.EpigeneticPacemaker import EpigeneticPacemaker
from EpigeneticPacemaker.EpigeneticPacemakerCV import EpigeneticPacemakerCV

from compendium.cohorts.embedded import read_embedded
from compendium.cohorts.traits import draw_sites, simulate

brain = read_embedded("brain")
sites, age = brain.betas.to_numpy().T[::25], brain.age.to_numpy()
found = {}
for tol, max_iter in [(1e-5, 100), (1e-8, 100), (1e-5, 1)]:
    model = EpigeneticPacemaker(max_iter, tol)
    model.fit(sites, age)
    found[f"states, tol {tol}, {max_iter} rounds"] = model.predict(sites)[::25]
    found[f"rates, tol {tol}, {max_iter} rounds"] = model.EPM["EPM_rates"][::10]
for samples in [100, 104, 109]:
    some = sites[:, ::6][:, :samples]
    model = EpigeneticPacemakerCV(cv_folds=10)
    model.fit(some, age[::6][:samples])
    found[f"states, folds of {samples}"] = model.predict(some)[::5]
    found[f"held-out states, folds of {samples}"] = model.predicted_states[::5]

people = simulate(draw_sites(), carrier_q=0.997, health_sd=0.002)
model = EpigeneticPacemaker()
model.fit(people.betas[:250].T.astype(float), people.age[:250])
found["simulated states"] = model.predict(people.betas.T.astype(float))[::20]

lines = [f" {json.dumps(name)}: {json.dumps(list(map(float, v)))}" for name, v in found.items()]
Path(__file__).with_suffix(".json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
