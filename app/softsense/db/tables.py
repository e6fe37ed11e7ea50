"""The table definitions. A change here needs a revision in softsense_migrations."""

from sqlalchemy import Column, Double, ForeignKey, Integer, LargeBinary, MetaData, Table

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
