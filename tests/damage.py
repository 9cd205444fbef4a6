"""Random damage to texts and to requests, for fuzzing."""

import math

from google.protobuf.descriptor import FieldDescriptor

_INTEGERS = [0, 1, -1, 2, 3, 4, 7, 16, 255, 256, 4096, 2**31 - 1, -(2**31)]
_REALS = [
    0.0,
    -0.0,
    0.5,
    1.0,
    -1.0,
    3.0,
    5e-324,
    1e-9,
    1e100,
    -1e300,
    math.inf,
    -math.inf,
    math.nan,
]


def damaged_text(choose, sample):
    text = list(sample)
    for _ in range(choose.randint(1, 3)):
        at = choose.randrange(len(text) + 1)
        text[at : at + choose.randint(0, 2)] = choose.choices(
            sample + "09z²é\0", k=choose.randint(0, 2)
        )
    return "".join(text)


def damage_message(choose, message):
    """Change one field, however deep. Those that are set are likelier."""
    field = choose.choice([*message.DESCRIPTOR.fields, *3 * [f for f, _ in message.ListFields()]])
    value = getattr(message, field.name)
    if choose.random() < 0.1:
        message.ClearField(field.name)
    elif field.message_type and field.message_type.GetOptions().map_entry:
        key = choose.choice([*value, "", "size", "W"])
        value[key] = _scalar(choose, field.message_type.fields_by_name["value"], value[key])
    elif field.is_repeated:
        _damage_list(choose, field, value)
    elif field.message_type:
        damage_message(choose, value)
    else:
        setattr(message, field.name, _scalar(choose, field, value))


def _damage_list(choose, field, items):
    if not items or choose.random() < 0.2:
        items.add() if field.message_type else items.append(_scalar(choose, field, ""))
    at = choose.randrange(len(items))
    if choose.random() < 0.2:
        del items[at]
    elif field.message_type:
        damage_message(choose, items[at])
    else:
        items[at] = _scalar(choose, field, items[at])


def _scalar(choose, field, old):
    match field.cpp_type:
        case FieldDescriptor.CPPTYPE_STRING:
            return damaged_text(choose, old)
        case FieldDescriptor.CPPTYPE_BOOL:
            return not old
        case FieldDescriptor.CPPTYPE_DOUBLE:
            return choose.choice(_REALS)
        case FieldDescriptor.CPPTYPE_ENUM:
            return choose.randrange(len(field.enum_type.values) + 1)
        case FieldDescriptor.CPPTYPE_UINT64:
            return choose.choice([0, 1, 2**63, 2**64 - 1])
    return choose.choice(
        _INTEGERS + [2**63 - 1] * (field.cpp_type == FieldDescriptor.CPPTYPE_INT64)
    )
