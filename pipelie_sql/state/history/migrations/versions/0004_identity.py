"""Each table's warehouse, each finding's size and ending, and the pages that are open.

Older rows have none of these. A table gets its key from the next run in the warehouse where it was
last found, and a finding its size from its last report.
"""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("pipelie_tables", sa.Column("warehouse_key", sa.Text))
    op.add_column("pipelie_findings", sa.Column("size", sa.LargeBinary))
    op.add_column("pipelie_findings", sa.Column("ending", sa.Text))
    op.add_column("pipelie_deliveries", sa.Column("pages", sa.LargeBinary))
