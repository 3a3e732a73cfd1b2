# Two servers on PostgreSQL in place of one on SQLite. In this directory:
#   ./make-secrets && docker compose -f compose.yml -f compose.postgres.yml up --build
x-server: &server
  # libpq ignores a password file that others can read, as a mounted secret must be.
  entrypoint:
    - sh
    - -ec
    - PGPASSWORD=$$(cat /run/secrets/postgres-password); export PGPASSWORD; exec playvane "$$@"
    - sh
  command:
    - serve
    - --grpc=0.0.0.0:7470
    - --http=0.0.0.0:7471
    - --peer=0.0.0.0:7472
    - --admin-key-file=/run/secrets/admin-key
    - --behind-tls-proxy
  environment:
    PLAYVANE_DB: postgres://playvane@postgres/playvane
  depends_on:
    postgres: {condition: service_healthy}
  networks: [default, database]
  secrets: [postgres-password]

services:
  playvane:
    <<: *server
    volumes: !reset []

  playvane-2:
    <<: *server
    extends: {file: compose.yml, service: playvane}
    build: !reset null
    pull_policy: never
    ports: !override ["127.0.0.1:7480:7470", "127.0.0.1:7481:7471"]
    volumes: !reset []

  postgres:
    image: postgres:15-bookworm
    user: postgres
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    environment:
      POSTGRES_USER: playvane
      POSTGRES_PASSWORD_FILE: /run/secrets/postgres-password
    networks: [database]
    secrets: [postgres-password]
    volumes: ["postgres:/var/lib/postgresql/data"]
    tmpfs: ["/tmp:mode=1777", "/var/run/postgresql:mode=1777,uid=999,gid=999"]
    shm_size: 256m
    healthcheck:
      # Over TCP, which is closed while the image sets up a new database.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=playvane]
      interval: 2s
      start_period: 1m

  prometheus:
    volumes: ["./targets.postgres.yml:/etc/prometheus/targets.yml:ro"]

networks:
  database: {internal: true}

secrets:
  postgres-password: {file: secrets/postgres-password}

volumes:
  postgres:
