"""Time is whole nanoseconds on the messages' clock."""

NS_PER_S = 1_000_000_000
