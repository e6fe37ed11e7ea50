"""Comparisons of methods."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "comparisons",
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("job_ids", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_comparisons"),
    )
