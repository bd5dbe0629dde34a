"""When a node that has ended is started again. Both launchers follow this."""

CANNOT_START = 2
"""A node's exit status when its settings or models are wrong, so that restarting cannot help."""

RESPAWN_DELAY_S = 1.0
