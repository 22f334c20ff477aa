"""A route for each row of the table of actions."""

from inspect import Parameter, Signature, getdoc
from typing import Annotated, Any, get_args

from fastapi import APIRouter, Body, Form, Header, Path, Query, Response, UploadFile
from pydantic import BaseModel, ConfigDict
from pydantic.fields import FieldInfo

from leaderboard.service.access import MAINTAINER, name_roles
from leaderboard.service.actions import ACTIONS
from leaderboard.service.calls import Action, model_of
from leaderboard.service.records import AboutARow, Receipt
from leaderboard.standings.records import Row
from leaderboard.web.api import API_PREFIX
from leaderboard.web.api.dependencies import REFUSALS, Credentials, TheService

router = APIRouter(responses=REFUSALS)

_SENDER = Header(
    default_factory=str,
    alias="Idempotency-Key",
    description="A random secret of 16 characters or more, sent again with a retry. A request "
    "whose answer was lost can then be repeated for a day, from anywhere. Without it, for an hour "
    "from the same network address.",
)


class NewKey(BaseModel):
    key: str


def _add_route(action: Action[..., Any]) -> None:
    def endpoint(
        service: Any, credentials: Any, response: Response, form: Any = (), **fields: Any
    ) -> Any:
        fields |= {name: value for name, value in form if name in form.model_fields_set}
        if file := fields.get("file"):
            fields |= {"file": file.file.read(), "filename": file.filename or ""}
        answer = action.perform(service, fields, **credentials)
        if isinstance(answer, Receipt):
            response.headers["Location"] = f"{API_PREFIX}/submissions/{answer.row.id}"
        return _as_json(answer)

    method, path, *status = action.route.split()
    inputs = {"service": TheService, "credentials": Credentials, "response": Response}
    endpoint.__signature__ = Signature(  # type: ignore[attr-defined]
        [
            Parameter(name, Parameter.KEYWORD_ONLY, annotation=annotation)
            for name, annotation in (inputs | _inputs(action, method, path)).items()
        ]
    )
    answer = _answer_model(action.signature.return_annotation)
    router.add_api_route(
        path,
        endpoint,
        methods=[method],
        name=action.name,
        description=f"{getdoc(action.function)}\n\nFor {name_roles(action.who)}.",
        tags=["Maintainers" if action.who == MAINTAINER else "Teams"],
        response_model=answer,
        status_code=int(status[0]) if status else 200 if answer else 204,
    )


def _inputs(action: Action[..., Any], method: str, path: str) -> dict[str, Any]:
    """The action's fields, each where HTTP carries it: in the path, the query, a form or JSON."""
    in_path = {name: field for name, field in action.fields.items() if f"{{{name}" in path}
    rest = {name: field for name, field in action.fields.items() if name not in in_path}
    inputs: dict[str, Any] = {
        name: Annotated[str, Path(description=field.description)] for name, field in in_path.items()
    }
    title = action.name.title().replace("_", "")
    if method == "GET":
        return inputs | ({"form": Annotated[model_of(title, rest), Query()]} if rest else {})
    if rest.pop("filename", None):
        form = model_of(title, rest | {"file": FieldInfo(annotation=UploadFile)})
        inputs["form"] = Annotated[form, Form(media_type="multipart/form-data")]
    elif rest:
        form = model_of(title, rest, __config__=ConfigDict(extra="forbid"))
        is_needed = any(field.is_required() for field in rest.values())
        inputs["form"] = Annotated[form, Body() if is_needed else Body(default_factory=form)]
    return inputs | {"sender": Annotated[str, _SENDER]}


def _answer_model(returned: Any) -> Any:
    if items := get_args(returned):
        return list[_answer_model(items[0])]  # type: ignore[misc]
    if returned and issubclass(returned, AboutARow):
        fields = {name: field for name, field in returned.model_fields.items() if name != "row"}
        return model_of(returned.__name__, fields, __base__=Row)
    return NewKey if returned is str else returned


def _as_json(answer: object) -> object:
    if isinstance(answer, list):
        return list(map(_as_json, answer))
    if isinstance(answer, AboutARow):
        return answer.flat()
    return NewKey(key=answer) if isinstance(answer, str) else answer


for _action in ACTIONS.values():
    _add_route(_action)
