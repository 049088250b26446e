"""Step 3: fit a model. Nothing here knows of files or plots."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
