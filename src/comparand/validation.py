"""Validating a parsed file with pydantic, with an error that names the key, its value and what was expected."""

import json
from collections.abc import Callable
from functools import cache
from inspect import signature
from typing import Any, TypeVar, get_args

from pydantic import TypeAdapter, ValidationError, ValidatorFunctionWrapHandler, WrapValidator
from pydantic_core import ErrorDetails, PydanticCustomError

T = TypeVar("T")

_OBJECT, _LIST = "an object with keys", "a list"
# pydantic words these in Python's types.
_EXPECTED = {"model_type": _OBJECT, "dataclass_type": _OBJECT, "dict_type": _OBJECT, "tuple_type": _LIST}
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def validated(kind: type[T], content: object) -> T:
    """`content` as the model or dataclass `kind`. Raises `ValueError` on its first fault; the caller adds the file."""
    try:
        result: T = _adapter(kind).validate_python(content)
    except ValidationError as error:
        # A misspelt key is also reported as a missing one, which helps less.
        fault = min(error.errors(), key=lambda fault: fault["type"] == "missing")
        raise ValueError(_explained(kind, fault)) from error
    return result


def expecting(description: str) -> WrapValidator:
    """An annotation that gives a union one message, in place of one for each member."""

    def validate(value: object, handler: ValidatorFunctionWrapHandler) -> object:
        try:
            return handler(value)
        except ValidationError as error:
            raise PydanticCustomError("expected", "Input should be {what}", {"what": description}) from error

    return WrapValidator(validate)


def shown(value: object) -> str:
    """The value as JSON, cut to 80 characters."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 80 else f"{text[:79]}…"


def _explained(kind: type, fault: ErrorDetails) -> str:
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in fault["loc"]).removeprefix(".")
    key = f'"{path}"' if path else "the content"
    match fault["type"]:
        case "missing":
            return f"{key} is missing."
        case "extra_forbidden" | "unexpected_keyword_argument":
            return f"{key} is an unknown key; expected one of {', '.join(_keys(kind, fault['loc'][:-1]))}."
        case "value_error":
            return f"in {key}, {fault['ctx']['error']}" if path else str(fault["ctx"]["error"])
        case "too_short":
            return f"{key} is empty."
    expected = _EXPECTED.get(fault["type"]) or fault["msg"].removeprefix("Input should be ")
    return f"{key} is {shown(fault['input'])}; expected {expected}."


def _keys(kind: Any, location: tuple[int | str, ...]) -> list[str]:
    """The keys of the class that is nested at `location` in `kind`."""
    for step in location:
        if isinstance(step, str):
            kind = signature(kind).parameters[step].annotation
            while get_args(kind):
                kind = get_args(kind)[0]
    return list(signature(kind).parameters)
