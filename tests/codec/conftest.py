from functools import partial
from types import SimpleNamespace

import pytest

from fusewire.codec import codec_for, reference
from fusewire.codec.arrays import array_codec_for
from fusewire.protocol.defusal import SCHEMA

FAST = codec_for(SCHEMA)
REFERENCE = SimpleNamespace(
    **{
        name: partial(getattr(reference, name), schema=SCHEMA)
        for name in ("decode", "decode_command", "encode", "encode_command")
    }
)
ARRAYS = SimpleNamespace(
    decode=lambda data: array_codec_for(SCHEMA).decode([data]),
    decode_command=lambda data: array_codec_for(SCHEMA).decode_commands([data]),
)


@pytest.fixture(params=[REFERENCE, FAST, ARRAYS], ids=["reference", "fast", "arrays"])
def decoder(request):
    return request.param


@pytest.fixture(params=[REFERENCE, FAST], ids=["reference", "fast"])
def codec(request):
    """Those that read and write records."""
    return request.param
