"""Perceptual user studies of virtual cameras.

Start with ``open_study``, ``open_data``, ``stats`` or ``analyze``. The public names are listed in
``__init__.pyi``. They load on first use, so that the command line starts quickly.
"""

import lazy_loader

__version__ = "0.2.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
