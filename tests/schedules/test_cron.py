import shutil
import subprocess
from contextlib import suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harvester.errors import InputError
from schedules.cron import Cron

FRIDAY = datetime(2027, 1, 1, 12, tzinfo=UTC)
TIMES = {
    "0 3 * * 0": ["01-03 03:00", "01-10 03:00", "01-17 03:00"],
    "0 3 * * 7": ["01-03 03:00", "01-10 03:00", "01-17 03:00"],
    "0 3 13 * 5": ["01-08 03:00", "01-13 03:00", "01-15 03:00"],
    "@Daily": ["01-02 00:00", "01-03 00:00", "01-04 00:00"],
    "0 3 * * 1-5": ["01-04 03:00", "01-05 03:00", "01-06 03:00"],
    "0 3 * * MON-FRI/2": ["01-04 03:00", "01-06 03:00", "01-08 03:00"],
    "0 3 * * sat-sun": ["01-02 03:00", "01-03 03:00", "01-09 03:00"],
    "*/90 */24 */2 * fri": ["01-15 00:00", "01-29 00:00", "02-05 00:00"],
}


def times(cron, moment=FRIDAY):
    return [f"{(moment := cron.next_after(moment)):%m-%d %H:%M}" for _ in range(3)]


@pytest.mark.parametrize("fields", TIMES)
def test_fields_mean_what_they_mean_to_cron(fields):
    assert times(Cron.parse(fields)) == TIMES[fields]


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
@pytest.mark.parametrize("fields", TIMES)
def test_systemd_is_given_the_same_times(fields):
    asking = ["systemd-analyze", "calendar", "--iterations=3", "--base-time=2027-01-01 12:00 UTC"]
    events = Cron.parse(fields).calendar_events()
    answer = subprocess.check_output([*asking, *events], text=True, env={"TZ": "UTC"})
    found = {line.partition(" 2027-")[2][:11] for line in answer.splitlines()} - {""}
    assert sorted(found)[:3] == TIMES[fields]


def test_an_hour_that_repeats_runs_once():
    cron = Cron.parse("30 1 * * *", ZoneInfo("America/New_York"))
    assert times(cron, datetime(2027, 11, 6, 12, tzinfo=UTC))[:2] == ["11-07 01:30", "11-08 01:30"]
    second_quarter_past_one = datetime(2027, 11, 7, 6, 15, tzinfo=UTC)
    assert times(cron, second_quarter_past_one)[0] == "11-08 01:30"


@pytest.mark.parametrize("fields", ["0 3 30 2 *", "60 * * * *", "0 3 * *", "0 3 L * *", "@reboot"])
def test_what_would_never_run_is_refused(fields):
    with pytest.raises(InputError, match="minute, hour, day"):
        Cron.parse(fields)


@given(
    st.lists(
        st.from_regex(r"\*|(\*|[0-9]{1,2}|sun|feb)([-,/][0-9]{1,2}){0,2}", fullmatch=True),
        min_size=5,
        max_size=5,
    )
)
def test_any_fields_give_a_later_time_or_are_refused(fields):
    with suppress(InputError):
        cron = Cron.parse(" ".join(fields))
        assert cron.next_after(FRIDAY) > FRIDAY
        assert cron.calendar_events()
