"""The query parameters of the lists that can be filtered."""

from pydantic import Field

from app.api.common import MAX_PAGE
from app.curation.filtering import FilterQuery
from app.store import Store
from app.store.filters import Filter
from app.store.paging import Paging


class ListQuery(FilterQuery):
    limit: int = Field(100, ge=1, le=MAX_PAGE)
    cursor: str | None = Field(None, max_length=500)
    """The last page's `next_cursor`."""

    @property
    def paging(self) -> Paging:
        return Paging(self.limit, self.cursor or None)


class SearchQuery(ListQuery):
    q: str | None = Field(None, max_length=200)
    """Only texts that contain this, in any letter case."""

    def only(self, store: Store, corpus_id: str) -> Filter:
        return super().only(store, corpus_id).containing(self.q)
