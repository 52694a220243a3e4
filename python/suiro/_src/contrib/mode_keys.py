"""The modes of a model."""


class ModeKeys:
    """What a model is being built for."""

    TRAIN = "train"
    EVAL = "eval"
    INFER = "infer"
