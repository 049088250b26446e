from .cross_fitting import cross_fit as cross_fit
from .cross_fitting import score_table as score_table
from .three_sets import ThreeSets as ThreeSets
