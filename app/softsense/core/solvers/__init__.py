"""The training methods, by their public names."""

from softsense.core.solvers import gdr, marquardt, taguchi
from softsense.core.solvers.base import Method

METHODS: dict[str, Method] = {
    "marquardt": marquardt.METHOD,
    "gdr": gdr.METHOD,
    "taguchi": taguchi.METHOD,
}
