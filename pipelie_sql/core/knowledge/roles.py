"""What a column's name suggests. Names are evidence, and the data has the last word."""

import re
from functools import lru_cache

from pipelie_sql.core.translated import translated


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


IDENTIFIER = vocabulary(
    "id ids key pk fk sk no nr num number code codes cd ref uuid guid idx seq sequence serial sku "
    "rowid rownum rownames zip zipcode postcode postal phone mobile msisdn fax ssn iban account "
    "card fips isbn ean upc gtin npi imei hash token"
)
# These name a person wherever they stand in a name.
PERSONAL = vocabulary("phone telephone tel msisdn fax ssn iban passport imei")
RANKING = vocabulary("rank ranking percentile decile quantile position")
SCORE = vocabulary(
    "score scores risk probability prob likelihood confidence similarity propensity priority "
    "anomaly rating relevance prediction affinity cosine sentiment"
)
MEASURE = vocabulary(
    "amount price cost revenue sales profit value weight height balance rate ratio quantity qty "
    "measure measurement metric reading temperature duration distance salary income total"
)
TIME = vocabulary(
    "date dates time times timestamp datetime ts dt epoch unix unixtime at on day days month "
    "months "
    "year years yr week hour hours minute second seconds sec ms millis quarter period created "
    "updated modified expires expiry dob born start end since until when clock utc"
)
LOAD = vocabulary(
    "load loaded ingested ingestion ingest inserted insert synced sync extracted emitted imported "
    "etl elt batch fetched scraped"
)
STAMP = vocabulary("created updated modified update")
PLANNED = vocabulary(
    "due expiry expire expires expiration expired valid until to end ends next scheduled schedule "
    "sched planned plan expected estimated eta target deadline maturity renewal renews forecast "
    "delivery effective promised departure checkin checkout appointment termination"
)
PAST = vocabulary(
    "birth born dob birthday created updated modified ordered order placed paid signup signed "
    "registered shipped delivered sold purchased purchase hired seen login occurred logged"
)
# A change, a difference or a transform can have any sign and size.
RELATIVE = vocabulary(
    "change chg diff difference delta net growth log ln z std scaled centered centred residual "
    "adjustment adj offset error gain return returns anomaly effect margin variance norm c rel"
)
COORDINATE = vocabulary("lat latitude lon lng long longitude easting northing")
FIXED_WIDTH = vocabulary("zip zipcode postcode postal plz cep fips ssn upc ean gtin isbn routing")
# The size of a thing, a year, a place or a code.
NEVER_ZERO = FIXED_WIDTH | (COORDINATE - {"long"}) | vocabulary("weight height width diameter year")
# Counts, money, time spent and weather, of which there can be none.
OFTEN_ZERO = vocabulary(
    "count n num number quantity qty amount cost fee fees tax discount tip gain loss balance "
    "income earnings wage wages pay spend spending sales revenue expenditure debt refund bonus "
    "credit debit total charge charges shipping freight paid benefit claim claims commission "
    "deposit donation interest loan mortgage payout toll tolls hours minutes days duration delay "
    "overtime usage rate share pct percent frac rain rainfall precip precipitation snow wind speed"
)
NEVER_NEGATIVE = vocabulary(
    "age count quantity qty price weight mass height width length duration distance population "
    "area volume salary speed size visits clicks views"
)
SOURCE = vocabulary(
    "source src vendor provider supplier system feed origin operator partner platform channel "
    "site region market file"
)


@lru_cache(maxsize=8192)
@translated
def words(name: str) -> tuple[str, ...]:
    """'netAmount2_USD' is net, amount, usd."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return tuple(re.findall(r"[^\W\d_]+", spaced.lower()))


@translated
def suggests(name: str, role: frozenset[str]) -> bool:
    return not role.isdisjoint(words(name))


@translated
def is_identifier(name: str) -> bool:
    parts = words(name)
    if not parts:
        return False
    if suggests(name, PERSONAL) and not suggests(name, MEASURE | OFTEN_ZERO):
        return True
    run_together = re.search(r"(?<![aeiou])id$", parts[-1]) and parts[-1] not in _WORDS_IN_ID
    return parts[-1] in IDENTIFIER or parts[0] == "id" or parts == ("index",) or bool(run_together)


_WORDS_IN_ID = vocabulary(
    "acid bid covid grid hybrid humid invalid kid lid lipid mid morbid rapid solid valid"
)


_MOMENT = vocabulary("date datetime timestamp time ts dt epoch at on dob created updated")


@translated
def promises_score(name: str) -> bool:
    is_other = is_identifier(name) or names_time(name) or suggests(name, RANKING)
    return suggests(name, SCORE) and not is_other


@translated
def names_time(name: str) -> bool:
    parts = words(name)
    if not parts or "per" in parts:
        return False
    if parts[-1] in _MOMENT:
        return True
    return (parts[-1] in TIME or parts[0] in TIME - {"at", "on"}) and not suggests(name, MEASURE)


@translated
def names_date(name: str) -> bool:
    parts = words(name)
    return bool(parts) and (
        parts[-1] in ("date", "datetime", "timestamp", "dob", "dt", "at") or parts[0] == "date"
    )


def names_load(name: str) -> bool:
    """A delivery is received on a date, and an event at a time: only the second is a load."""
    return suggests(name, LOAD) or words(name) in (("received", "at"), ("arrived", "at"))


def is_load_detail(name: str) -> bool:
    """Written by the loader and not by the source: a load's time, batch or file."""
    is_bookkeeping = names_time(name) or is_identifier(name) or {*words(name)} <= LOAD | {"file"}
    return name.startswith("_") or (names_load(name) and is_bookkeeping)
