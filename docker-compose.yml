# Backcourt on one host. docs/how-to/deployment.md describes it; deploy/tokens.sh makes the secrets.

x-contained: &contained
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-backcourt: &backcourt
  <<: *contained
  image: backcourt:local
  pull_policy: never
  init: true
  read_only: true
  tmpfs: [/tmp]
  volumes: ["data:/data"]

x-server: &server
  BACKCOURT_KAFKA: kafka:19092
  BACKCOURT_HOST: 0.0.0.0
  BACKCOURT_PORT: "8765"
  BACKCOURT_BROADCAST_TOKEN: &least ${BACKCOURT_BROADCAST_TOKEN:?run deploy/tokens.sh first}

x-healthz: &healthz
  test:
    - CMD
    - python
    - -c
    - from urllib.request import urlopen; urlopen("http://127.0.0.1:8765/healthz", timeout=4)
  interval: 10s
  timeout: 5s
  start_period: 180s  # the first start compiles the kernels

services:
  kafka:
    <<: *contained
    image: apache/kafka:4.3.2
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: INSIDE://0.0.0.0:19092,HOST://0.0.0.0:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "0"
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: "1"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
    healthcheck:
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/19092"]
      interval: 5s
      start_period: 60s

  # Builds the image that the others use, and trains a first model unless there is one.
  first-model:
    <<: *backcourt
    build: {context: ., dockerfile: deploy/Dockerfile}
    pull_policy: build
    restart: "no"
    command:
      - sh
      - -ec
      - |
        [ ! -e club.model ] || exit 0
        trap 'rm -rf first-matches' EXIT
        backcourt simulate first-matches --matches ${FIRST_MATCHES:-4} --minutes ${MATCH_MINUTES:-60}
        backcourt train first-matches --out club.model

  worker:
    <<: *backcourt
    command: [backcourt, worker, --model, club.model]
    environment: *server
    healthcheck: *healthz
    deploy:
      replicas: ${WORKERS:-2}
    depends_on: &ready
      kafka: {condition: service_healthy}
      first-model: {condition: service_completed_successfully}

  feed:
    <<: *backcourt
    command: [backcourt, feed]
    ports: ["127.0.0.1:8765:8765"]
    volumes: ["data:/data", "library:/data/library"]
    environment:
      <<: *server
      BACKCOURT_DATA: library
      BACKCOURT_WRITE_TOKEN: ${BACKCOURT_WRITE_TOKEN:?run deploy/tokens.sh first}
      BACKCOURT_BENCH_TOKEN: ${BACKCOURT_BENCH_TOKEN:?run deploy/tokens.sh first}
      BACKCOURT_PUBLIC_URL: ${PUBLIC_URL:-http://127.0.0.1:8765}
    healthcheck: *healthz
    depends_on: *ready

  # `train` leaves the model as it is when it fails, as it does while there are too few moves.
  retrain:
    <<: *backcourt
    command:
      - sh
      - -c
      - |
        while sleep ${RETRAIN_SECONDS:-86400}; do
          backcourt train kafka://kafka:19092 --out club.model --previous club.model
        done
    depends_on: *ready

  demo:
    <<: *backcourt
    profiles: [demo]
    restart: "no"
    command:
      - sh
      - -ec
      - |
        trap 'rm -rf demo-match' EXIT
        backcourt simulate demo-match --seed 100 --minutes ${MATCH_MINUTES:-60}
        backcourt replay demo-match --to kafka://kafka:19092 --speed ${DEMO_SPEED:-1}
    depends_on: *ready

  prometheus:
    <<: *contained
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./deploy/prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    tmpfs: [/tmp]
    environment:
      TOKEN: *least
    # Prometheus takes a secret from a file, and not from the environment.
    entrypoint:
      - sh
      - -ec
      - |
        printf %s "$$TOKEN" >/tmp/token
        exec prometheus --config.file=/etc/prometheus/prometheus.yml --storage.tsdb.path=/prometheus

  grafana:
    <<: *contained
    image: grafana/grafana:12.1.0
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/grafana/datasources:/etc/grafana/provisioning/datasources:ro
      - ./deploy/grafana/dashboards:/etc/grafana/provisioning/dashboards:ro
      - grafana:/var/lib/grafana
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run deploy/tokens.sh first}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/provisioning/dashboards/backcourt.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
    depends_on: [prometheus]

volumes:
  data:
  kafka:
  library:
  prometheus:
  grafana:
