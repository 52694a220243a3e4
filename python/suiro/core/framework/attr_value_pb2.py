"""The attr value messages."""

from suiro._proto import AttrValue, NameAttrList
