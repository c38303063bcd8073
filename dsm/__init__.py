"""Count-based distributional semantics: how a word's meaning shifts with its grammar."""

import lazy_loader

from dsm.version import VERSION

__version__ = VERSION
# The public names are in __init__.pyi. Each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
