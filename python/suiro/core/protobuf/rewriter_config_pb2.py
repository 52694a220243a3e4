"""The rewriter config message."""

from suiro._proto import RewriterConfig
