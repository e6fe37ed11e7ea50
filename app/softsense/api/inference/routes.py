"""The protocol's routes. Only a sensor's present version is served."""

from importlib.metadata import version as release
from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel

from softsense.api.context import Context, Service
from softsense.api.inference.infer import OUTPUTS, infer
from softsense.api.shortcut import Direct
from softsense.errors import NotFound
from softsense.services import health
from softsense.services.sensors.live import Live


class Failure(BaseModel):
    error: str


class Server(BaseModel):
    name: str = "softsense"
    version: str
    extensions: list[str] = ["binary_tensor_data"]


class Tensor(BaseModel):
    name: str
    datatype: str
    shape: list[int] = [-1]


class Metadata(BaseModel):
    name: str
    versions: list[str]
    platform: str = "softsense"
    inputs: list[Tensor]
    outputs: list[Tensor]


class Ready(BaseModel):
    name: str
    ready: bool = True


class Output(Tensor):
    data: list[float | str | None]


class Inference(BaseModel):
    model_name: str
    model_version: str
    id: str | None = None
    outputs: list[Output]


router = APIRouter(
    prefix="/v2",
    tags=["inference protocol"],
    responses={"4XX": {"model": Failure}, "503": {"model": Failure}},
)

EXAMPLE = {"inputs": [{"name": "rows", "datatype": "FP64", "shape": [1, 3], "data": [98.0, 159.0, 9.7]}]}
INFER: dict[str, Any] = {
    "response_model": Inference,
    "responses": {200: {"content": {"application/octet-stream": {}}}},
    "openapi_extra": {
        "requestBody": {
            "required": True,
            "content": {
                "application/json": {"schema": {"type": "object", "required": ["inputs"]}, "example": EXAMPLE}
            },
        }
    },
}


@router.get("/", include_in_schema=False)
@router.get("")
async def server_metadata() -> Server:
    return Server(version=release("softsense"))


@router.get("/health/live")
async def server_live() -> dict[str, bool]:
    return {"live": True}


@router.get("/health/ready")
def server_ready(service: Service) -> dict[str, bool]:
    """Inference needs no broker, so only the database is asked."""
    health.check_database(service.db)
    return {"ready": True}


@router.get("/models/{name}")
async def sensor_metadata(service: Service, name: str) -> Metadata:
    return _metadata(name, await service.sensors.get(name))


@router.get("/models/{name}/versions/{version}")
async def version_metadata(service: Service, name: str, version: str) -> Metadata:
    return _metadata(name, await _version(service, name, version))


@router.get("/models/{name}/ready")
async def sensor_ready(service: Service, name: str) -> Ready:
    await service.sensors.get(name)
    return Ready(name=name)


@router.get("/models/{name}/versions/{version}/ready")
async def version_ready(service: Service, name: str, version: str) -> Ready:
    await _version(service, name, version)
    return Ready(name=name)


@router.post("/models/{name}/infer", **INFER)
async def infer_with_sensor(call: Direct, name: str) -> Response:
    """The sensor's `predict`, from one tensor for each tag or a single one of [rows, inputs]."""
    return await call.work(infer, call, name, await call.service.sensors.get(name))


@router.post("/models/{name}/versions/{version}/infer", **INFER)
async def infer_with_version(call: Direct, name: str, version: str) -> Response:
    return await call.work(infer, call, name, await _version(call.service, name, version))


async def _version(service: Context, name: str, version: str) -> Live:
    sensor = await service.sensors.get(name)
    if version != str(sensor.version):
        raise NotFound(f"{name} serves version {sensor.version}, and no other.")
    return sensor


def _metadata(name: str, sensor: Live) -> Metadata:
    return Metadata(
        name=name,
        versions=[str(sensor.version)],
        inputs=[Tensor(name=tag, datatype="FP64") for tag in sensor.sources],
        outputs=[Tensor(name=output, datatype=datatype) for output, datatype in OUTPUTS.items()],
    )
