from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Path
from pydantic import Field

from app.api.common import Body, Id, Listing, PagingDep, Read, ServiceDep, StoreDep
from app.errors import ConflictError, InvalidError
from app.store import aliases, models
from app.store.paging import page_of_list

router = APIRouter(prefix="/aliases", tags=["aliases"])
AliasName = Annotated[str, Path(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$", examples=["production"])]


class AliasUpdate(Body):
    model_id: Id = Field(examples=["mod_71c8e5a3f940"])
    save_unmatched_to: Id | None = None
    """A corpus that collects the alias's "none of these" traffic. Null stops that; left out, it stays as it is."""
    confirm: bool = False
    """Switch even though the new model lacks edits that the present one has."""


class AliasRead(Read):
    name: str = Field(examples=["production"])
    model_id: str
    previous_model_id: str | None
    save_unmatched_to: str | None
    updated_at: datetime


@router.get("", response_model=Listing[AliasRead])
def list_aliases(store: StoreDep, paging: PagingDep) -> Any:
    return page_of_list(aliases.every(store), paging)


@router.get("/{name}", response_model=AliasRead)
def get_alias(name: str, store: StoreDep) -> Any:
    return aliases.get(store, name)


@router.put("/{name}", response_model=AliasRead)
def put_alias(name: AliasName, body: AliasUpdate, service: ServiceDep) -> Any:
    """Create or switch an alias, which then stands wherever a model id does. No request is dropped."""
    if name.startswith("mod_"):
        raise InvalidError("An alias may not begin with `mod_`, as model ids do. Choose another name.")
    model = models.get(service.store, body.model_id)
    service.catalog.load(model)  # An alias must never point at what cannot be served.
    saving = body.save_unmatched_to if "save_unmatched_to" in body.model_fields_set else ...
    alias = aliases.point(service.store, name, model.id, saving, confirmed=body.confirm)
    service.catalog.refresh()
    return alias


@router.post("/{name}/rollback", response_model=AliasRead)
def roll_back_alias(name: str, service: ServiceDep, confirm: bool = False) -> Any:
    """Switch back to the model that the alias pointed at before."""
    if not (previous := aliases.get(service.store, name).previous_model_id):
        raise ConflictError(f"The alias {name!r} has no earlier model to go back to. PUT the model that you want.")
    return put_alias(name, AliasUpdate(model_id=previous, confirm=confirm), service)


@router.delete("/{name}", status_code=204)
def delete_alias(name: str, service: ServiceDep) -> None:
    aliases.remove(service.store, name)
    service.catalog.refresh()
