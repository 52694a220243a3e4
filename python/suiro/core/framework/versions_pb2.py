"""The versions message."""

from suiro._src.proto import VersionDef
