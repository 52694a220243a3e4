"""Telling TensorBoard's embedding projector what to show."""

from __future__ import annotations

import os
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format

from suiro._engine import local_path

# Each message's fields in the order of their numbers. A star marks a repeated one.
_FIELDS = {
    "SpriteMetadata": "image_path:string single_image_dim:uint32*",
    "EmbeddingInfo": "tensor_name:string metadata_path:string bookmarks_path:string "
    "tensor_shape:uint32* sprite:SpriteMetadata tensor_path:string",
    "ProjectorConfig": "model_checkpoint_path:string embeddings:EmbeddingInfo* "
    "model_checkpoint_dir:string",
}


def _message_classes() -> list[Any]:
    file = descriptor_pb2.FileDescriptorProto(name="projector.proto", syntax="proto3")
    for name, entries in _FIELDS.items():
        message = file.message_type.add(name=name)
        for number, entry in enumerate(entries.split(), 1):
            own, _, kind = entry.rstrip("*").partition(":")
            field = message.field.add(name=own, number=number)
            field.label = field.LABEL_REPEATED if entry.endswith("*") else field.LABEL_OPTIONAL
            if kind in _FIELDS:
                field.type, field.type_name = field.TYPE_MESSAGE, f".{kind}"
            else:
                field.type = getattr(field, f"TYPE_{kind.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return [message_factory.GetMessageClass(pool.FindMessageTypeByName(name)) for name in _FIELDS]


SpriteMetadata, EmbeddingInfo, ProjectorConfig = _message_classes()


def visualize_embeddings(summary_writer: Any, config: Any) -> None:
    """Writes `config` where the projector looks for it, in the writer's folder."""
    path = os.path.join(summary_writer.get_logdir(), "projector_config.pbtxt")
    with open(local_path(path), "w", encoding="utf-8") as file:
        file.write(text_format.MessageToString(config))
