"""When a process that has ended is started again. Both launchers follow this."""

CANNOT_START = 2
"""A node's exit status when its settings or models are wrong, so that restarting cannot help."""

FAULTY = 3
"""A node's exit status when its stage hangs or always fails."""

RESPAWN_DELAY_S = 1.0


def is_restarted(status: int, *, is_node: bool) -> bool:
    """A companion, such as the recorder, returns if a signal ended it; else it has said why."""
    return status != CANNOT_START if is_node else status < 0
