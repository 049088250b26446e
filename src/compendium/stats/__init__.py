"""Step 5: test an association.

`design` turns a sheet into the one design matrix, and `linear` and `cox` fit it. Each module
beside them asks one kind of question with those parts, or measures a clock's accuracy.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
