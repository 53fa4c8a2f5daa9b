"""Weka's way of working, in Python, with no JVM."""

from typing import TYPE_CHECKING

from wekalike import classifiers, filters, selection  # noqa: F401  (this lists their schemes in the registry)
from wekalike.base.lookup.lacking import why_lacking
from wekalike.runtime.lazy import exports
from wekalike.runtime.version import VERSION

if TYPE_CHECKING:  # For editors and type checkers. At run time, each name is imported on first use.
    from wekalike.base.capabilities import Capabilities as Capabilities
    from wekalike.base.classifier import Classifier as Classifier
    from wekalike.base.filter import Filter as Filter
    from wekalike.base.meta import MetaClassifier as MetaClassifier
    from wekalike.base.options import Option as Option
    from wekalike.base.scheme import SchemeListOption as SchemeListOption
    from wekalike.base.scheme import SchemeOption as SchemeOption
    from wekalike.base.storable import storable as storable
    from wekalike.cli.classifier.command import runClassifier as runClassifier
    from wekalike.data.attribute import Attribute as Attribute
    from wekalike.data.detached import DenseInstance as DenseInstance
    from wekalike.data.instances import Instance as Instance
    from wekalike.data.instances import Instances as Instances
    from wekalike.evaluation.evaluation import Evaluation as Evaluation
    from wekalike.evaluation.importance import permutation_importance as permutation_importance
    from wekalike.experiment.experiment import Experiment as Experiment
    from wekalike.io.formats import read as read
    from wekalike.io.formats import write as write
    from wekalike.io.models.file import load as load
    from wekalike.io.models.file import save as save
    from wekalike.io.text_directory import read_text_directory as read_text_directory
    from wekalike.java.random import Random as Random
    from wekalike.report.comparison import compare as compare
    from wekalike.report.selection import select_attributes as select_attributes
    from wekalike.runtime.errors import CapabilityError as CapabilityError
    from wekalike.runtime.errors import DataError as DataError
    from wekalike.runtime.errors import OptionError as OptionError
    from wekalike.runtime.errors import SchemeError as SchemeError
    from wekalike.runtime.errors import WekalikeError as WekalikeError
    from wekalike.runtime.kernels import kernel as kernel
    from wekalike.runtime.trust import TrustWarning as TrustWarning

__version__ = VERSION

_HOMES = {
    "Attribute": ".data.attribute",
    "Capabilities": ".base.capabilities",
    "CapabilityError": ".runtime.errors",
    "Classifier": ".base.classifier",
    "DataError": ".runtime.errors",
    "DenseInstance": ".data.detached",
    "Evaluation": ".evaluation.evaluation",
    "Experiment": ".experiment.experiment",
    "Filter": ".base.filter",
    "Instance": ".data.instances",
    "Instances": ".data.instances",
    "MetaClassifier": ".base.meta",
    "Option": ".base.options",
    "OptionError": ".runtime.errors",
    "Random": ".java.random",
    "SchemeError": ".runtime.errors",
    "SchemeListOption": ".base.scheme",
    "SchemeOption": ".base.scheme",
    "TrustWarning": ".runtime.trust",
    "WekalikeError": ".runtime.errors",
    "compare": ".report.comparison",
    "kernel": ".runtime.kernels",
    "load": ".io.models.file",
    "permutation_importance": ".evaluation.importance",
    "read": ".io.formats",
    "read_text_directory": ".io.text_directory",
    "runClassifier": ".cli.classifier.command",
    "save": ".io.models.file",
    "select_attributes": ".report.selection",
    "storable": ".base.storable",
    "write": ".io.formats",
}
__all__ = sorted(_HOMES)
__getattr__, __dir__ = exports(
    __name__, _HOMES, ["cluster", "conformance", "datasets", "optim", "report", "workflow"], why_lacking
)

# The docs offer the checks beside the classifiers. They lie in a higher layer, so they are added from here.
_CHECKS = ["parametrize_with_checks", "run_checks"]
classifiers.HOMES.update(dict.fromkeys(_CHECKS, "wekalike.conformance.running"))
classifiers.__all__ += _CHECKS
