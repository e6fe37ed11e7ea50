"""The table definitions. A change here needs a revision in softsense_migrations."""

from sqlalchemy import BigInteger, Column, Double, ForeignKey, Index, Integer, LargeBinary, MetaData, Table

from softsense.db.types import Document, UtcTime, Words

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
    }
)

datasets = Table(
    "datasets",
    metadata,
    Column("id", Words, primary_key=True),
    # writing, ready or deleted. Only a ready dataset is visible.
    Column("state", Words, nullable=False, index=True),
    Column("touched_at", UtcTime, nullable=False),
    Column("summary", Document, nullable=False),
)

# A dataset's uploaded bytes and parsed arrays, each cut into numbered parts.
chunks = Table(
    "chunks",
    metadata,
    Column("dataset_id", Words, ForeignKey("datasets.id", ondelete="CASCADE"), primary_key=True),
    Column("name", Words, primary_key=True),
    Column("part", Integer, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Words, primary_key=True),
    # No foreign key: the record of a job outlives its dataset and its model.
    Column("dataset_id", Words, nullable=False),
    Column("lab_dataset_id", Words),
    Column("request", Document, nullable=False),
    Column("notes", Document, nullable=False),
    Column("status", Words, nullable=False, index=True),
    Column("progress", Double, nullable=False),
    # Raised by each claim. A worker's writes count only while this is still its number.
    Column("attempt", Integer, nullable=False),
    Column("lost_attempts", Integer, nullable=False),
    # When the sweeper steps in: the end of a running job's lease, or the time to wake a worker again.
    Column("due_at", UtcTime, nullable=False),
    Column("stop_reason", Words),
    Column("error", Words),
    Column("model_id", Words),
    Column("created_at", UtcTime, nullable=False),
    Column("started_at", UtcTime),
    Column("finished_at", UtcTime),
)

# A job's error history, in the batches that its heartbeats wrote.
histories = Table(
    "histories",
    metadata,
    Column("job_id", Words, ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    Column("first_record", Integer, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

comparisons = Table(
    "comparisons",
    metadata,
    Column("id", Words, primary_key=True),
    Column("job_ids", Document, nullable=False),
)

models = Table(
    "models",
    metadata,
    Column("id", Words, primary_key=True),
    Column("job_id", Words, ForeignKey("jobs.id"), unique=True),
    Column("summary", Document, nullable=False),
    Column("document", Document, nullable=False),
    Column("report", Document),
)

# Times that are compared with those of readings are ticks: microseconds since 1970 in UTC.
sensors = Table(
    "sensors",
    metadata,
    Column("id", Words, primary_key=True),
    Column("name", Words, nullable=False, unique=True),
    Column("version", Integer, nullable=False),
    Column("model_id", Words, ForeignKey("models.id"), nullable=False),
    # The model that a rollback would return to.
    Column("previous_id", Words, ForeignKey("models.id")),
    Column("challenger_id", Words, ForeignKey("models.id")),
    Column("options", Document, nullable=False),
    Column("actions", Document, nullable=False),
    # For the champion and the challenger: where its back-test starts, and what the labs since then come to.
    Column("tracks", Document, nullable=False),
    Column("pulse", Document, nullable=False),
    Column("last_lab", BigInteger),
    # New with every write, so that a process knows whether the readings that it remembers are still the last.
    Column("stamp", Words, nullable=False),
    Column("pruned_until", BigInteger),
    Column("created_at", UtcTime, nullable=False),
)


def _of_sensor() -> Column[str]:
    return Column("sensor_id", Words, ForeignKey("sensors.id", ondelete="CASCADE"), primary_key=True)


versions = Table(
    "versions",
    metadata,
    _of_sensor(),
    Column("version", Integer, primary_key=True),
    Column("model_id", Words, nullable=False),
    Column("previous", Integer),
    Column("created_at", UtcTime, nullable=False),
)

changes = Table(
    "changes",
    metadata,
    _of_sensor(),
    Column("id", Words, primary_key=True),
    Column("time", UtcTime, nullable=False),
    Column("action", Words, nullable=False),
    Column("detail", Document, nullable=False),
    Column("by", Words),
)

readings = Table(
    "readings",
    metadata,
    _of_sensor(),
    Column("time", BigInteger, primary_key=True),
    Column("value", Double),
    Column("tags", Document, nullable=False),
    Column("served", Document, nullable=False),
    sqlite_with_rowid=False,
)

labs = Table(
    "labs",
    metadata,
    _of_sensor(),
    Column("sample_id", Words, primary_key=True),
    Column("sampled_at", BigInteger, nullable=False),
    Column("value", Double, nullable=False),
    # What each model made of the lab, and its tracker afterwards, so that the next lab starts from there.
    Column("champion", Document),
    Column("challenger", Document),
    Index("ix_labs_sampled_at", "sensor_id", "sampled_at"),
)

retrainings = Table(
    "retrainings",
    metadata,
    Column("job_id", Words, ForeignKey("jobs.id"), primary_key=True),
    # The job whose datasets hold no sensor's readings, which the next retraining starts from again.
    Column("origin_id", Words, ForeignKey("jobs.id"), nullable=False),
    # Set until the job has ended and its model has become the challenger.
    Column("sensor_id", Words, ForeignKey("sensors.id", ondelete="SET NULL"), index=True),
)

# A revoked key stays, so that the service stays closed.
keys = Table(
    "keys",
    metadata,
    Column("digest", Words, primary_key=True),
    Column("name", Words, nullable=False),
    # The name again until it is revoked, after which a new key may have it.
    Column("active_name", Words, unique=True),
    Column("role", Words, nullable=False),
    Column("sensors", Document, nullable=False),
    Column("created_at", UtcTime, nullable=False),
    Column("revoked_at", UtcTime),
)
