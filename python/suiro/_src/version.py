"""The version of the API, by which programs choose their code. suiro's own is `suiro_version`."""

VERSION = "1.15.5"
GIT_VERSION = f"v{VERSION}-suiro"
