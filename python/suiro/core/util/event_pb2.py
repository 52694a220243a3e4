"""The event messages."""

from suiro._proto import Event, LogMessage, SessionLog, TaggedRunMetadata
