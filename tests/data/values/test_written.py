import datetime
import math
from itertools import pairwise

import pytest

from nextword.data.values.form import parse_value
from nextword.data.values.written import Spelling, spelling_of

WRITTEN = {
    "en": {
        "24 May 1819": "1819-05-24",
        "May 24th, 1819": "1819-05-24",
        "Sept. 1819": "1819-09",
        "1819-05-24T10:00:00Z": "1819-05-24",
        "-0044-03-15": "0044-03-15 BC",
        "24.05.1819": "1819-05-24",
        "5/24/1819": "1819-05-24",
        "01/02/2024": "2024-01-02 to 2024-02-01",
        "c. 1500": "about 1500",
        "1500?": "about 1500",
        "Before 1066": "before 1066",
        "384–322 BC": "384 BC to 322 BC",
        "1861–65": "1861 to 1865",
        "1993-present": "after 1993",
        "unknown - TA 1980": "before TA 1980",
        "Sometime before c. 1500": "before 1500",
        "10—12 July T.A. 2941": "TA 2941-07-10 to TA 2941-07-12",
        "TA 1635-7": "TA 1635 to TA 1637",
        "1956-2015": "1956 to 2015",
        "8 March – 30 August 1981": "1981-03-08 to 1981-08-30",
        "September 21st-24th, 1990": "1990-09-21 to 1990-09-24",
        "between TA 2788 and 2941": "TA 2788 to TA 2941",
        "25 March, TA 3019": "TA 3019-03-25",
        "9th century AD": "801 to 900",
        "1,234,567": "1234567",
        "1,500": "1500",
        "1.50": "1.5",
        "−3.2": "-3.2",
        "1.5E3": "1500",
        "$1.176 billion": "1176000000 USD",
        "28,748 km²": "28748 km2",
        "65 minutes": "65 min",
        "67th": "67",
        **dict.fromkeys(["007", "1054-7606", "April 27", "Apollo 11", "5.32.0", "3 Idiots", "1e5"]),
    },
    "de": {"24. März 1819": "1819-03-24", "1.500": "1500", "1,500": "1.5", "um 1500": "about 1500"},
    "fr": {"1er août 1819": "1819-08-01", "44 av. J.-C.": "44 BC", "01/02/2024": "2024-02-01"},
    "es": {"24 de mayo de 1819": "1819-05-24"},
    "uk": {"9 березня 1814 року": "1814-03-09", "2,9 млн": "2900000", "603 628 км²": "603628 km2"},
    "ja": {
        "1947年5月3日": "1947-05-03",
        "紀元前470年頃": "about 470 BC",
        "3億500万人": "305000000",
    },
}


@pytest.mark.parametrize("language", WRITTEN)
def test_values_are_brought_into_one_form(language):
    assert {text: Spelling(language).value(text) for text in WRITTEN[language]} == WRITTEN[language]
    assert all(parse_value(form) for form in WRITTEN[language].values() if form)


def test_a_column_settles_what_one_cell_cannot():
    assert spelling_of(["01/02/2024", "05/24/2024"]).value("01/02/2024") == "2024-01-02"
    assert spelling_of(["01/02/2024", "24/05/2024"]).value("01/02/2024") == "2024-02-01"
    assert spelling_of(["1,234", "2,5"]).value("1,234") == "1.234"


def test_each_day_ends_before_the_next_and_lies_within_its_month_and_year():
    days = [datetime.date(1999, 12, 1) + datetime.timedelta(n) for n in range(500)]
    for day, after in pairwise(map(str, days)):
        own = parse_value(day)
        assert own.high < parse_value(after).low
        for whole in parse_value(day[:7]), parse_value(day[:4], years=True):
            assert whole.low - 1e-9 <= own.low < own.high <= whole.high + 1e-9


@pytest.mark.parametrize(
    ("first", "second", "surely"),
    [
        ("1500", "1501", True),
        ("1500-03", "1500", False),
        ("about 1500", "1502", False),
        ("about 1500", "1520", True),
        ("before 1066", "1067", True),
        ("1000", "before 1066", False),
        ("after 1066", "1900", False),
        ("1500 to 1510", "1505", False),
        ("44 BC", "43 BC", True),
        ("1 BC", "1", True),
    ],
)
def test_one_date_precedes_another_only_where_that_is_sure(first, second, surely):
    assert (parse_value(first, True).high < parse_value(second, True).low) == surely


def test_an_era_or_a_unit_is_a_scale_of_its_own():
    scales = [parse_value(text).scale for text in ("TA 2941", "2941", "44 BC", "2 km")]
    assert scales == ["TA", "", "", "km"]
    assert parse_value("before 3 km")[:2] == (-math.inf, 3)
    assert parse_value("TA 3019 to FoA 63") is None
