"""The ``wekalike`` command."""

import atexit
import gc
import importlib
import io
import os
import re
import sys
from collections.abc import Sequence

from wekalike.cli.console import reported
from wekalike.runtime.errors import OptionError, suggestion
from wekalike.runtime.text import table_lines
from wekalike.runtime.version import VERSION

HELP_FLAGS = ("-h", "-help", "--help", "-synopsis")

# name: (module in the commands package, arguments, what it does)
COMMANDS = {
    "explore": ("explore", "[FILE]", "Open the Explorer, a page in the browser."),
    "experiment": ("experiment", "FILE... -W SCHEME...", "Compare classifiers on data sets."),
    "compare": ("compare", "RESULTS", "Test an experiment's results for significance."),
    "info": ("info", "FILE", "Describe a data file."),
    "convert": ("convert", "IN OUT", "Convert between ARFF, CSV, TSV and Parquet."),
    "samples": ("samples", "[FOLDER]", "Copy the sample data sets to datasets/."),
    "list": ("listing", "", "List the classifiers, filters, evaluators and searches."),
    "check": ("check", "CLASS", "Check that a plug-in keeps the contract."),
}
# The module that runs a scheme of each role.
_MODULES = {
    "classifier": "classifier.command",
    "filter": "commands.filtering",
    "evaluator": "commands.selecting",
    "search": "commands.selecting",
}

_CONVERTER = r"(?:weka\.core\.converters\.)?((?:Arff|CSV)(?:Loader|Saver)|TextDirectoryLoader)"

# Java's flags and Weka's launcher are skipped, so that a script needs only "java" replaced.
_JAVA_WITH_VALUE = ("-cp", "-classpath", "--class-path", "--add-opens", "--add-exports")
_JAVA_WORDS = ("weka.Run", "-no-scan", "-no-load", "-server", "-client", "-ea", "-da")
_JAVA_PREFIXES = ("-X", "-D", "-verbose", "--class-path=", "--add-opens=", "--add-exports=")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit status: 1 after a failure, or 2 if the flags are wrong."""
    if argv is None:
        _tune_process()
    return reported(lambda: _run(_without_java(sys.argv[1:] if argv is None else argv)))


def _tune_process() -> None:
    """Set up a process that is ours alone, before numpy is loaded."""
    # Idle OpenBLAS threads otherwise spin for a tenth of a second, on the cores that our threads need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "18")
    # Importing numba makes over 100,000 objects and no garbage, and nothing needs collecting on the way out.
    gc.set_threshold(300_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows would write "> table.tex" in the local code page, but every file of ours is UTF-8.
        keeps_encoding = sys.stdout.isatty() or "PYTHONIOENCODING" in os.environ
        sys.stdout.reconfigure(encoding=None if keeps_encoding else "utf-8", errors="backslashreplace")


def _without_java(argv: Sequence[str]) -> list[str]:
    tokens = [str(token) for token in argv]
    while tokens:
        if tokens[0] in _JAVA_WITH_VALUE:
            del tokens[:2]
        elif tokens[0] in _JAVA_WORDS or tokens[0].startswith(_JAVA_PREFIXES):
            del tokens[0]
        else:
            break
    return tokens


def _run(tokens: list[str]) -> int:
    if not tokens:
        print(_usage(), file=sys.stderr)
        return 2
    name, *arguments = tokens
    if name in (*HELP_FLAGS, "help"):
        if arguments:
            return _run([arguments[0], "-h"])
        print(_usage())
        return 0
    if name in ("-version", "--version"):
        print(f"wekalike {VERSION}")
        return 0
    if name.startswith("-"):
        raise OptionError(f"name a classifier, filter or command before {name}. -h gives examples.")
    if name in COMMANDS:
        return _run_module(f"commands.{COMMANDS[name][0]}", arguments)
    if name == "weka.core.Instances":
        return _run_module("commands.info", arguments)
    if converter := re.fullmatch(_CONVERTER, name):
        return _run_module("commands.weka_converters", converter[1], arguments)
    from wekalike.base.lookup import registry

    try:
        scheme = registry.create(name)
    except OptionError as error:
        if name.islower() and name.isalpha() and (near := suggestion(name, COMMANDS)):
            raise OptionError(f"there is no command, classifier or filter {name!r}.{near}") from error
        raise
    return _run_module(_MODULES[scheme.role], scheme, arguments)


def _run_module(module: str, *arguments: object) -> int:
    return int(importlib.import_module(f"{__name__}.{module}").run(*arguments))


def _usage() -> str:
    uses = {
        "CLASSIFIER -t FILE": "Train a classifier, and cross-validate it.",
        "FILTER -i IN -o OUT": "Filter a data file.",
        "EVALUATOR -i FILE": "Rank or select attributes.",
    } | {f"{name} {arguments}": purpose for name, (_, arguments, purpose) in COMMANDS.items()}
    rows = [[f"  wekalike {use}", purpose] for use, purpose in uses.items()]
    lines = "".join(f"{line}\n" for line in table_lines(rows, left=(0, 1)))
    return (
        f"Usage:\n{lines}\nAdd -h to any of them for its options. For example:\n"
        "  wekalike Logistic -h\n  wekalike Logistic -R 1 -t datasets/iris.arff"
    )
