# One server on SQLite, with Prometheus and Grafana. In this directory:
#   ./make-secrets && docker compose up --build
name: playvane

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

services:
  playvane:
    <<: *confined
    build: {context: ../.., dockerfile: deploy/Dockerfile}
    image: playvane:compose
    # Plain text stays on this machine. Add a certificate before publishing the ports any wider.
    command:
      - serve
      - --grpc=0.0.0.0:7470
      - --http=0.0.0.0:7471
      - --admin-key-file=/run/secrets/admin-key
      - --behind-tls-proxy
    ports: ["127.0.0.1:7470:7470", "127.0.0.1:7471:7471"]
    secrets: [admin-key]
    volumes: ["data:/var/lib/playvane"]
    tmpfs: ["/tmp:mode=1777"]
    stop_grace_period: 60s
    healthcheck:
      # The image has no HTTP client.
      test:
        - CMD
        - bash
        - -c
        - >-
          exec 3<>/dev/tcp/127.0.0.1/7471 &&
          printf 'GET /readyz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n' >&3 &&
          grep -q '^HTTP/1.1 200' <&3
      interval: 5s
      timeout: 3s
      start_period: 5m

  # Gives Prometheus a read-only key, unless the one that it has still works, and exits.
  metrics-key:
    <<: *confined
    restart: "no"
    image: playvane:compose
    pull_policy: never
    depends_on:
      playvane: {condition: service_healthy}
    entrypoint:
      - sh
      - -ec
      - |
        call() { playvane "$$@" --server playvane:7470 --allow-key-in-clear; }
        if ! call game list --key-file key >/dev/null 2>&1; then
          rm -f key
          call keys create --role read-only --name prometheus --out key --key-file /run/secrets/admin-key
        fi
        chmod g+rX . key
    secrets: [admin-key]
    # Mounted here, a new volume belongs to the image's user.
    volumes: ["metrics-key:/var/lib/playvane"]

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    depends_on:
      metrics-key: {condition: service_completed_successfully}
    # The group that can read the key.
    group_add: ["10001"]
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./targets.yml:/etc/prometheus/targets.yml:ro
      - ../alerts.yml:/etc/prometheus/alerts.yml:ro
      - metrics-key:/run/playvane:ro
      - prometheus:/prometheus

  grafana:
    <<: *confined
    image: grafana/grafana:12.1.0
    depends_on: [prometheus]
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/secrets/grafana-password
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/playvane.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
    ports: ["127.0.0.1:3000:3000"]
    secrets: [grafana-password]
    volumes:
      - ./grafana-datasources.yml:/etc/grafana/provisioning/datasources/playvane.yml:ro
      - ./grafana-dashboards.yml:/etc/grafana/provisioning/dashboards/playvane.yml:ro
      - ../grafana-dashboard.json:/etc/grafana/dashboards/playvane.json:ro
      - grafana:/var/lib/grafana
    tmpfs: ["/tmp:mode=1777"]

secrets:
  admin-key: {file: secrets/admin-key}
  grafana-password: {file: secrets/grafana-password}

volumes:
  data:
  grafana:
  metrics-key:
  prometheus:
