"""The errors that drillnum raises on purpose. Each message names the place, the cause and the remedy."""


class DrillnumError(Exception):
    """Base of all our errors. The command line prints one without a traceback and exits with 1."""


class InputError(DrillnumError, ValueError):
    """The data or a setting cannot be used. The command line exits with 2."""


class RigFileError(InputError):
    """A log, mud table or profile cannot be read."""


class ModelFileError(InputError):
    """A model file is damaged, altered or from a newer release."""


class MissingExtraError(DrillnumError, ImportError):
    """The job needs an optional package."""


class DivergedError(DrillnumError, ArithmeticError):
    """Training produced numbers that are not finite, or ran away."""


class NotFittedError(InputError, AttributeError):
    """A model was used before `fit`."""
