"""Step 2: check and adjust whole arrays, and estimate what they contain."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
