"""Adds what answering unasked needs. Once released, never edit it."""

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    # MySQL does not roll DDL back, so an interrupted run must be able to go on.
    pass
