"""Errors that are the user's to mend. Commands print them as one line, nodes as a diagnostic."""


class LitterError(Exception):
    """Says what came, what was expected and what to do."""


class InputError(LitterError):
    """A message or file that cannot be used. A node rejects it and carries on."""


class SettingsError(LitterError):
    """A setting is misspelt, out of range or cannot be honoured on this machine."""


class ModelError(LitterError):
    """A model is missing, unprepared or of a newer format."""
