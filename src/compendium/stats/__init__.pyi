from .cell_mix import with_cell_components as with_cell_components
from .exposures import Exposures as Exposures
from .power import fit_both as fit_both
from .power import make_grid as make_grid
