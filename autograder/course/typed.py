"""Reads numbers and dates as people type them. A doubtful one raises ValueError with the fix."""

import contextlib
import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

END_OF_DAY = time(23, 59)
_EXAMPLE = "2026-03-28 23:59"
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d{1,2})?", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"(\d{4})([./-])(\d\d?)\2(\d\d?)(?!\d)(.*)")
_YEAR_LAST = re.compile(r"(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])(.*)")
_NAMED_ZONE = re.compile(r"(.+) ([A-Z][a-z]+(?:/[A-Z][\w-]+)+)")  # such as Europe/Berlin
# ET and the like follow the summer's clocks, where dateparser gives them the winter's all year.
_US_ZONES = {
    "E": "America/New_York",
    "C": "America/Chicago",
    "M": "America/Denver",
    "P": "America/Los_Angeles",
}
_WEEKDAY = re.compile(r"[^\W\d]+[.,]* (?=\d+[./-]\d+[./-]\d)")


def _tidy(text: str) -> str:
    """Give text one spelling, without the unseen marks of direction that dates often carry."""
    text = re.sub("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]", "", text)
    return " ".join(unicodedata.normalize("NFKC", text).replace("−", "-").split())


def read_number(text: str) -> float:
    """Read a number with a decimal point or a decimal comma."""
    text = _tidy(text)
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text):
        whole, point = text.replace(",", ""), text.replace(",", ".")
        raise ValueError(f"`{text}` can be read in two ways: write {whole} or {point}")
    if len(text) > 40 or not _NUMBER.fullmatch(text):
        raise ValueError(f"`{text[:60]}` is not a number: write one such as 2 or 1.5")
    return float(text.replace(",", "."))


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """Whether a column's dates, such as 28/03/2026, put the day first. None if they do not show."""
    found = [match for text in texts if (match := _YEAR_LAST.match(_tidy(text)))]
    orders = {int(m[1]) > 12 for m in found if m[2] != "." and max(int(m[1]), int(m[3])) > 12}
    return orders.pop() if len(orders) == 1 else None


def read_moment(text: str, day_first: bool | None = None) -> datetime:
    """Read a time, which is naive unless it has an offset. A date alone means that day's end."""
    text = _tidy(text)
    unreadable = ValueError(f"`{text[:80]}` is not a date: write one such as {_EXAMPLE}")
    if len(text) > 100:
        raise unreadable
    if re.search(r"(?i)midnight|mitternacht", text):
        raise ValueError(f"`{text}` may mean the start or the end of that day: write 23:59")
    text = re.sub(r"(?<= )\(?([ECMP])T\)?$", lambda short: _US_ZONES[short[1]], text)
    if named := _NAMED_ZONE.fullmatch(text):
        with contextlib.suppress(ZoneInfoNotFoundError):
            local = read_moment(named[1], day_first)
            return local.replace(tzinfo=local.tzinfo or ZoneInfo(named[2]))
    spelt = _year_first(text, day_first)
    moment = _iso(spelt) or _in_words(spelt)
    if moment is None or not 1970 < moment.year < 2200:
        raise unreadable
    return moment


def _year_first(text: str, day_first: bool | None) -> str:
    """Rewrite a date in figures as 2026-03-28. dateparser would guess their order in silence."""
    bare = text[weekday.end() :] if (weekday := _WEEKDAY.match(text)) else text
    if match := _YEAR_FIRST.fullmatch(bare):
        year, _, month, day, rest = match.groups()
    elif match := _YEAR_LAST.fullmatch(bare):
        day, mark, month, year, rest = match.groups()
        year = year if len(year) == 4 else f"20{year}"
        if mark != "." and int(day) <= 12 and int(day) != int(month):
            if int(month) > 12 or day_first is False:
                day, month = month, day
            elif day_first is None:
                one, other = f"{year}-{month:0>2}-{day:0>2}", f"{year}-{day:0>2}-{month:0>2}"
                raise ValueError(f"`{text}` can be read in two ways: write {one} or {other}")
    else:
        return text
    try:
        return f"{date(int(year), int(month), int(day))}{rest}"
    except ValueError:
        raise ValueError(f"`{text}` is no day of the calendar: write it as {_EXAMPLE}") from None


def _iso(text: str) -> datetime | None:
    """Read the ISO form without dateparser, which is slow to import and not in a handout."""
    with contextlib.suppress(ValueError):
        return datetime.combine(date.fromisoformat(text), END_OF_DAY)
    text = re.sub(r"(?<=[ T])24:00", "23:59", re.sub(r" ?(UTC|GMT)$", "Z", text))
    if re.match(r"\d{4}-\d\d-\d\d[ T]\d\d:", text):
        with contextlib.suppress(ValueError):
            return datetime.fromisoformat(text)
    return None


def _in_words(text: str) -> datetime | None:
    from dateparser.date import DateDataParser

    settings = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"], "RETURN_TIME_AS_PERIOD": True}
    if _YEAR_FIRST.match(text):
        settings["DATE_ORDER"] = "YMD"
    found = DateDataParser(settings=settings).get_date_data(text)
    moment: datetime | None = found.date_obj
    if moment is None:
        return None
    if found.period != "time":
        return datetime.combine(moment.date(), END_OF_DAY)
    if (offset := moment.utcoffset()) is None:
        return moment
    # The offset gets a standard type, which can be stored and sent.
    return moment.replace(tzinfo=timezone(offset, moment.tzname() or ""))


def readings(moment: datetime, zone: tzinfo) -> list[datetime]:
    """List the instants that a time may mean, earliest first.

    A local time has two when the clocks go back over it, and none when they jump over it.
    An abbreviation that several zones share, such as IST, means this zone if it can.
    """
    if isinstance(moment.tzinfo, ZoneInfo):
        return [moment.astimezone(zone)]
    if moment.tzinfo:
        local = readings(moment.replace(tzinfo=None), zone)
        named = [one for one in local if one.tzname() == moment.tzname()]
        return named[:1] or [moment.astimezone(zone)]
    instants = sorted({moment.replace(tzinfo=zone, fold=f).astimezone(UTC) for f in (0, 1)})
    local = [instant.astimezone(zone) for instant in instants]
    return [one for one in local if one.replace(tzinfo=None) == moment]


def in_zone(moment: datetime, zone: tzinfo) -> datetime:
    """Return the one instant that a deadline means, or refuse it if there is not just one."""
    found = readings(moment, zone)
    if not found:
        raise ValueError(
            f"{moment:%Y-%m-%d %H:%M} does not exist in {zone}, where the clocks go forward "
            "then: choose another time"
        )
    if len(found) > 1:
        choices = " or ".join(one.isoformat(" ", "minutes") for one in found)
        raise ValueError(
            f"{moment:%Y-%m-%d %H:%M} comes twice in {zone}, where the clocks go back then: "
            f"write {choices}"
        )
    return found[0]
