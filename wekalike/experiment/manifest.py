"""What is needed to repeat an experiment: versions, options and hashes."""

import platform
import sys
from collections.abc import Sequence
from typing import Any

from wekalike.experiment.inputs import Dataset, SchemeEntry
from wekalike.experiment.results.table import FORMAT_VERSION
from wekalike.experiment.splits import ExperimentSettings
from wekalike.runtime.version import VERSION


def manifest(
    settings: ExperimentSettings, datasets: Sequence[Dataset], schemes: Sequence[SchemeEntry]
) -> dict[str, Any]:
    """Return the content of experiment.json."""
    import scipy

    packages = {module.partition(".")[0] for each in schemes for module in each.trace.modules}
    versions = {
        name: getattr(sys.modules.get(name), "__version__", None) for name in sorted({"numpy", *packages})
    }
    return {
        "format_version": FORMAT_VERSION,
        "versions": {
            "wekalike": VERSION,
            "python": platform.python_version(),
            "scipy": scipy.__version__,
            **{name: str(version) for name, version in versions.items() if version},
        },
        "platform": f"{sys.platform} {platform.machine()}",
        "settings": settings.option_values() | {"folds": settings.fold_count()},
        "data": [_describe(each) for each in datasets],
        "schemes": [
            {
                "name": key.name or None,
                "spec": key.spec(),
                "version_id": key.version,
                "sha256": trace.fingerprint,
            }
            for key, _, trace in schemes
        ],
    }


def _describe(dataset: Dataset) -> dict[str, Any]:
    target = dataset.data.classAttribute()
    return {
        "name": dataset.name,
        "path": dataset.path,
        "file_sha256": dataset.file_sha256,
        "content_sha256": dataset.fingerprint,
        "rows": len(dataset.data),
        "attributes": dataset.data.numAttributes(),
        "class": target.name(),
        "first_label": target.labels[0] if target.labels else None,
    }
