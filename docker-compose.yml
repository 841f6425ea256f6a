# Needs POSTGRES_PASSWORD and INTENTSCOPE_API_KEYS in .env, which may hold any other setting too. See docs/deployment.md.
name: intentscope

x-intentscope: &intentscope
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file:
    - path: .env
      required: false
  environment:
    INTENTSCOPE_DATABASE_URL: postgresql://intentscope@postgres:5432/intentscope
    INTENTSCOPE_BROKER_URL: redis://redis:6379/0
    INTENTSCOPE_API_KEYS: ${INTENTSCOPE_API_KEYS:?Set it in .env to a long random key}
    # Outside the URL, where it would need escaping.
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set it in .env to a long random password}
  volumes:
    - data:/data
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

services:
  api:
    <<: *intentscope
    command: [serve]
    ports:
      - ${PUBLISH_AT:-127.0.0.1:8000}:8000

  worker:
    <<: *intentscope
    command: [worker]
    healthcheck:
      disable: true

  migrate:
    <<: *intentscope
    command: [migrate]
    restart: "no"
    healthcheck:
      disable: true
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: intentscope
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env to a long random password}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the image first runs a temporary server that has only a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, intentscope]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    # It holds only job ids, which workers publish again when they are lost.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30

volumes:
  data:
  postgres:
