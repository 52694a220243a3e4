"""The summary messages."""

from suiro._src.proto import HistogramProto, Summary, SummaryDescription, SummaryMetadata
