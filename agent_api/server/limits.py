"""What one server will hold. The limits that a client must know are in `protocol.session`."""

MAX_ROOMS = 64
MAX_STREAMS = 1024
MAX_UNJOINED_STREAMS = 128  # past this, the oldest makes way, so idle streams cannot lock others out
MAX_SPECTATORS = 16  # in a room
MAX_STREAMS_A_CONNECTION = 128
MAX_SEATS_A_TOKEN = 64  # across all rooms, for one player's token
IDLE_CONNECTION_SECONDS = 60
PRACTICE_LOADING_SECONDS = 20.0
REFILL_SECONDS = 3.0  # between launches of a room's practice bots
EMPTY_ROOM_SECONDS = 60.0
RESULTS_SECONDS = 3.0
CATCH_UP_SECONDS = 0.25  # a real-time clock that falls further behind than this starts afresh
TRANSPORT_REQUEST_BYTES = 4 * 1024 * 1024  # holds any map. Past this, gRPC refuses a message before we see it
FAREWELL_SECONDS = 1.0  # for a last message to reach a client that does not read
