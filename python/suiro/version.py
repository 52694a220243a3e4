"""The version of the API. That of suiro itself is `suiro_version`."""

from suiro import GIT_VERSION, VERSION
