import pytest

from p2pgame.data import BUILT_IN, differences, load_rules


@pytest.mark.parametrize(
    ("name", "scale", "prices"), [("classic", 1, 5690), ("electrowind", 1, 5990), ("millionaer", 100, 5690)]
)
def test_the_board_adds_up(name, scale, prices):
    squares = load_rules(name).squares
    streets = [square for square in squares if square.kind == "street"]
    assert sum(square.price for square in squares) == prices * scale
    assert sum(street.house for street in streets) == 2750 * scale
    rents = [sum(column) for column in zip(*(street.rents for street in streets), strict=True)]
    assert rents == [rent * scale for rent in (391, 1915, 5620, 14110, 18030, 21850)]


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_set_is_standard(name):
    assert differences(load_rules(name)) == []


@pytest.mark.parametrize("typed", ["Millionær", " MILLIONAER ", "millionär"])
def test_a_name_is_read_as_people_spell_it(typed):
    assert load_rules(typed).name == "millionaer"
