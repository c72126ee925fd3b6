"""When a job runs, with cron's own meaning of every field.

APScheduler's cron trigger numbers weekdays from Monday, wants both day fields to match, and fires
twice when the clocks go back. So the times come from cronsim, which follows Debian's cron.
"""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo

from cronsim import CronSim, CronSimError

from harvester.errors import InputError

MAX_CHARACTERS = 500  # enough to list every value; cron itself cuts long lines short

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
# Only what a real crontab takes too: no seconds, L or #, and a step only after a range.
_VALUE = r"(?:[0-9]{1,2}|[a-z]{3})"
_TERM = rf"(?:(?:\*|{_VALUE}-{_VALUE})(?:/[0-9]{{1,3}})?|{_VALUE})"
_FIELDS = re.compile(" ".join([rf"{_TERM}(?:,{_TERM})*"] * 5))
_WEEKDAYS = ("Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat")


@dataclass(frozen=True)
class Cron:
    fields: str
    zone: tzinfo = UTC

    @classmethod
    def parse(cls, text: str, zone: tzinfo = UTC) -> "Cron":
        written = " ".join(text.lower().split())
        # In a crontab, `fri-sun` ends on day 7.
        cron = cls(_NICKNAMES.get(written) or re.sub(r"(?<!sun)(?<!\b0)-sun", "-7", written), zone)
        problem = "is not five cron fields"
        if len(cron.fields) <= MAX_CHARACTERS and _FIELDS.fullmatch(cron.fields):
            try:
                cron.next_after(datetime.now(UTC))
            except CronSimError as error:
                problem = f"has a {str(error).lower()}"
            except StopIteration:
                problem = "never comes round"
            else:
                return cron
        raise InputError(
            f"{text[:60]!r} {problem}; write minute, hour, day, month and weekday, "
            'as in "30 3 * * mon-fri", or @hourly, @daily, @weekly or @monthly'
        )

    def next_after(self, moment: datetime) -> datetime:
        times = CronSim(self.fields, moment.astimezone(self.zone))
        # Within an hour that the clocks repeat, the first of these may lie in the past.
        return next(time for time in times if time.timestamp() > moment.timestamp())

    def calendar_events(self) -> list[str]:
        """The same times for systemd, which needs two events for cron's "this date or that day"."""
        parsed = CronSim(self.fields, datetime.now(UTC))

        def listed(values: set[int], everything: int) -> str:
            return "*" if len(values) == everything else ",".join(f"{v:02}" for v in sorted(values))

        numbers = sorted({day % 7 for day in parsed.weekdays if isinstance(day, int)})
        weekdays = "" if len(numbers) == 7 else ",".join(_WEEKDAYS[n] for n in numbers) + " "
        days = listed(parsed.days, 31)
        time = f"{listed(parsed.hours, 24)}:{listed(parsed.minutes, 60)}:00 {self.zone}"
        dates = [(weekdays, days)] if parsed.day_and else [("", days), (weekdays, "*")]
        return [f"{names}*-{listed(parsed.months, 12)}-{day} {time}" for names, day in dates]
