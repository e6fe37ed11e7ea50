"""From a row as the plant sends it to the tags that are stored."""

from collections.abc import Sequence

from softsense.services.predictions import Row, keys_for, number
from softsense.services.sensors.options import SensorOptions, plant_names
from softsense.services.sensors.state import Seat
from softsense.services.sensors.windows import Tags
from softsense.tables.names import folded


class TagReader:
    def __init__(self, options: SensorOptions, seats: Sequence[Seat]) -> None:
        groups = [seat.tags for seat in seats]
        # No other spelling of an input is kept, and a replaced instrument may go on sending under the old name.
        self._reserved = {folded(tag) for tags in groups for tag in tags}
        if spare := [tag for tag in options.tag_map if folded(tag) not in self._reserved]:
            groups.append(spare)
            self._reserved.update(map(folded, spare))
        # Each model finds its own tags, so that a challenger's spelling takes none from the champion.
        self._lookups = [(tags, mapped := options.mapped(tags), plant_names(tags, mapped)) for tags in groups]

    def read(self, row: Row) -> Tags:
        """Its numbers, with the inputs under the model's names and in its units. NaN erases a stored value."""
        values = {key: number(value) for key, value in row.items() if folded(key) not in self._reserved}
        for tags, mapped, names in self._lookups:
            for tag, key in zip(tags, keys_for(names, [row]), strict=True):
                if key is not None:
                    source, value = mapped.get(tag), number(row[key])
                    values[tag] = value * source.scale + source.offset if source else value
        return values
