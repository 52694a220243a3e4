"""The rewriter config message."""

from suiro._src.proto import RewriterConfig
