"""What the client and the server must agree on, beyond the proto files."""

from plyward.v1 import search_pb2

SERVICE = search_pb2.DESCRIPTOR.services_by_name["SearchService"]
DEFAULT_PORT = 50051
LARGEST_REQUEST_BYTES = 160 << 20
LARGEST_ANSWER_BYTES = 64 << 20
REQUEST_ID_HEADER = "x-request-id"
