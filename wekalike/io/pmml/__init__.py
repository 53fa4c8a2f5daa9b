"""Export of trained models as PMML 4.4.

`document` writes what every PMML file has, and `fields` declares attributes and labels. Each kind of model
has a module that writes its own element; `regression` for linear and logistic models, and `trees`.
"""

from wekalike.io.pmml.document import check_exportable, write_pmml

__all__ = ["check_exportable", "write_pmml"]
