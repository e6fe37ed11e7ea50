# Start it with `make compose`, which makes the two passwords in .env and the first API key.
name: softsense

x-softsense: &softsense
  build: .
  init: true
  restart: unless-stopped
  environment:
    SOFTSENSE_DATABASE_URL: postgresql://softsense:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/softsense
    SOFTSENSE_BROKER_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
    SOFTSENSE_TIMEZONE: ${SOFTSENSE_TIMEZONE:-UTC}
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

x-checks: &checks
  interval: 10s
  timeout: 10s
  start_period: 60s

services:
  # Its command and health check are the Dockerfile's.
  api:
    <<: *softsense
    ports: ["127.0.0.1:8000:8000"]

  worker:
    <<: *softsense
    command: [softsense, worker, --workers, "2"]
    healthcheck:
      <<: *checks
      test: [CMD, softsense, worker, --check]
      interval: 30s

  postgres:
    image: postgres:15
    user: postgres
    restart: unless-stopped
    environment:
      POSTGRES_USER: softsense
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      POSTGRES_DB: softsense
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *checks
      # Over TCP, which the image opens only once it has created the database.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, softsense]

  redis:
    image: redis:7
    user: redis
    restart: unless-stopped
    command: [redis-server, --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    volumes: ["redis:/data"]
    healthcheck:
      <<: *checks
      test: [CMD, redis-cli, -e, -p, "6379", ping]

volumes:
  postgres:
  redis:
