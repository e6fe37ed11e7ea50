"""What each role may do. Whatever is not listed here takes an `admin` key."""

import re

from softsense.services.keys import Key

_SENSOR = "(?P<sensor>[^/]+)"
_INFER = "(/versions/[^/]+)?/infer"

# The page and its scripts hold no data, and are needed to sign in.
PUBLIC = re.compile("(GET|HEAD) /(health/(live|ready)|static/.+)?")
VIEWER = re.compile(
    f"(GET|HEAD) .*|POST /api/v1/(models|sensors)/[^/]+/(predict|explain)|POST /v2/models/[^/]+{_INFER}"
)
PLANT = [
    re.compile(pattern)
    for pattern in (
        f"POST /api/v1/sensors/{_SENSOR}/(predict|readings|labs|lab-file)",
        f"POST /v2/models/{_SENSOR}{_INFER}",
        f"DELETE /api/v1/sensors/{_SENSOR}/labs/.+",
        f"GET /api/v1/sensors/{_SENSOR}",
        f"GET /v2/models/{_SENSOR}(/versions/[^/]+)?(/ready)?",
        "GET /v2(/|/health/(live|ready))?",
    )
]
PLANT_WITH_ALL_SENSORS = re.compile("POST /api/v1/models/[^/]+/predict")


def may(key: Key, request: str) -> bool:
    """`request` is the method, a space and the path."""
    if key.role != "plant":
        return key.role == "admin" or VIEWER.fullmatch(request) is not None
    for pattern in PLANT:
        if found := pattern.fullmatch(request):
            return not key.sensors or found.groupdict().get("sensor") in (None, *key.sensors)
    return not key.sensors and PLANT_WITH_ALL_SENSORS.fullmatch(request) is not None
