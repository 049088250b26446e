from .maps import age_grid as age_grid
from .maps import bandwidth as bandwidth
from .maps import kde2d as kde2d
from .splits import Splits as Splits
from .splits import paper_splits as paper_splits
