"""Sensors, with their versions, change logs, readings, labs and retrainings."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def _points_to(table: str, column: str, other: str, ondelete: str | None = None) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [f"{other}.id"], name=f"fk_{table}_{column}", ondelete=ondelete)


def _of_sensor(table: str, key: str) -> list[sa.schema.SchemaItem]:
    return [
        sa.Column("sensor_id", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("sensor_id", key, name=f"pk_{table}"),
        _points_to(table, "sensor_id", "sensors", "CASCADE"),
    ]


def upgrade() -> None:
    op.create_table(
        "sensors",
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("model_id", sa.Text, nullable=False),
        sa.Column("previous_id", sa.Text),
        sa.Column("challenger_id", sa.Text),
        sa.Column("options", sa.Text, nullable=False),
        sa.Column("actions", sa.Text, nullable=False),
        sa.Column("tracks", sa.Text, nullable=False),
        sa.Column("pulse", sa.Text, nullable=False),
        sa.Column("last_lab", sa.BigInteger),
        sa.Column("stamp", sa.Text, nullable=False),
        sa.Column("pruned_until", sa.BigInteger),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_sensors"),
        sa.UniqueConstraint("name", name="uq_sensors_name"),
        *(_points_to("sensors", column, "models") for column in ("model_id", "previous_id", "challenger_id")),
    )
    op.create_table(
        "versions",
        *_of_sensor("versions", "version"),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("model_id", sa.Text, nullable=False),
        sa.Column("previous", sa.Integer),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_table(
        "changes",
        *_of_sensor("changes", "id"),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("time", sa.DateTime(timezone=True), nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("detail", sa.Text, nullable=False),
        sa.Column("by", sa.Text),
    )
    op.create_table(
        "readings",
        *_of_sensor("readings", "time"),
        sa.Column("time", sa.BigInteger, nullable=False),
        sa.Column("value", sa.Double),
        sa.Column("tags", sa.Text, nullable=False),
        sa.Column("served", sa.Text, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "labs",
        *_of_sensor("labs", "sample_id"),
        sa.Column("sample_id", sa.Text, nullable=False),
        sa.Column("sampled_at", sa.BigInteger, nullable=False),
        sa.Column("value", sa.Double, nullable=False),
        sa.Column("champion", sa.Text),
        sa.Column("challenger", sa.Text),
    )
    op.create_index("ix_labs_sampled_at", "labs", ["sensor_id", "sampled_at"])
    op.create_table(
        "retrainings",
        sa.Column("job_id", sa.Text, nullable=False),
        sa.Column("origin_id", sa.Text, nullable=False),
        sa.Column("sensor_id", sa.Text),
        sa.PrimaryKeyConstraint("job_id", name="pk_retrainings"),
        _points_to("retrainings", "job_id", "jobs"),
        _points_to("retrainings", "origin_id", "jobs"),
        _points_to("retrainings", "sensor_id", "sensors", "SET NULL"),
    )
    op.create_index("ix_retrainings_sensor_id", "retrainings", ["sensor_id"])
