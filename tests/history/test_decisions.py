"""No decision is undone by a job, by another person unseen, or by an earlier decision."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.store import models, results
from tests.fixtures.client import as_csv, ok, refused
from tests.fixtures.topics import rows, topic_of


class Team:
    """A corpus of four topics, two of them labeled, with its first model."""

    def __init__(self, api):
        self.api, self.corpus = api, api.upload(rows())
        self.first = self.job()
        self.rows = api.rows(self.corpus)

    def job(self, **options):
        return self.api.discover(self.corpus, **{"n_intents": 4} | options)

    def row(self, topic, index=-1):
        return [row for row in self.rows if topic_of(row["text"]) == topic][index]

    def homes(self, model, topic):
        return Counter(row["intent_name"] for row in self.api.export(model) if topic_of(row["text"]) == topic)

    def name(self, model, topic):
        return self.homes(model, topic).most_common(1)[0][0]

    def id(self, model, topic):
        return self.api.intents(model)[self.name(model, topic)]["id"]

    def name_of(self, model, row):
        """The intent's name, once it is checked against `classify`."""
        [stored] = [each for each in self.api.export(model) if each["id"] == row["id"]]
        assert self.api.intent_ids(model, [row["text"]]) == [stored["intent_id"]]
        return stored["intent_name"]

    def label(self, row, label, **options):
        return self.api.label(self.corpus, {row["id"]: label}, **options)

    def label_of(self, row):
        return next(each["label"] for each in self.api.rows(self.corpus) if each["id"] == row["id"])

    def edit(self, model, kind, topic, **change):
        return self.api.edit(model, kind, intent_id=self.id(model, topic), **change)

    def merge(self, model, topic, into):
        return self.api.edit(model, "merge", intent_ids=[self.id(model, topic)], into=self.id(model, into))

    def move(self, model, row, topic):
        return self.api.edit(model, "move", utterance_ids=[row["id"]], intent_id=topic and self.id(model, topic))

    def attempt(self, model, **body):
        return self.api.post(f"/v1/models/{model}/edits", json=body, headers={"If-Match": "*"})

    def history(self):
        return self.api.items(f"/v1/corpora/{self.corpus['id']}/decisions")

    def queue(self, model, **options):
        return [row["id"] for row in self.api.items(f"/v1/models/{model}/review", limit=1000, **options)]


@pytest.fixture
def team(local):
    return Team(local)


@pytest.mark.parametrize("kind", ["rename", "merge", "dismiss"])
@pytest.mark.parametrize("with_a_job_between", [False, True])
def test_a_label_in_a_new_intents_name_follows_that_intent(team, kind, with_a_job_between):
    row, old_name = team.row("password"), team.name(team.first, "password")
    team.label(row, old_name)
    model = team.job() if with_a_job_between else team.first
    if kind == "merge":
        team.merge(model, "password", into="refund")
    else:
        team.edit(model, kind, "password", **({"name": "log_in"} if kind == "rename" else {}))
    expected = {"rename": "log_in", "merge": "refund", "dismiss": None}[kind]

    for heir in (team.job(), team.job()):
        assert old_name not in team.api.intents(heir)
        assert team.name_of(heir, row) == team.name(heir, "password") == expected
    assert team.label_of(row) == (expected or old_name)


def test_one_unusual_row_labeled_with_a_new_intents_name_does_not_carry_the_intent_off(team):
    row, name = team.row("password"), team.name(team.first, "invoice")
    team.label(row, name)
    heir = team.job()

    assert team.name_of(heir, row) == team.name(heir, "invoice") == name
    assert team.name(heir, "password") == team.name(team.first, "password")


def test_an_intent_that_a_job_did_not_find_takes_no_row_that_was_decided_otherwise(team):
    rejected, labeled = team.row("password"), team.row("password", -2)
    team.label(rejected, False)
    team.label(labeled, "refund")
    job = team.api.start_job(team.corpus, n_intents=2)
    team.edit(team.first, "rename", "password", name="log_in")
    heir = team.api.finished(job)["model_id"]

    assert team.name(heir, "password") == "log_in"
    assert [team.name_of(heir, row) for row in (rejected, labeled)] == [None, "refund"]


def test_a_label_that_differs_only_in_case_spacing_or_underscores_joins_its_intent(team):
    team.edit(team.first, "rename", "password", name="reset_password")
    before = {name: each["id"] for name, each in team.api.intents(team.first).items()}
    team.label(team.row("password"), "Reset Password")
    team.label(team.row("invoice"), team.name(team.first, "invoice").upper().replace("_", " "))
    team.api.add(team.corpus, [("forgot my login credentials", "RESET  PASSWORD")])

    assert {name: each["id"] for name, each in team.api.intents(team.job()).items()} == before


def test_a_files_label_stays_with_its_intent_when_another_takes_its_name(team):
    team.edit(team.first, "rename", "refund", name="money_back")
    team.edit(team.first, "rename", "invoice", name="refund")
    team.label(team.row("invoice"), "refund")
    heir = team.job()

    assert [team.name_of(heir, row) for row in (team.row("refund", 0), team.row("invoice"))] == ["money_back", "refund"]


def test_edits_to_unrelated_models_all_reach_the_next_job(team):
    other = team.job()
    team.edit(other, "rename", "password", name="log_in")
    team.edit(other, "rename", "refund", name="overruled")
    late = team.edit(team.first, "accept", "password")
    team.edit(team.first, "rename", "refund", name="money_back")
    team.edit(team.first, "dismiss", "invoice")
    heir = team.job()

    assert other in late["warning"]
    assert {name: each["known"] for name, each in team.api.intents(heir).items()}.items() >= {
        ("log_in", True),
        ("money_back", True),
    }
    assert [team.name(heir, topic) for topic in ("password", "refund", "invoice")] == ["log_in", "money_back", None]
    assert ok(team.api.get(f"/v1/models/{heir}"))["n_edits"] == 5


def test_an_edit_that_contradicts_a_merge_on_another_model_is_refused(team):
    team.edit(team.first, "accept", "invoice")
    team.merge(team.job(), "invoice", into="refund")
    refusal = team.attempt(team.first, kind="dismiss", intent_id=team.id(team.first, "invoice"))

    assert "was merged into refund on another model" in refused(refusal, 409)


@pytest.mark.parametrize("with_a_base", [False, True])
def test_a_job_applies_what_was_decided_while_it_ran(team, with_a_base):
    model, moved, labeled, rejected = team.first, team.row("refund"), team.row("refund", -2), team.row("refund", -3)
    job = team.api.start_job(team.corpus, n_intents=4, **({"base_model_id": model} if with_a_base else {}))
    team.move(model, moved, "password")
    team.edit(model, "rename", "password", name="log_in")
    team.merge(model, "invoice", into="delivery")
    [part] = team.edit(model, "split", "delivery")["new_intent_ids"]
    team.api.edit(model, "rename", intent_id=part, name="billing")
    team.api.label(team.corpus, {labeled["id"]: "brand new", rejected["id"]: False})
    heir = team.api.finished(job)["model_id"]

    for each in (heir, team.job(n_intents=5)):
        assert [team.name(each, topic) for topic in ("password", "invoice")] == ["log_in", "billing"]
        assert [team.name_of(each, row) for row in (moved, labeled, rejected)] == ["log_in", "brand new", None]
        assert team.id(each, "password") == team.id(model, "password")


def test_a_job_drops_what_was_undone_while_it_ran(team):
    model, before = team.first, team.api.export(team.first)
    edits = [
        team.edit(model, "rename", "refund", name="money_back"),
        team.move(model, team.row("refund"), "password"),
        team.merge(model, "invoice", into="password"),
        team.edit(model, "split", "delivery"),
    ]
    job = team.api.start_job(team.corpus, n_intents=4)
    for edit in edits:
        team.api.edit(model, "undo", revision=edit["revision"])
    heir = team.api.finished(job)["model_id"]

    assert [row["intent_name"] for row in team.api.export(heir)] == [row["intent_name"] for row in before]


def test_an_edit_that_lands_while_the_model_is_being_saved_is_in_it(team, monkeypatch):
    stage = results.stage_members

    def stage_then_edit(*arguments):
        stage(*arguments)
        team.merge(team.first, "invoice", into="refund")

    monkeypatch.setattr(results, "stage_members", stage_then_edit)
    heir = team.job()

    assert team.name_of(heir, team.row("invoice")) == "refund"
    assert len(team.api.intents(heir)) == 3


def test_an_inherited_edit_can_be_undone_even_after_its_model_is_gone(team):
    invoices = team.name(team.first, "invoice")
    team.merge(team.first, "invoice", into="refund")
    team.edit(team.first, "rename", "delivery", name="shipping")
    team.edit(team.first, "dismiss", "password")
    team.job()
    ok(team.api.delete(f"/v1/models/{team.first}"), 204)
    for decision in team.history()[1:]:
        assert ok(team.api.undo(team.corpus, decision["number"]))["undone_at"]
    heir = team.job()

    assert [team.name(heir, topic) for topic in ("invoice", "delivery", "password")] == [invoices, "delivery", None]


def test_a_job_with_no_base_starts_afresh_and_so_do_its_heirs(team):
    team.edit(team.first, "dismiss", "password")
    team.label(team.row("invoice"), "billing")
    afresh = team.job(base_model_id=None)
    team.edit(afresh, "rename", "refund", name="money_back")
    heir = team.job()

    assert [team.name(heir, topic) for topic in ("refund", "invoice")] == ["money_back", "billing"]
    assert team.name(heir, "password")


def test_of_a_label_and_a_move_the_later_holds_in_exports_and_in_every_later_job(team):
    relabeled, moved = team.row("refund", 0), team.row("refund")
    team.label(moved, "refund")
    team.move(team.first, relabeled, "delivery")
    team.move(team.first, moved, "delivery")
    team.label(relabeled, "refund")
    exported = team.api.training_data(team.first)

    assert [name for name in exported if relabeled["text"] in exported[name]] == ["refund"]
    assert [name for name in exported if moved["text"] in exported[name]] == ["delivery"]
    for heir in (team.job(), team.job()):
        assert [team.name_of(heir, row) for row in (relabeled, moved)] == ["refund", "delivery"]


def test_a_later_label_restores_a_dismissed_intent_but_a_repeated_one_does_not(team):
    team.edit(team.first, "dismiss", "refund")
    team.label(team.row("refund", 0), "refund")
    assert team.name(team.job(), "refund") is None

    team.label(team.row("refund"), "refund")
    assert team.history()[0]["summary"].endswith("as refund, which restores refund")
    assert team.name(team.job(), "refund") == "refund"


def test_two_people_who_label_one_row_see_each_other_and_an_undo_takes_back_one_label(team):
    row, path = team.row("password"), f"/v1/corpora/{team.corpus['id']}"
    seen = {"If-Match": str(ok(team.api.get(path))["revision"])}

    def label(row, name):
        return team.api.put(
            f"{path}/labels", json={"labels": [{"utterance_id": row["id"], "label": name}]}, headers=seen
        )

    first = ok(label(row, "log_in"))["revision"]
    assert "log_in" in refused(label(row, "account"), 412)
    ok(label(team.row("invoice"), "billing"))

    second = team.label(row, "account")
    assert team.history()[0]["summary"] == f"Labeled row {row['id']} as account"
    ok(team.api.undo(team.corpus, second))
    assert team.label_of(row) == "log_in"
    assert "already" in refused(team.api.undo(team.corpus, second), 409)

    team.label(row, "account")
    ok(team.api.undo(team.corpus, first))
    assert team.label_of(row) == "account"


def test_a_label_is_in_training_exports_at_once(team):
    corrected, novel, rejected = team.row("refund"), team.row("password"), team.row("invoice")
    team.api.add(team.corpus, [("fix my brake", None)])
    appended = team.api.rows(team.corpus)[-1]
    team.edit(team.first, "rename", "delivery", name="shipping")
    labels = [(corrected, "delivery"), (novel, "log_in"), (rejected, False), (appended, "shipping")]
    team.api.label(team.corpus, {row["id"]: label for row, label in labels})
    exported = team.api.training_data(team.first, min_confidence=0)

    homes = [[name for name in exported if row["text"] in exported[name]] for row, _ in labels]
    assert homes == [["shipping"], ["log_in"], [], ["shipping"]]


def test_the_queue_asks_nothing_that_has_been_decided(team):
    odd, rejected = team.row("invoice", 0), team.row("refund")
    team.api.add(team.corpus, [(odd["text"], "delivery")])
    model = team.job()
    assert team.queue(model, kind="mislabeled") == [odd["id"]]
    team.api.label(team.corpus, {odd["id"]: "delivery", rejected["id"]: False})
    team.edit(model, "dismiss", "password")
    dismissed = {row["id"] for row in team.rows if topic_of(row["text"]) == "password"}

    for each in (model, team.job()):
        assert team.queue(each, kind="mislabeled") == []
        assert team.queue(each)
        assert not set(team.queue(each)) & {rejected["id"], *dismissed}


def test_a_merge_cannot_be_undone_from_under_a_split_of_its_result(team):
    merge = team.merge(team.first, "invoice", into="refund")
    team.edit(team.first, "split", "refund")

    assert "later edit" in refused(team.attempt(team.first, kind="undo", revision=merge["revision"]), 409)


def test_labeled_rows_that_a_split_took_from_their_label_stay_where_it_put_them(team):
    team.merge(team.first, "delivery", into="refund")
    team.edit(team.first, "split", "refund")
    labeled = [team.row(topic, 0) for topic in ("refund", "delivery")]
    expected = [team.name_of(team.first, row) for row in labeled]

    assert len(set(expected)) == 2
    assert [team.name_of(team.job(), row) for row in labeled] == expected


def test_edits_that_accept_any_revision_never_get_a_412(team):
    intent_id = team.id(team.first, "password")
    with ThreadPoolExecutor(4) as pool:
        made = pool.map(lambda name: team.api.edit(team.first, "rename", intent_id=intent_id, name=name), "abcdefgh")

        assert sorted(edit["revision"] for edit in made) == list(range(1, 9))


def replace_labels(team, labels):
    files = {"file": ("new.csv", as_csv([(text, labels.get(label, label)) for text, label in rows()]))}
    ok(team.api.put(f"/v1/corpora/{team.corpus['id']}/imports/{team.corpus['import_id']}", files=files))


def test_a_respelt_label_keeps_its_intent(team):
    team.move(team.first, team.row("refund"), "delivery")
    replace_labels(team, {"delivery": "Shipping"})

    for heir in (team.job(), team.job()):
        assert team.api.intents(heir)["Shipping"]["id"] == team.id(team.first, "delivery")
        assert team.name_of(heir, team.row("refund")) == "Shipping"


def test_a_renamed_intent_outlives_its_label(team):
    team.edit(team.first, "rename", "refund", name="money_back")
    replace_labels(team, {"refund": None})
    heir = team.job()

    assert team.id(heir, "refund") == team.id(team.first, "refund")
    assert team.homes(heir, "refund")["money_back"] >= 36


@pytest.mark.parametrize("topic", ["refund", "password"])
def test_labels_in_an_edited_intents_name_train_it_as_one_cluster(team, topic):
    team.edit(team.first, "rename", topic, name="mine")
    team.api.add(team.corpus, [(team.row(topic, -index)["text"], "mine") for index in range(1, 11)])

    for heir in (team.job(), team.job()):
        assert team.api.intents(heir)["mine"]["id"] == team.id(team.first, topic)
        assert team.api.service.catalog.load(models.get(team.api.service.store, heir)).model.classifier.n_clusters == 4


def test_every_member_of_a_merged_intent_stays_in_it(team):
    team.merge(team.first, "invoice", into="password")
    name = team.name(team.first, "password")
    members = {row["id"] for row in team.api.export(team.first) if row["intent_name"] == name}

    assert {row["intent_name"] for row in team.api.export(team.job()) if row["id"] in members} == {name}


def test_rows_labeled_inside_an_edited_intent_draw_in_their_likes(team):
    mixed = team.job(n_intents=3, base_model_id=None)
    assert team.name(mixed, "password") == team.name(mixed, "invoice")
    team.api.edit(mixed, "rename", intent_id=team.id(mixed, "password"), name="accounts")
    team.api.label(team.corpus, {team.row("invoice", index)["id"]: "billing" for index in range(5)})

    model = team.job()

    assert (team.homes(model, "invoice"), team.homes(model, "password")) == ({"billing": 40}, {"accounts": 40})
