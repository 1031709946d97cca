import datetime
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from factrace.tools.facts.quantities import find_quantities
from factrace.tools.facts.weekdays import find_days


def stated(claimed, source):
    (quantity,) = find_quantities(claimed)
    return any(map(quantity.is_stated_by, find_quantities(source)))


@pytest.mark.parametrize(
    ("claimed", "source"),
    [
        ("$1.2 billion", "$1,200,000,000"),
        ("nine months", "9 months"),
        ("8%", "eight percent"),
        ("about 4 million euros", "€4.2m"),
        ("over 100", "104"),
        ("2 kg", "2,000 grams"),
        ("24 months", "two years"),
        ("March 2021", "14 March 2021"),
        ("March 14, 2021", "2021-03-14"),
        ("2021", "on 14 March 2021"),
        ("3 April 2020", "03/04/2020"),
        ("14 March 2021", "3/14/2021"),
        ("10 pm", "22:00"),
        ("noon", "12:00"),
        ("20 °C", "68 °F"),
    ],
)
def test_the_same_quantity_in_other_words(claimed, source):
    assert stated(claimed, source)


@pytest.mark.parametrize(
    ("claimed", "source"),
    [
        ("7.2 million", "4.2 million"),
        ("5 g", "5 mg"),
        ("$5", "€5"),
        ("4 million", "4 billion"),
        ("2022", "2021"),
        ("14 March 2022", "14 March 2021"),
        ("14 March 2021", "March 2021"),
        ("10 am", "22:00"),
        ("2.4.1", "2.4.2"),
        ("over 100", "96"),
        ("-5", "5"),
    ],
)
def test_another_quantity(claimed, source):
    assert not stated(claimed, source)


@given(st.integers(0, 10**12), st.integers(1, 10**6))
def test_separators_do_not_change_a_number(number, offset):
    assert stated(f"{number:,}", str(number))
    assert not stated(str(number), str(number + offset))


@given(st.dates(datetime.date(1900, 1, 1), datetime.date(2099, 12, 31)))
def test_spellings_of_a_date_agree(day):
    assert stated(f"{day.day} {day:%B %Y}", day.isoformat())
    assert stated(f"{day:%b}. {day.day}, {day.year}".replace("May.", "May"), f"{day.day} {day:%B %Y}")


@given(st.text("0123456789.,:-$% apmkMayone٣ſ", max_size=30))
def test_quantities_never_overlap(text):
    found = find_quantities(text)
    assert all(first.end <= second.start for first, second in pairwise(found))


def test_ranges_of_days_are_spelled_out():
    (run,) = find_days("Monday and Friday to Sunday")
    assert run.days == {"Monday", "Friday", "Saturday", "Sunday"}
