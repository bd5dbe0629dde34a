"""Operations on stacks of maps, each a product with one matrix for rows and one for columns.

That takes all maps at once, on any device.
"""

from litter_perception.inference.device_arrays import DeviceArray, as_float32, namespace


def shrunk(maps: DeviceArray, rows: int, columns: int) -> DeviceArray:
    """The mean of each map within each cell of a coarser grid."""
    height, width = maps.shape[-2:]
    down, across = cell_shares(maps, rows, height), cell_shares(maps, columns, width)
    return down @ (maps @ across.T)


def stretched(maps: DeviceArray, rows: int, columns: int) -> DeviceArray:
    """Each map interpolated onto a finer grid."""

    def weights(new: int, old: int) -> DeviceArray:
        places = ((_indices(maps, new) + 0.5) * old / new - 0.5).clip(0, old - 1)
        return (1 - abs(places[:, None] - _indices(maps, old))).clip(min=0)

    return weights(rows, maps.shape[-2]) @ maps @ weights(columns, maps.shape[-1]).T


def grown(masks: DeviceArray, cells: int) -> DeviceArray:
    down, across = (
        as_float32(abs(indices[:, None] - indices) <= cells)
        for indices in (_indices(masks, size) for size in masks.shape[-2:])
    )
    return down @ as_float32(masks) @ across > 0


def flat(maps: DeviceArray) -> DeviceArray:
    return maps.reshape(*maps.shape[:-2], -1)


def cell_shares(
    like: DeviceArray, cells: int, pixels: int, start: float = 0.0, span: float | None = None
) -> DeviceArray:
    """`[cell][pixel]`: the share of each cell that each pixel fills. Cells divide `span` evenly."""
    cell_px = (span or pixels) / cells
    edges = (_indices(like, pixels + 1) - start) / cell_px - _indices(like, cells)[:, None]
    edges = edges.clip(0, 1)
    return edges[:, 1:] - edges[:, :-1]


def _indices(like: DeviceArray, count: int) -> DeviceArray:
    xp = namespace(like)
    return xp.arange(count, dtype=xp.float32)
