"""What each batch is known by. Older batches have nothing here, and go by their names."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("pipelie_batches", sa.Column("content", sa.LargeBinary))
