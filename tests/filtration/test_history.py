import numpy as np
from support.mud import DAY, mud_table

from drillnum.filtration.history import arrange


def latest(days, well="A", tested=True, **options):
    checks = mud_table(np.full(len(days), 1200), 45, 6, well, np.array(days) * DAY)
    return arrange(checks).latest(np.broadcast_to(tested, len(days)), **options).tolist()


def test_rows_look_back_to_tests_of_their_own_well():
    assert latest([1, 1, 2, 2, 3], list("ABABA"), [True, True, False, True, True]) == [-1, -1, 0, 1, 0]


def test_the_midnight_check_closes_its_day():
    assert latest([0.3, 0.6, 1.0, 1.3, 1.6, 2.0], earlier_day=True) == [-1, -1, -1, 2, 2, 2]
    assert latest([1, 1, 2, 2], earlier_day=True) == [-1, -1, 1, 1]
    assert latest([np.nan] * 3, earlier_day=True) == [-1, 0, 1]


def test_a_mistyped_year_does_not_move_its_row():
    assert latest([1, 2, 3, 3000, 5, 6]) == [-1, 0, 1, 2, 3, 4]


def test_a_table_in_another_order_is_put_in_date_order():
    assert latest([3, 2, 2, 1]) == [1, 2, 3, -1]
    assert latest([0.9, 0.6, 0.3]) == [1, 2, -1]
    assert latest([2, 4, 1, 5, 3]) == [2, 4, -1, 1, 0]
