"""The event messages."""

from suiro._src.proto import Event, LogMessage, SessionLog, TaggedRunMetadata
