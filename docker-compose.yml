# Temporal on PostgreSQL, its web UI and two pawl workers. See docs/how-to/run-on-several-machines.md.
# Nothing here asks who is calling, so every port is published on loopback only.
name: pawl

services:
  postgres:
    image: postgres:17.6-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-temporal}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, temporal]
      interval: 5s
      retries: 30

  temporal:
    image: temporalio/auto-setup:1.29.1
    restart: unless-stopped
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: ${POSTGRES_PASSWORD:-temporal}
      DEFAULT_NAMESPACE: pawl
      DEFAULT_NAMESPACE_RETENTION: 2160h
      DYNAMIC_CONFIG_FILE_PATH: config/dynamicconfig/pawl.yaml
    configs:
      - { source: temporal, target: /etc/temporal/config/dynamicconfig/pawl.yaml }
    ports:
      - 127.0.0.1:7233:7233
    healthcheck:
      test: [CMD, temporal, operator, namespace, describe, --namespace, pawl, --address, "temporal:7233"]
      interval: 5s
      retries: 60

  temporal-ui:
    image: temporalio/ui:2.34.0
    restart: unless-stopped
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_DEFAULT_NAMESPACE: pawl

  # The UI answers under any name, so a web page that points its own name at this machine could use it.
  ui-front:
    image: caddy:2.10.0-alpine
    restart: unless-stopped
    depends_on: [temporal-ui]
    configs:
      - { source: ui-front, target: /etc/caddy/Caddyfile }
    ports:
      - 127.0.0.1:8233:8233

  worker:
    build: .
    restart: unless-stopped
    init: true
    # A worker finishes its steps before it ends.
    stop_grace_period: 1h
    # The project's owner, so that commands on the host can read the logs and large values in its .pawl/.
    user: ${PAWL_USER:-1000:1000}
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_NAMESPACE: pawl
      PAWL_METRICS: 0.0.0.0:9464
    volumes:
      - ${PAWL_PROJECT:-.}:/project
    ports:
      - 127.0.0.1::9464
    deploy:
      replicas: 2

configs:
  ui-front:
    content: |
      http://127.0.0.1:8233, http://localhost:8233 {
        reverse_proxy temporal-ui:8080
      }
  temporal:
    content: |
      frontend.enableExecuteMultiOperation: [{ value: true }]
      frontend.namespaceCount: [{ value: 20000 }]
      frontend.namespaceRPS.visibility: [{ value: 1000 }]
      history.maxInFlightUpdates: [{ value: 10000 }]
      history.workflowIdReuseMinimalInterval: [{ value: 0s }]
      limit.memoSize.warn: [{ value: 1048576 }]
      system.enableActivityEagerExecution: [{ value: true }]

volumes:
  postgres:
