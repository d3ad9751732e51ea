"""Business outcomes: a primary rate, a guardrail, and the comparison of two systems."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from labkit.errors import InvalidValueError
from labkit.numbers import require
from labkit.numbers.counts import comparable, ratio


@dataclass(frozen=True)
class Incident:
    """One line of the incident log. Urgency is judged apart from the model."""

    arrived: datetime
    answered: datetime | None
    """The qualified first response; None when the timestamp is missing."""
    urgent: bool = True
    eligible: bool = True

    def __post_init__(self) -> None:
        if self.answered is not None and self.answered < self.arrived:
            raise InvalidValueError(f"answered ({self.answered}) cannot be before arrived ({self.arrived})")


class Response(StrEnum):
    """What became of one incident."""

    IN_TIME = "in time"
    LATE = "late"
    MISSING = "no timestamp"
    OUTSIDE = "not counted"


@dataclass(frozen=True)
class ResponseRate:
    """Each incident's outcome, and the rate that they add up to."""

    responses: tuple[Response, ...]

    @property
    def counted(self) -> int:
        """The denominator: eligible urgent incidents of the cohort."""
        return len(self.responses) - self.responses.count(Response.OUTSIDE)

    @property
    def in_time(self) -> int:
        return self.responses.count(Response.IN_TIME)

    @property
    def missing(self) -> int:
        """Failures for want of a timestamp, which stay in the denominator."""
        return self.responses.count(Response.MISSING)

    @property
    def rate(self) -> float | None:
        return ratio(self.in_time, self.counted)


def response_rate(
    incidents: Sequence[Incident],
    *,
    cohort_start: datetime,
    cohort_end: datetime,
    observed_until: datetime,
    window: timedelta = timedelta(minutes=30),
) -> ResponseRate:
    """The share of eligible urgent incidents answered within `window`; exactly `window` counts.

    The cohort arrived from `cohort_start` up to, but not at, `cohort_end`.
    """
    if observed_until < cohort_end + window:
        raise InvalidValueError("observed_until must leave the cohort's last incident its full window")

    def response(incident: Incident) -> Response:
        if not (incident.urgent and incident.eligible and cohort_start <= incident.arrived < cohort_end):
            return Response.OUTSIDE
        if incident.answered is None:
            return Response.MISSING
        return Response.IN_TIME if incident.answered - incident.arrived <= window else Response.LATE

    return ResponseRate(tuple(map(response, incidents)))


@dataclass(frozen=True)
class Closure:
    """When an incident was first closed (None while it is open), and when it was reopened, if ever."""

    closed: datetime | None
    reopened: datetime | None = None

    def __post_init__(self) -> None:
        if self.reopened is not None and (self.closed is None or self.reopened < self.closed):
            raise InvalidValueError("reopened must follow closed")


@dataclass(frozen=True)
class ReopenRate:
    """The guardrail's counts. Incidents still open stand beside the rate, since never closing would flatter it."""

    reopened: tuple[bool, ...]
    closed: int
    still_open: int

    @property
    def rate(self) -> float | None:
        return ratio(sum(self.reopened), self.closed)


def reopen_rate(closures: Sequence[Closure], *, window: timedelta = timedelta(days=7)) -> ReopenRate:
    """Reopens within `window` of first closure, per closed incident. Pass a log that has run for the whole window."""
    reopened = tuple(bool(one.closed and one.reopened and one.reopened - one.closed <= window) for one in closures)
    closed = sum(one.closed is not None for one in closures)
    return ReopenRate(reopened, closed, len(closures) - closed)


class Release(StrEnum):
    """What a comparison allows. A gain is still no proof of a cause."""

    ALLOWED = "may go ahead"
    BLOCKED = "blocked by the guardrail"
    NO_GAIN = "no gain to release"


@dataclass(frozen=True)
class Comparison:
    """A candidate's primary rate against the current system's."""

    points: float | None
    """The difference, in percentage points."""
    relative: float | None
    """The difference as a share of the current rate."""
    release: Release


def compare_outcomes(
    current: float | None, candidate: float | None, *, guardrail: float | None, limit: float
) -> Comparison:
    """Compare two primary rates. The candidate's observed `guardrail` rate must be defined and within `limit`.

    >>> result = compare_outcomes(0.80, 0.86, guardrail=0.10, limit=0.05)
    >>> print(round(result.points, 6), round(result.relative, 6), result.release)
    6.0 0.075 blocked by the guardrail
    """
    rates = {"current": current, "candidate": candidate, "guardrail": guardrail}
    require.shares(limit=limit, **{name: rate for name, rate in rates.items() if rate is not None})
    points = relative = None
    if current is not None and candidate is not None:
        points, relative = 100 * (candidate - current), ratio(candidate - current, current)
    if guardrail is None or guardrail > limit:
        return Comparison(points, relative, Release.BLOCKED)
    return Comparison(points, relative, Release.ALLOWED if comparable(points or 0) > 0 else Release.NO_GAIN)
