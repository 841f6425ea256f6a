"""A small model-written export of each vendor, with its right result."""

import gzip

import pytest

from tests.formats.files import EXPECTED, FOLDER, load


@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.parametrize(("pack", "is_named"), [(bytes, True), (gzip.compress, False)])
def test_an_export_gives_its_customers_words_with_no_options(name, pack, is_named):
    loaded = load(pack((FOLDER / name).read_bytes()), name if is_named else "upload")
    assert sorted(loaded.texts) == sorted(EXPECTED[name]["texts"])
    assert {label for _, label in loaded.pairs} - {None} == set(EXPECTED[name]["labels"])
