"""Forms that are made from `Option` declarations, so that a new scheme needs no code here."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from nicegui import ui

from wekalike.base.options import Option, OptionHandler
from wekalike.base.scheme import Scheme, SchemeListOption, SchemeOption, from_spec
from wekalike.base.specs import SpecOption
from wekalike.explorer.state.session import Session
from wekalike.explorer.state.settings import WHOLE, Settings, field_text, set_from_text, spec_text
from wekalike.explorer.widgets.common import FIELD, choice, fold, hint, icon_button, tell
from wekalike.explorer.widgets.file_dialog import choose_file
from wekalike.explorer.widgets.live import follow, live

_MOST_COLUMN_CHOICES = 2000


def scheme_form(
    session: Session,
    label: str,
    settings: Settings[Any],
    when_chosen: Callable[[], object] = lambda: None,
    is_open: bool = False,
) -> None:
    """Add a list of schemes, and the description and options of the chosen one."""

    def choose(name: str) -> None:
        if name != session.catalogue.name_of(settings.handler):
            if reason := settings.choose(name):
                tell(reason)
            when_chosen()

    def details() -> None:
        _purpose(settings.handler)
        fold(session, "Options", f"options of {label}", options, is_open)

    def options() -> None:
        Form(session, settings, settings.handler).fields()
        fold(session, "Description", "description", lambda: _description(settings.handler))

    def chosen() -> str | None:
        return session.catalogue.name_of(settings.handler)

    picker = choice(label, session.catalogue.labels(settings.handler.role), chosen(), choose)
    follow(chosen, lambda name: picker.set_value(name))
    _spec_field(f"{label} as text", settings, when_chosen)
    live(lambda: settings.layout, details, "stack")


def _spec_field(label: str, settings: Settings[Any], when_chosen: Callable[[], object]) -> None:
    """Add the scheme as one line of text, which can be pasted from Weka or from a book."""

    def text() -> str:
        return settings.faults[WHOLE].typed if WHOLE in settings.faults else spec_text(settings.handler)

    def fault() -> str | None:
        return settings.faults[WHOLE].message if WHOLE in settings.faults else None

    def take() -> None:
        if field.value != text():
            settings.choose(field.value or "")
            when_chosen()

    field = ui.input(label, validation=lambda _: fault()).props(f"{FIELD} spellcheck=false").classes("spec")
    field.on("keydown.enter", take).on("blur", take)
    follow(text, lambda spec: field.set_value(spec))
    follow(fault, lambda _: field.validate())


def _purpose(scheme: Scheme) -> None:
    hint(" ".join(scheme.globalInfo().partition("\n\n")[0].replace("`", "").split()))


def _description(scheme: Scheme) -> None:
    for paragraph in re.split(r"\n\s*\n", scheme.globalInfo().replace("`", "")):
        hint(" ".join(paragraph.split()))


@dataclass(frozen=True)
class Form:
    """The fields of ``owner``, which lies at ``prefix`` in ``settings``. ``store`` follows each change."""

    session: Session
    settings: Settings[Any]
    owner: OptionHandler
    prefix: str = ""
    store: Callable[[], None] = lambda: None

    def fields(self, names: Iterable[str] | None = None) -> None:
        """Add a field for each named option, or for all that have a flag: only those can be repeated."""
        declared = self.owner.declared
        options = [declared[name] for name in (declared if names is None else names) if declared[name].flag]
        for option in options:
            self._field(option)
        if not options and names is None:
            hint(f"{self.owner.title()} has no options.")

    def _field(self, option: Option[Any]) -> None:
        if isinstance(option, SchemeListOption):
            self._scheme_list(option)
        elif isinstance(option, SchemeOption):
            scheme = getattr(self.owner, option.name)
            self._nested(_label(option), option.help, scheme, self._path(option), partial(self._set, option))
        elif isinstance(option, SpecOption):
            self._helper(option)
        else:
            with ui.element().classes("field"):
                self._plain(option)
                hint(_help(option))

    def _path(self, option: Option[Any]) -> str:
        return self.prefix + option.name

    def _set(self, option: Option[Any], value: Any) -> None:
        setattr(self.owner, option.name, value)
        self.store()

    def _plain(self, option: Option[Any]) -> None:
        value, choices = getattr(self.owner, option.name), self._choices(option)
        if option.kind is bool:
            box = ui.checkbox(_label(option), value=bool(value)).props("dense")
            box.on_value_change(lambda event: self._edit(option, "", partial(self._set, option, event.value)))
        elif choices:
            words = (
                {"": "(none)" if option.metavar == "COLUMN" else "(default)"}
                if option.default is None
                else {}
            )
            words |= {word: word for word in [*choices, *([value] if value else [])]}
            choice(_label(option), words, value or "", partial(self._type, option))
        else:
            self._text(option)

    def _choices(self, option: Option[Any]) -> Sequence[str]:
        stage = self.session.data.stage
        if option.metavar == "COLUMN" and stage and len(stage.as_read.header) <= _MOST_COLUMN_CHOICES:
            # Inside a scheme, a column is one of those that the filters have left.
            return (stage.data if isinstance(self.owner, Scheme) else stage.as_read).header.names
        return option.choices if option.kind is str else ()

    def _text(self, option: Option[Any]) -> None:
        fault = self.settings.faults.get(self._path(option))
        text = fault.typed if fault else field_text(self.owner, option)
        # Each keystroke sets the option, or marks the field with the reason why it cannot.
        field = ui.input(_label(option), value=text, validation=lambda typed: self._type(option, typed or ""))
        field.props(f"{FIELD} spellcheck=false")
        if option.repeatable:
            field.props("type=textarea autogrow")
        field.error = fault.message if fault else None
        if option.metavar == "FILE":
            browse = partial(
                choose_file, self.session, _label(option), field.set_value, for_data=option.flag == "-T"
            )
            with field.add_slot("append"):
                icon_button(f"Choose the {option.name.replace('_', ' ')}", browse, "folder_open")

    def _type(self, option: Option[Any], typed: str) -> str | None:
        def change() -> None:
            set_from_text(self.owner, option, typed)
            self.store()

        return self._edit(option, typed, change)

    def _edit(self, option: Option[Any], typed: str, change: Callable[[], None]) -> str | None:
        return self.settings.edit(self._path(option), typed, change)

    def _rearrange(self, path: str, change: Callable[[], None]) -> None:
        if reason := self.settings.rearrange(path, "", change):
            self.settings.faults.pop(path)
            self.settings.layout += 1  # The list goes back to the scheme that is still there.
            tell(reason)

    def _nested(
        self, label: str, help: str, scheme: Scheme, path: str, put: Callable[[Scheme], None]
    ) -> None:
        def choose(name: str) -> None:
            self._rearrange(path, lambda: put(from_spec([name], scheme.role)))  # type: ignore[arg-type]

        catalogue = self.session.catalogue
        inner = replace(self, owner=scheme, prefix=f"{path}.")
        with ui.element().classes("nested stack"):
            choice(label, catalogue.labels(scheme.role), catalogue.name_of(scheme), choose)
            if help:
                hint(help)
            fold(self.session, f"Options of {scheme.title()}", f"{id(self.settings)} {path}", inner.fields)

    def _scheme_list(self, option: SchemeListOption[Any]) -> None:
        schemes, path = list(getattr(self.owner, option.name)), self._path(option)

        def splice(start: int, end: int, *new: Scheme) -> None:
            self._set(option, [*schemes[:start], *new, *schemes[end:]])

        def add(spec: str | list[str]) -> None:
            self._rearrange(path, lambda: splice(len(schemes), len(schemes), from_spec(spec, option.role)))

        for at, scheme in enumerate(schemes):
            with ui.element().classes("line member"):
                label = f"{option.role.capitalize()} {at + 1}"
                self._nested(label, "", scheme, f"{path}.{at}", partial(splice, at, at + 1))
                remove = partial(self._rearrange, path, partial(splice, at, at + 1))
                icon_button(f"Remove {label.lower()}", remove, "close")
        names = self.session.catalogue.labels(option.role)
        choice(f"Add to the {option.name.replace('_', ' ')}", names, None, lambda name: add([name]))
        with ui.element().classes("field"):
            typed = (
                ui.input("Or type one, and press Enter").props(f"{FIELD} spellcheck=false").classes("spec")
            )
            typed.on("keydown.enter", lambda: add(typed.value or ""))
            hint(option.help)

    def _helper(self, option: SpecOption[Any]) -> None:
        """Add a kernel or the like. Its owner holds it as text, which is written again after each change."""
        helper, path = option.parsed(getattr(self.owner, option.name)), self._path(option)
        inner = replace(self, owner=helper, prefix=f"{path}.", store=lambda: self._set(option, helper.spec()))
        with ui.element().classes("nested stack"):
            kinds = {name: name for name in option.kinds}
            choice(
                _label(option),
                kinds,
                helper.title(),
                lambda name: self._rearrange(path, partial(self._set, option, name)),
            )
            inner.fields()


def _label(option: Option[Any]) -> str:
    name = option.name.replace("_", " ")
    # A flag that switches something off would mislead beside a box that switches it on.
    has_flag = not (option.kind is bool and option.default)
    return name[0].upper() + name[1:] + f" ({option.flag})" * has_flag


def _help(option: Option[Any]) -> str:
    if option.kind is bool and option.default:
        return f"Untick for {option.flag}: {option.help}"
    if option.repeatable:
        return f"{option.help} Here, write one on each line."
    limits = option.limits()
    return f"{option.help} {limits.capitalize()}." if limits else option.help
