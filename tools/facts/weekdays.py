"""Days of the week, with ranges such as "Monday to Friday" spelled out."""

import re
from typing import NamedTuple

DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
_DAY = rf"(?:{'|'.join(DAYS)})s?"
_MENTION = re.compile(
    rf"\b(?:(?P<first>{_DAY})(?: ?(?:to|through|thru|until|-|–) ?(?P<last>{_DAY}))?|(?P<working>weekdays?)"
    r"|(?P<weekend>weekends?)|(?P<all>daily|every ?day|(?:seven|7) days a week|all week))\b",
    re.IGNORECASE,
)


class Days(NamedTuple):
    start: int
    end: int
    days: frozenset[str]


def find_days(text: str) -> list[Days]:
    """Each run of day names, such as "Monday, Tuesday and Friday to Sunday"."""
    runs: list[Days] = []
    for match in _MENTION.finditer(text):
        if match["first"]:
            first, last = (
                DAYS.index(name.casefold().rstrip("s").title())
                for name in (match["first"], match["last"] or match["first"])
            )
            days = frozenset(DAYS[(first + at) % 7] for at in range((last - first) % 7 + 1))
        else:
            days = frozenset(DAYS[:5] if match["working"] else DAYS[5:] if match["weekend"] else DAYS)
        if runs and re.fullmatch(r",? (?:and |& |or )?", text[runs[-1].end : match.start()]):
            runs[-1] = Days(runs[-1].start, match.end(), runs[-1].days | days)
        else:
            runs.append(Days(*match.span(), days))
    return runs
