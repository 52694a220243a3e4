"""The summary messages."""

from suiro._proto import HistogramProto, Summary, SummaryDescription, SummaryMetadata
