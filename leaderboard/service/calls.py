"""How an action is carried out: who may, in one transaction, and once however often it is sent."""

import inspect
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError, create_model
from pydantic.fields import FieldInfo
from sqlalchemy.orm import Session

from leaderboard.service import quotas, repeats
from leaderboard.service.access import Identity, Role, identify, require_role, require_unblocked
from leaderboard.service.core import Service, find_entry
from leaderboard.service.errors import NotSignedInError, describe_problems
from leaderboard.service.rounds import final_results
from leaderboard.service.rows import live_rows
from leaderboard.standings.records import Row
from leaderboard.store.log import record
from leaderboard.store.tables import Entry
from scoring.errors import InputError

Fields = ParamSpec("Fields")
Answer = TypeVar("Answer")


class Call(ExitStack):
    """What an action's function works with. All that it does is committed together, or nothing."""

    def __init__(self, service: Service, who: Identity, *, only_reads: bool = False) -> None:
        super().__init__()
        self.service, self.who, self.only_reads = service, who, only_reads

    @cached_property
    def session(self) -> Session:
        """A change locks the store from the first use of this, so slow work goes before."""
        if self.only_reads:
            return self.enter_context(self.service.store.read())
        session = self.enter_context(self.service.store.change())
        require_unblocked(session, self.who)
        return session

    def log(self, entry: Entry | None, action: str, reason: str = "") -> None:
        """For a team, this counts as one of the day's edits."""
        quotas.require_edit_quota(self.session, self.who)
        record(self.session, entry, self.who.label, action, reason, team_id=self.who.team_id)

    def row(self, entry: Entry) -> Row:
        return live_rows(self.service, self.session, [entry])[0]


@dataclass(frozen=True)
class Action(Generic[Fields, Answer]):
    function: Callable[Concatenate[Call, Fields], Answer]
    """Gives the action its name, its help and its fields. `details` stands for the fields in it."""
    who: tuple[Role, ...]
    """Empty for anyone."""
    route: str
    """The method and path in the HTTP API, and the status if it is 201."""
    command: str = ""
    """The operator's command, with its arguments in capitals. The other fields are options."""
    done: str = ""
    """What to tell the caller if the function returns nothing."""
    runs_again: bool = False
    """The function knows a repetition by itself, as does any that returns a key."""

    def __call__(
        self, service: Service, who: Identity, *args: Fields.args, **kwargs: Fields.kwargs
    ) -> Answer:
        require_role(who, self.who, is_member=who.team_id is not None)
        with Call(service, who, only_reads=self.route.startswith("GET")) as call:
            act = partial(self.function, call, *args, **kwargs)
            if call.only_reads or self.runs_again or self.signature.return_annotation is str:
                return act()
            given = self.signature.bind(who.label, *args, **kwargs).arguments
            if "details" in given:
                given["details"] = given["details"].model_dump(exclude_unset=True)
            entry = find_entry(call.session, given["entry_id"]) if "entry_id" in given else None
            request = f"{self.name} {who.team_id} {given!r}"
            if entry and who.is_maintainer and final_results(service, call.session).get(entry.id):
                # The same words about its final lines are another decision, and not in its log.
                request, entry = f"final {request}", None
            return repeats.once(call.session, request, entry, act, self._answers)

    def perform(self, service: Service, fields: Mapping[str, Any], **credentials: Any) -> Any:
        """For a request from outside. `credentials` are the arguments of `identify`."""
        try:
            who = identify(service, **credentials)
        except NotSignedInError:
            # The caller's key may be dead because this very request has replaced it.
            with service.store.read() as session:
                key = repeats.recall_key(session, Identity(**credentials), self.name)
            if key:
                return key
            raise
        return self.apply(service, who, fields)

    def apply(self, service: Service, who: Identity, fields: Mapping[str, Any]) -> Answer:
        """With the fields side by side and unchecked, as a form has them."""
        try:
            form = self._form.model_validate(fields)
        except ValidationError as error:
            raise InputError(describe_problems(error.errors())) from None
        arguments = {name: value for name, value in form if name in self.signature.parameters}
        if details := self.signature.parameters.get("details"):
            arguments["details"] = details.annotation(**form.model_dump(exclude_unset=True))
        run: Callable[..., Answer] = self.__call__
        return run(service, who, **arguments)

    @property
    def name(self) -> str:
        return self.function.__name__

    @cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.function)

    @cached_property
    def fields(self) -> dict[str, FieldInfo]:
        fields: dict[str, FieldInfo] = {}
        for name, each in list(self.signature.parameters.items())[1:]:
            field = FieldInfo.from_annotation(each.annotation)
            if each.default is not each.empty:
                field = FieldInfo.from_annotated_attribute(each.annotation, each.default)
            fields |= each.annotation.model_fields if name == "details" else {name: field}
        return fields

    @cached_property
    def _form(self) -> type[BaseModel]:
        return model_of(self.name, self.fields)

    @cached_property
    def _answers(self) -> TypeAdapter[Answer]:
        return TypeAdapter(self.signature.return_annotation)


def model_of(name: str, fields: Mapping[str, FieldInfo], **options: Any) -> type[BaseModel]:
    options |= {key: (field.annotation, field) for key, field in fields.items()}
    model: type[BaseModel] = create_model(name, **options)
    return model
