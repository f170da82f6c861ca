"""The exception tree. Every message is written for the user and names its cause."""


class BackcourtError(Exception):
    """Something that the user can put right. Commands print it without a traceback."""


class InputError(BackcourtError):
    """A file or an option cannot be understood, or is past a limit."""


class RecordError(BackcourtError):
    """One record of a live match is unusable. The match goes on without it."""


class ModelError(BackcourtError):
    """A model file is missing, damaged, too new, or made for another sport."""


class TrainingError(BackcourtError):
    """The matches cannot give a model."""


class TransportError(BackcourtError):
    """A broker or server cannot be reached, or a port cannot be opened."""
