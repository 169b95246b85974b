"""Files scored runs in LangSmith, as a data set and an experiment on it."""

import json
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from langsmith import Client, uuid7
from langsmith.schemas import Dataset
from langsmith.utils import LangSmithError, LangSmithNotFoundError

from research_app.langsmith.client import advice, connection
from research_core.errors import ServiceError, WrongCall
from research_services.environment import Environment


@dataclass(frozen=True)
class Row:
    inputs: dict[str, Any]
    expected: dict[str, Any]
    outputs: dict[str, Any]
    scores: Mapping[str, float]


def require_langsmith(environment: Environment) -> None:
    if not environment.tracing:
        raise WrongCall("To file in LangSmith, set LANGSMITH_TRACING=true and LANGSMITH_API_KEY.")


def file_experiment(environment: Environment, dataset: str, rows: Sequence[Row]) -> str:
    """Blocks, and gives the experiment's name. A row that the data set has is not added again."""
    require_langsmith(environment)
    now = datetime.now(UTC)
    name = f"{dataset} {now:%Y-%m-%d %H:%M:%S} {uuid.uuid4().hex[:4]}"
    try:
        client = Client(**connection(environment), auto_batch_tracing=False, timeout_ms=10_000)
        dataset_id = _dataset(client, dataset)
        examples = _examples(client, dataset_id, rows)
        experiment = client.create_project(name, reference_dataset_id=dataset_id).id
        for row, example in zip(rows, examples, strict=True):
            run = uuid7()
            place: dict[str, Any] = {"id": run, "project_name": name}
            whole: dict[str, Any] = {"outputs": row.outputs, "start_time": now, "end_time": now}
            client.create_run(
                dataset, row.inputs, "chain", reference_example_id=example, **place, **whole
            )
            for key, score in row.scores.items():
                client.create_feedback(run, key, score=float(score), session_id=experiment)
        client.update_project(experiment, end_time=datetime.now(UTC))
    except (LangSmithError, OSError, ValueError) as error:
        raise ServiceError(f"The experiment did not reach LangSmith: {advice(error)}.") from None
    return name


def _dataset(client: Client, name: str) -> uuid.UUID:
    try:
        dataset: Dataset = client.read_dataset(dataset_name=name)
    except LangSmithNotFoundError:
        dataset = client.create_dataset(name)
    return dataset.id


def _examples(client: Client, dataset: uuid.UUID, rows: Sequence[Row]) -> list[uuid.UUID]:
    """An example's id comes from its content, so experiments on the same rows can be compared."""
    ids = [uuid.uuid5(dataset, json.dumps([r.inputs, r.expected], sort_keys=True)) for r in rows]
    known = {example.id for example in client.list_examples(dataset_id=dataset)}
    new = [
        {"id": id_, "inputs": row.inputs, "reference_outputs": row.expected}
        for id_, row in dict(zip(ids, rows, strict=True)).items()
        if id_ not in known
    ]
    if new:
        client.create_examples(dataset_id=dataset, examples=new)
    return ids
