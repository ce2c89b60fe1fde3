"""Learning from marked volume alarms which of the next are expected."""
