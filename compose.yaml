# Relembra on MySQL. See docs/deployment.md.
name: relembra

services:
  relembra:
    build: .
    restart: unless-stopped
    init: true
    # `serve` takes up to 10 seconds to finish its work, and then lets go of its connections.
    stop_grace_period: 30s
    depends_on:
      mysql:
        condition: service_healthy
    # Any other variable of config.example.toml may go in it.
    env_file: .env
    environment:
      RELEMBRA_DATABASE_URL: mysql://relembra:${MYSQL_PASSWORD:?Put it in .env}@mysql/relembra
      RELEMBRA_PUBLIC_URL: ${RELEMBRA_PUBLIC_URL:-http://127.0.0.1:8420}
    ports:
      - 127.0.0.1:8420:8420
    volumes:
      - home:/var/lib/relembra
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true

  mysql:
    image: mysql:8.4
    restart: unless-stopped
    stop_grace_period: 1m
    # A binary log would keep purged text for 30 days.
    command: [--skip-log-bin]
    environment:
      MYSQL_DATABASE: relembra
      MYSQL_USER: relembra
      MYSQL_PASSWORD: ${MYSQL_PASSWORD:?Put it in .env}
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
    volumes:
      - mysql:/var/lib/mysql
    healthcheck:
      # Over TCP, on which the server that fills a new volume does not listen.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1, --silent]
      interval: 5s
      retries: 12
      start_period: 2m

volumes:
  home:
  mysql:
