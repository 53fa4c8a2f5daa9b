import datetime
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wekalike
from wekalike import DataError
from wekalike.java.dates import check_pattern, format_date, parse_date, parse_dates

from support import needs_weka, run_weka

# Weka reads each of these as the milliseconds beside it.
READINGS = [
    ("yyyy-MM-dd", "1970-1-2", 86_400_000),
    ("ss.S", "01.5", 1005),
    ("yyyyMMddHHmm", "197001020001", 86_460_000),
    ("yyyy-DDD", "1972-366", 94_608_000_000),
    ("d MMMM yyyy", "1 fEB 1970", 2_678_400_000),
    ("h:mm a", "12:30 am", 1_800_000),
    ("K 'o''clock' a", "0 o'clock PM", 43_200_000),
    ("kk", "24", 0),
    ("HH:mm z", "00:00 PST", 28_800_000),
    ("HH:mm z", "06:00 GMT+5:30", 1_800_000),
    ("HH:mmX", "00:00-08", 28_800_000),
    ("EEEE", "Monday", 345_600_000),
    ("yyyy-MM-dd", "1582-10-15", -12_219_292_800_000),
    ("yyyy-MM-dd", "1582-10-04", -12_219_379_200_000),
    ("yyyy-MM-dd", "1500-02-29", -14_825_894_400_000),
    ("yyyy G", "1 BC", -62_167_392_000_000),
    ("yy", "1971", 31_536_000_000),
]


@pytest.mark.parametrize(("pattern", "text", "expected"), READINGS)
def test_readings(pattern, text, expected):
    assert parse_date(text, pattern) == parse_dates([text], pattern)[0] == expected
    assert parse_date(format_date(expected, pattern), pattern) == expected


@needs_weka
def test_weka_agrees(tmp_path):
    attributes = "".join(
        f'@attribute d{at} date "{pattern}"\n' for at, (pattern, _, _) in enumerate(READINGS)
    )
    row = ",".join(f'"{text}"' for _, text, _ in READINGS)
    (tmp_path / "a.arff").write_text(f"@relation r\n{attributes}@data\n{row}\n")
    filter = ["weka.filters.unsupervised.attribute.DateToNumeric", "-R", "first-last"]
    run_weka("-Duser.timezone=UTC", *filter, "-i", tmp_path / "a.arff", "-o", tmp_path / "b.arff")
    assert wekalike.read(tmp_path / "b.arff").to_numpy()[0].tolist() == [each for _, _, each in READINGS]


@pytest.mark.parametrize(
    ("pattern", "text"),
    [("yyyy-MM-dd", "1900-02-29"), ("yyyy-MM-dd", "1582-10-10"), ("yyyy-MM-dd", "0000-01-01"),
     ("yyyy-MM", "2020-13"),
     ("yyyy-DDD", "1971-366"), ("HH", "24"), ("h a", "0 AM"), ("ss.S", "1.1000"), ("mm", "60"), ("dd", "1 "),
     ("E yyyy-MM-dd", "Fri 1970-01-01"), ("yyyy", "٢٠٢٠"), ("yyyy", "9" * 30), ("HH z", "01 XYZ")],
)  # fmt: skip
def test_what_is_no_date(pattern, text):
    with pytest.raises(DataError, match="pattern"):
        parse_date(text, pattern)
    assert np.isnan(parse_dates([text], pattern)).all()


def test_two_digit_years_follow_the_clock(monkeypatch):
    monkeypatch.setattr(time, "gmtime", lambda: datetime.date(2030, 6, 15).timetuple())
    years = [format_date(parse_date(text, "yy-MM"), "yyyy") for text in ("50-07", "50-05", "00-01", "99-01")]
    assert years == ["1950", "2050", "2000", "1999"]


@given(st.datetimes(datetime.datetime(1583, 1, 1)))
def test_the_calendar_agrees_with_pythons(moment):
    milliseconds = (moment - datetime.datetime(1970, 1, 1)) // datetime.timedelta(milliseconds=1)
    text, pattern = (
        moment.strftime("%a %d %b %Y %j %I:%M:%S %p %f")[:-3],
        "EEE dd MMM yyyy DDD hh:mm:ss a SSS",
    )
    assert (format_date(milliseconds, pattern), parse_date(text, pattern)) == (text, milliseconds)


@given(st.text("yMdHhaSEZX'-% q", max_size=8), st.text("0129 -+:ZMayP", max_size=12))
def test_any_pattern_and_text_give_a_date_or_our_error(pattern, text):
    try:
        check_pattern(pattern)
    except DataError:
        return
    assert isinstance(format_date(0, pattern), str)
    (expected,) = parse_dates([text], pattern)
    if np.isnan(expected):
        with pytest.raises(DataError):
            parse_date(text, pattern)
    else:
        assert parse_date(text, pattern) == expected
