"""``wekalike check``."""

import textwrap

from wekalike.base.options import Option, OptionHandler, parse_flags
from wekalike.base.scheme import from_spec
from wekalike.base.tokens import splitOptions
from wekalike.cli.classifier.flags import ClassifierFlags
from wekalike.cli.commands.filtering import FilterFlags
from wekalike.cli.commands.selecting import SelectionFlags
from wekalike.cli.files import InputFile, check_files
from wekalike.cli.help import asks_for_help, describe
from wekalike.cli.reading import ReadingFlags
from wekalike.conformance.checks import CHECKS
from wekalike.conformance.running import run_checks
from wekalike.runtime.errors import OptionError
from wekalike.runtime.text import table_lines

_COMMAND_FLAGS: dict[str, type[OptionHandler]] = {
    "classifier": ClassifierFlags,
    "filter": FilterFlags,
    "evaluator": SelectionFlags,
}
_DETAIL = textwrap.TextWrapper(
    110, initial_indent=" " * 11, subsequent_indent=" " * 11, break_on_hyphens=False, break_long_words=False
)


class Check(OptionHandler):
    """Usage: wekalike check CLASS [its options] [-t FILE]

    Checks that a scheme keeps the contract. CLASS is a name, module:Class or file.py:Class.
    The exit status is 1 if a check fails.
    """

    data = InputFile[str | None](None, "-t", "Check on this data, not on generated data.")
    target = Option("last", "-c", "The class of that data: a name, first, last or a number.")


def run(argv: list[str]) -> int:
    """Run the checks, and print a line for each."""
    flags, reading = Check(), ReadingFlags()
    if asks_for_help(argv):
        print(describe(flags))
        return 0
    if not argv or argv[0].startswith("-"):
        raise OptionError("name the class to check first, as in: wekalike check my_learner.py:MyLearner")
    quoted = splitOptions(argv[0]) if " -" in argv[0] else argv[:1]
    scheme = from_spec(quoted[:1])
    # A flag that the scheme's own command already has is an error here, as it would be there.
    if command := _COMMAND_FLAGS.get(scheme.role):
        parse_flags([], [command(), reading, scheme.makeCopy()])
    parse_flags([*quoted[1:], *argv[1:]], [flags, reading, scheme])
    check_files(flags, scheme)
    outcomes = run_checks(scheme, None if flags.data is None else reading.read(flags.data, flags.target))
    rows = [
        ["FAILED" if status == "failed" else status, name, str(CHECKS[name].__doc__)]
        for name, status, _ in outcomes
    ]
    lines = table_lines(rows, left=(0, 1, 2), widths=(9, 18, 0), gap="")
    for line, outcome in zip(lines, outcomes, strict=True):
        print(line)
        if outcome.detail:
            print(_DETAIL.fill(outcome.detail))
    statuses = [outcome.status for outcome in outcomes]
    totals = ", ".join(f"{statuses.count(status)} {status}" for status in ("passed", "failed", "skipped"))
    print(f"\n{scheme.title()}: {totals}")
    return int("failed" in statuses)
