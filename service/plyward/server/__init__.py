"""The service: validation, the road that every search takes, and its gRPC front."""
