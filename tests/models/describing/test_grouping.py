import numpy as np
import pytest

from models.arrays import unit
from models.describing import Profile
from models.describing.confusion import torn_between
from models.describing.grouping import make_groups

NOUNS = ["card", "flight", "invoice", "password", "parcel", "battery", "hotel"]
VERBS = ["change", "cancel", "find"]


@pytest.fixture(scope="module")
def profiles(fast_encoder):
    names = [f"{verb}_{noun}" for noun in NOUNS for verb in VERBS]
    centroids = fast_encoder.embed([f"{name.replace('_', ' my ')}, the {name.split('_')[1]}" for name in names])
    return {name: Profile(name, [], [0], None, [], centroid) for name, centroid in zip(names, centroids, strict=True)}


def test_related_intents_form_a_group_under_the_word_that_they_share(profiles, fast_encoder):
    assert make_groups(profiles, {}, fast_encoder) == {name: name.split("_")[1].capitalize() for name in profiles}


def test_twenty_intents_have_only_the_groups_that_were_chosen(profiles, fast_encoder):
    few = dict(list(profiles.items())[:20])
    assert make_groups(few, {"find_card": "Wallet", "gone": "Old"}, fast_encoder) == {"find_card": "Wallet"}


def test_a_settled_group_stays_and_takes_in_new_intents_beside_it(profiles, fast_encoder):
    settled = {"change_card": "Wallet", "cancel_card": "Wallet", "find_card": "Lost", "find_hotel": "Travel"}
    groups = make_groups(profiles, settled, fast_encoder)
    assert groups.items() >= (settled | {"change_hotel": "Travel", "find_parcel": "Parcel"}).items()


def test_a_language_model_titles_groups_unless_its_title_is_off_topic(profiles, fast_encoder):
    def ask(chat):
        return "Title: Hotel bookings" if "hotel" in chat[-1][1] else "Title: Quantum physics"

    groups = make_groups(profiles, {}, fast_encoder, ask)
    assert (groups["find_hotel"], groups["find_card"]) == ("Hotel bookings", "Card")


def test_texts_are_torn_only_between_known_intents_that_both_fit_them():
    corners, between, stranger = np.eye(5, dtype=np.float32), [1, 0.9, 0, 0, 0], [0.1, 0, 0.1, 0, 1]
    rows = [*np.repeat(corners[:4], 10, axis=0), *[between] * 5, *[stranger] * 5, *[[0, 0, 1, 0.9, 0]] * 5]
    intents = np.array([*np.repeat(range(4), 10), *[0] * 10, *[2] * 5])
    pairs = torn_between(unit(np.array(rows, dtype=np.float32)), intents, among=np.array([True, True, True, False]))
    assert {pair: torn.tolist() for pair, torn in pairs.items()} == {(0, 1): [40, 41, 42, 43, 44]}
