"""The versions message."""

from suiro._proto import VersionDef
