"""Derives the schema of each method's `params` from its dataclass."""

from dataclasses import fields
from typing import Any, get_type_hints

from pydantic import BaseModel, Field, ValidationError, create_model

from app.api.common import Body
from models.methods import METHODS


def _schema(method: str, parameters: type[Any]) -> type[BaseModel]:
    types, defaults = get_type_hints(parameters), parameters()
    definitions: dict[str, Any] = {
        field.name: (types[field.name], Field(getattr(defaults, field.name), **field.metadata))
        for field in fields(parameters)
    }
    return create_model(f"{method.title().replace('_', '')}Parameters", __base__=Body, **definitions)


SCHEMAS = {method: _schema(method, parameters) for method, parameters in METHODS.items()}


def checked(method: str, params: dict[str, Any]) -> dict[str, Any]:
    """The parameters that the client set, or a ValueError that names the bad ones."""
    try:
        given = SCHEMAS[method].model_validate(params).model_dump(exclude_unset=True)
    except ValidationError as error:
        faults = "; ".join(f"params.{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        raise ValueError(f"{faults}. {method} takes {', '.join(SCHEMAS[method].model_fields)}") from error
    METHODS[method](**given)
    return given
