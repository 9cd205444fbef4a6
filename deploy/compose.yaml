# A Plyward cluster. docs/operating.md describes its settings.
name: plyward

x-service: &service
  restart: unless-stopped
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  networks: [cluster]
  logging:
    options: {max-size: 20m, max-file: "3"}

x-plyward: &plyward
  <<: *service
  image: ${PLYWARD_IMAGE:-plyward:local}
  pull_policy: never
  tmpfs: ["/tmp:size=256m"]
  shm_size: 128m
  environment: &ray-environment
    RAY_AUTH_TOKEN_PATH: /secrets/ray/token
  volumes:
    - kernels:/var/cache/plyward
    - ray-secret:/secrets/ray:ro

x-health: &health
  interval: 10s
  timeout: 10s
  retries: 3
  start_period: 3m

x-server: &server
  <<: *plyward
  # The port is published on loopback only. Set PLYWARD_TOKEN to ask callers for a token too.
  entrypoint:
    - sh
    - -c
    - >-
      PLYWARD_REDIS="redis://:$$(cat /secrets/redis/password)@redis"
      exec plyward serve --host 0.0.0.0 --allow-anonymous --metrics-port 9464 --ray head:6379
  environment:
    <<: *ray-environment
    PLYWARD_TOKEN: ${PLYWARD_TOKEN:-}
  volumes:
    - kernels:/var/cache/plyward
    - ray-secret:/secrets/ray:ro
    - redis-secret:/secrets/redis:ro
  networks: [cluster, front]
  mem_limit: 12g  # for four of the largest requests at once
  stop_grace_period: 30s
  healthcheck:
    <<: *health
    test: [CMD, plyward, status, --json]
  # Searches in flight need their workers until the server has drained.
  depends_on: [head, redis, worker]

services:
  secrets:
    <<: *plyward
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        PYTHON_IMAGE: ${PLYWARD_PYTHON_IMAGE:-python:3.12-slim}
    restart: "no"
    entrypoint: [python, deploy/make_secrets.py]
    mem_limit: 64m
    volumes:
      - kernels:/var/cache/plyward
      - ray-secret:/secrets/ray
      - redis-secret:/secrets/redis

  redis:
    <<: *service
    image: ${PLYWARD_REDIS_IMAGE:-redis:7-bookworm}
    user: redis
    command:
      [redis-server, /secrets/redis/auth.conf, --save, "", --maxmemory, 512mb, --maxmemory-policy, allkeys-lru]
    volumes:
      - redis-secret:/secrets/redis:ro
    mem_limit: 768m
    healthcheck:
      <<: *health
      test: REDISCLI_AUTH=$$(cat /secrets/redis/password) redis-cli ping | grep -q PONG
    depends_on: &after-secrets
      secrets: {condition: service_completed_successfully}

  head:
    <<: *plyward
    command: [node, --head, "head:6379"]
    mem_limit: 1536m
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import socket; socket.create_connection(('head', 6379), 5)"]
    depends_on: *after-secrets

  worker:
    <<: *plyward
    command: [node, "head:6379", --workers, "${PLYWARD_WORKER_CORES:-1}"]
    scale: 2
    mem_limit: ${PLYWARD_WORKER_MEMORY:-3584m}
    healthcheck:
      <<: *health
      test: grep -qsx raylet /proc/[0-9]*/comm
    depends_on: [head]

  server:
    <<: *server
    ports:
      - 127.0.0.1:${PLYWARD_PORT:-50051}:50051
      - 127.0.0.1:${PLYWARD_METRICS_PORT:-9464}:9464
      - 127.0.0.1:${PLYWARD_HTTP_PORT:-51051}:51051

  second-server:
    <<: *server
    profiles: [two-servers]
    ports:
      - 127.0.0.1:${PLYWARD_SECOND_PORT:-50052}:50051

networks:
  cluster: {internal: true}
  front: {}

volumes:
  kernels: {}
  ray-secret: {}
  redis-secret: {}
