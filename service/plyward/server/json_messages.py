"""Messages from and to protobuf's JSON."""

import contextlib
import json
from typing import Any

from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor
from google.protobuf.message import Message

from plyward.errors import InvalidRequestError

_FEW_BYTES = 2000


def from_json(body: bytes, message_type: type[Message]) -> Message:
    """`json_format` takes microseconds for each item of a list, so a message's constructor gets
    those. It knows only plain spellings: `json_format` reads the others, and explains faults."""
    if len(body) > _FEW_BYTES:
        with contextlib.suppress(Exception):
            fields = json.loads(body)
            lists = _take_lists(fields, message_type.DESCRIPTOR)
            return json_format.ParseDict(fields, message_type(**lists))
    try:
        return json_format.Parse(body or b"{}", message_type())
    except (json_format.ParseError, UnicodeDecodeError) as fault:
        raise InvalidRequestError("request", str(fault)[:400]) from None


def _take_lists(fields: dict[str, Any], descriptor: Descriptor | Any) -> dict[str, Any]:
    lists = {}
    for field in descriptor.fields:
        value = fields.get(field.name)
        if isinstance(value, list) and field.is_repeated:
            lists[field.name] = fields.pop(field.name)
        elif isinstance(value, dict) and field.message_type and not field.is_repeated:
            lists[field.name] = _take_lists(value, field.message_type)
    return lists


def to_json(message: Message) -> bytes:
    fields = json_format.MessageToDict(
        message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )
    return json.dumps(fields, separators=(",", ":")).encode() + b"\n"
