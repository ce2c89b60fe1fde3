"""What a kind of finding means to the code that handles it. Each variant declares its own."""

from enum import Flag, auto


class Trait(Flag):
    NONE = 0

    # What the fault does to a table. `trace` follows a fault upstream to one with the same effect.
    LOSES_ROWS = auto()
    ADDS_ROWS = auto()
    EMPTIES = auto()  # a column's values become NULL, blank or a placeholder
    CHANGES_VALUES = auto()
    BREAKS_READERS = auto()  # a query on the table may now fail

    # What it was judged by.
    BY_ARRIVALS = auto()  # the rows per day and today's date, and nothing else
    BY_FORECAST = auto()  # the rows expected of each day, so that a user may mark it as expected
    BY_REFERENCE = auto()  # an earlier profile or match rate, from which the table differs
    BY_CLOCK = auto()  # the time now, so that waiting may end it
    BY_ROW_COUNT = auto()  # the table's size, so that it says nothing of a batch or a partition
    BY_CATALOG = auto()  # the table's presence and not its rows, so that emptying hides nothing

    # Its course in time.
    CAN_OUTGROW = auto()  # it is found by being rare, and its rows are as wrong once they are not
    INCIDENT = auto()  # it has a first day, and is accepted only with its days
    STEP = auto()  # a daily figure moved from one level to another

    # Which figure shows it, for charts and for its size.
    OF_NULLS = auto()  # the column's share of NULLs
    OF_LEVEL = auto()  # the column's typical value
    OF_MIX = auto()  # which labels the column holds
    AS_RATIO = auto()  # `before` and `after` compare by their ratio, and not by their difference

    # What is usual in the rows of one day or one load.
    NARROW = auto()  # the column holds few values, or other ones than before
    ONE_VALUE = auto()
