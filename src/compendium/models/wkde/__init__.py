"""The weighted kernel-density clock: its maps, the search for its weights, and the estimator."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
