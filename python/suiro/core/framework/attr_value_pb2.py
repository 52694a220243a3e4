"""The attr value messages."""

from suiro._src.proto import AttrValue, NameAttrList
