import pytest

from models.inference.reasons import JudgedTurn, main_turn, reason_turns


@pytest.mark.parametrize(
    ("turns", "main", "reasons"),
    [
        ([("a", True, 0), ("b", True, 1), ("a", True, 2)], 0, [0, 1]),
        ([(None, True, 0), ("b", True, 1)], 1, [1]),
        ([("greet", True, 1), ("a", True, 0)], 1, [1, 0]),
        ([(None, False, 0), (None, True, 1)], 1, []),
        ([(None, False, 1), (None, False, 0)], 1, []),
    ],
)
def test_the_main_reason_is_the_best_ranked_that_fits(turns, main, reasons):
    judged = [JudgedTurn(*turn) for turn in turns]

    assert (main_turn(judged), reason_turns(judged)) == (main, reasons)
