"""Running the conformance checks: from Python, from pytest, and for ``wekalike check``."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from wekalike.base.scheme import Scheme, from_spec
from wekalike.conformance.checks import CHECKS
from wekalike.conformance.selecting import SelectingSubject
from wekalike.conformance.subject import Skipped, Subject, described
from wekalike.data.instances import Instances
from wekalike.runtime import trust


class CheckResult(NamedTuple):
    """How one check went. ``detail`` is the fault, or the reason for a skip."""

    name: str
    status: Literal["passed", "failed", "skipped"]
    detail: str = ""


def run_checks(scheme: Scheme | type | str, data: Instances | None = None) -> list[CheckResult]:
    """Run every check on a scheme, given as an object, a class or a name with flags.

    The checks make their own data from the capabilities, unless ``data`` is given.
    """
    subject = _subject(_as_scheme(scheme), data)
    results = []
    for name in CHECKS:
        try:
            _run(name, subject)
            results.append(CheckResult(name, "passed"))
        except Skipped as reason:
            results.append(CheckResult(name, "skipped", str(reason)))
        except Exception as error:
            results.append(CheckResult(name, "failed", described(error)))
    return results


def parametrize_with_checks(schemes: Iterable[Scheme | type | str], data: Instances | None = None) -> Any:
    """Return a pytest decorator that passes each check of each scheme to a test, as ``check``.

    ``@parametrize_with_checks([MyLearner()])`` goes above ``def test_conforms(check): check()``.

    ``schemes`` lists objects, classes, or names with flags. ``data`` is as for `run_checks`.
    """
    import pytest

    def cases() -> Iterator[Any]:
        for scheme in map(_as_scheme, schemes):
            subject = _subject(scheme, data)
            for name in CHECKS:

                def check(name: str = name, subject: Subject = subject) -> None:
                    try:
                        _run(name, subject)
                    except Skipped as reason:
                        pytest.skip(str(reason))

                yield pytest.param(check, id=f"{scheme.title()}-{name}")

    return pytest.mark.parametrize("check", list(cases()))


def _as_scheme(scheme: Any) -> Any:
    if isinstance(scheme, str):
        return from_spec(scheme)
    return scheme() if isinstance(scheme, type) else scheme


def _subject(scheme: Scheme, data: Instances | None) -> Subject:
    return (SelectingSubject if scheme.role in ("evaluator", "search") else Subject)(scheme, data)


def _run(name: str, subject: Subject) -> None:
    if name in subject.inapplicable:
        raise Skipped(subject.inapplicable[name])
    for scheme in subject.scheme.family():
        if reason := dict(getattr(scheme, "skipped_checks", ())).get(name):
            raise Skipped(reason if scheme is subject.scheme else f"{scheme.title()}: {reason}")
    with trust.collecting(), warnings.catch_warnings():  # Odd data is meant to raise doubts.
        warnings.simplefilter("ignore")
        CHECKS[name](subject)
