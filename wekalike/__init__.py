"""Weka's way of working, in Python, with no JVM."""

from typing import TYPE_CHECKING

from wekalike.core.lazy import exports
from wekalike.core.version import VERSION

if TYPE_CHECKING:  # For editors and type checkers. At run time, each name is imported on first use.
    from wekalike.classifiers.classifier import Classifier as Classifier
    from wekalike.cli.classify import runClassifier as runClassifier
    from wekalike.core.attribute import Attribute as Attribute
    from wekalike.core.capabilities import Capabilities as Capabilities
    from wekalike.core.errors import CapabilityError as CapabilityError
    from wekalike.core.errors import DataError as DataError
    from wekalike.core.errors import OptionError as OptionError
    from wekalike.core.errors import SchemeError as SchemeError
    from wekalike.core.errors import WekalikeError as WekalikeError
    from wekalike.core.instance import Instance as Instance
    from wekalike.core.instances import Instances as Instances
    from wekalike.core.options import Option as Option
    from wekalike.core.randomness import Random as Random
    from wekalike.core.storable import storable as storable
    from wekalike.core.trust import TrustWarning as TrustWarning
    from wekalike.evaluation.evaluation import Evaluation as Evaluation
    from wekalike.experiment.experiment import Experiment as Experiment
    from wekalike.filters.filter import Filter as Filter
    from wekalike.io.formats import read as read
    from wekalike.io.formats import write as write
    from wekalike.io.model_file import load as load
    from wekalike.io.model_file import save as save
    from wekalike.report.comparison import compare as compare

__version__ = VERSION

_HOMES = {
    "Attribute": ".core.attribute",
    "Capabilities": ".core.capabilities",
    "CapabilityError": ".core.errors",
    "Classifier": ".classifiers.classifier",
    "DataError": ".core.errors",
    "Evaluation": ".evaluation.evaluation",
    "Experiment": ".experiment.experiment",
    "Filter": ".filters.filter",
    "Instance": ".core.instance",
    "Instances": ".core.instances",
    "Option": ".core.options",
    "OptionError": ".core.errors",
    "Random": ".core.randomness",
    "SchemeError": ".core.errors",
    "TrustWarning": ".core.trust",
    "WekalikeError": ".core.errors",
    "compare": ".report.comparison",
    "load": ".io.model_file",
    "read": ".io.formats",
    "runClassifier": ".cli.classify",
    "save": ".io.model_file",
    "storable": ".core.storable",
    "write": ".io.formats",
}
__all__ = sorted(_HOMES)
__getattr__, __dir__ = exports(
    __name__, _HOMES, ["classifiers", "cluster", "datasets", "filters", "optim", "report"]
)
