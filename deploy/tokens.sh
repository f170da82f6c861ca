#!/bin/sh
# Writes the .env that docker-compose.yml needs, with new secrets. It never replaces one.
set -euC
umask 077
for name in BACKCOURT_BENCH_TOKEN BACKCOURT_WRITE_TOKEN BACKCOURT_BROADCAST_TOKEN GRAFANA_PASSWORD
do
    echo "$name=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')"
done >.env
