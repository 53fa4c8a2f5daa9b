"""What a field shows sets the same value again, for every option of every built-in scheme."""

import pytest

from wekalike.base.lookup import registry
from wekalike.base.scheme import SchemeListOption, SchemeOption, from_spec
from wekalike.explorer.state.catalogue import Catalogue
from wekalike.explorer.state.settings import (
    Settings,
    changed_options_text,
    field_text,
    set_from_text,
    spec_text,
)


@pytest.mark.parametrize("name", [entry.name for entry in registry.BUILT_IN])
def test_a_scheme_is_listed_and_its_fields_read_back(name):
    scheme = registry.create(name)
    assert Catalogue().name_of(scheme) == name
    before = scheme.getOptions()
    for option in scheme.listOptions():
        if (
            option.flag
            and option.kind is not bool
            and not isinstance(option, SchemeOption | SchemeListOption)
        ):
            set_from_text(scheme, option, field_text(scheme, option))
    settings = Settings(scheme)
    assert settings.choose(spec_text(scheme)) is None
    assert scheme.getOptions() == settings.checked().getOptions() == before


def test_a_repeated_flag_takes_a_line_for_each_use():
    tuner = registry.create("CVParameterSelection")
    option = next(option for option in tuner.listOptions() if option.flag == "-P")
    set_from_text(tuner, option, "C 0.1 0.5 5\n\nM 1 4 4\n")
    assert tuner.getOptions().count("-P") == 2
    assert [line[0] for line in field_text(tuner, option).splitlines()] == ["C", "M"]


def test_a_run_is_named_by_the_options_that_were_changed():
    assert changed_options_text(from_spec("J48 -C 0.25 -M 15")) == "J48 -M 15"
    assert changed_options_text(from_spec("Bagging -W J48 -- -U")) == "Bagging -W J48 -U"
